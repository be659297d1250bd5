//! Syntax colours, worked out beside the UI thread. Drawing asks for what it shows, gets what is
//! known so far, and is woken when more is.

mod grammar;
mod supervisor;
mod worker;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

pub use worker::serve_if_asked;

use crate::model::words;

/// The cache drops its stalest passages once it holds this many lines.
const CACHED_LINES: usize = 40_000;

words!(
    /// What a piece of code is. The theme gives each its colour.
    Syntax, "syntax role" {
        Plain = "plain",
        Comment = "comment",
        Keyword = "keyword",
        String = "string",
        Constant = "constant",
        Function = "function",
        Type = "type",
        Attribute = "attribute",
        Property = "property",
        Tag = "tag",
        Heading = "heading",
        Link = "link",
    }
);

/// The bytes of a line from the previous token's end up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    pub end: usize,
    pub syntax: Syntax,
}

/// One line's tokens. Whatever lies past the last one is plain.
pub type Tokens = Arc<[Token]>;

/// Consecutive lines to colour, parsed from the first.
pub struct Passage {
    /// A file name, or the name or extension of a language.
    pub language: String,
    pub urgency: Urgency,
    /// Called off the UI thread, so it may read a file.
    pub text: Box<dyn FnOnce() -> Vec<u8> + Send>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Urgency {
    /// It is on screen without colour.
    Now,
    /// It corrects what is on screen.
    Later,
}

#[derive(Clone)]
pub struct Highlighter(Arc<Shared>);

#[derive(Default)]
struct Shared {
    cache: Mutex<Cache>,
    asked: Condvar,
}

#[derive(Default)]
struct Cache {
    entries: HashMap<u64, Entry>,
    /// The unfinished passages that the newest frame asked for, in its order.
    wanted: Vec<u64>,
    frame: u64,
}

struct Entry {
    language: String,
    urgency: Urgency,
    text: Text,
    coloured: Vec<Tokens>,
    /// How many lines somebody has asked for. A parse goes no further.
    needed: usize,
    /// How often its grammar hung or crashed.
    failures: usize,
    frame: u64,
}

enum Text {
    Unread(Box<dyn FnOnce() -> Vec<u8> + Send>),
    Read(Arc<Vec<String>>),
    /// Coloured to its end, or given up on.
    Spent,
}

impl Highlighter {
    /// Starts loading the grammars at once. `wake` is called whenever there are new colours.
    pub fn start(wake: impl Fn() + Send + 'static) -> Self {
        let shared = Arc::new(Shared::default());
        let supervised = Arc::clone(&shared);
        // Without a thread there is no colour, which is no reason to stop.
        let _ = std::thread::Builder::new()
            .name("highlight".into())
            .spawn(move || supervisor::run(&supervised, &wake));
        Self(shared)
    }

    /// Forgets what earlier frames asked for, so that nothing scrolled past is still worked on.
    pub fn new_frame(&self) {
        let mut cache = self.0.lock();
        cache.wanted.clear();
        cache.frame += 1;
    }

    /// One line of the passage that `key` names, if it has been coloured yet.
    pub fn line(&self, key: u64, index: usize, describe: impl FnOnce() -> Passage) -> Option<Tokens> {
        let mut guard = self.0.lock();
        let cache = &mut *guard;
        let entry = cache.entries.entry(key).or_insert_with(|| {
            let Passage { language, urgency, text } = describe();
            let text = Text::Unread(text);
            Entry { language, urgency, text, coloured: Vec::new(), needed: 0, failures: 0, frame: 0 }
        });
        entry.frame = cache.frame;
        if let Some(tokens) = entry.coloured.get(index) {
            return Some(Arc::clone(tokens));
        }
        entry.needed = entry.needed.max(index + 1);
        if !matches!(entry.text, Text::Spent) && !cache.wanted.contains(&key) {
            cache.wanted.push(key);
            self.0.asked.notify_one();
        }
        None
    }

    /// The tokens of each line of a short text, once all are known.
    pub fn text(&self, language: &str, text: &str) -> Option<Vec<Tokens>> {
        let key = key((language, text));
        let count = text.lines().count();
        self.line(key, count.checked_sub(1)?, || {
            let text = text.as_bytes().to_vec();
            Passage { language: language.into(), urgency: Urgency::Now, text: Box::new(move || text) }
        })?;
        Some(self.0.lock().entries.get(&key)?.coloured.clone())
    }

    /// Compiles the grammar for a file that is likely to be shown soon.
    pub fn warm_up(&self, file_name: &str) {
        self.text(file_name, grammar::WARM_UP);
    }
}

/// A name for a passage, from whatever sets it apart.
pub fn key(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entry {
    fn lines_held(&self) -> usize {
        1 + self.coloured.len() + if let Text::Read(lines) = &self.text { lines.len() } else { 0 }
    }
}

impl Cache {
    fn trim(&mut self) {
        let mut held: usize = self.entries.values().map(Entry::lines_held).sum();
        if held <= CACHED_LINES {
            return;
        }
        let stale = self.entries.iter().filter(|(_, entry)| entry.frame + 1 < self.frame);
        let mut stale: Vec<(u64, u64)> = stale.map(|(&key, entry)| (entry.frame, key)).collect();
        stale.sort_unstable();
        for (_, key) in stale {
            if held <= CACHED_LINES / 2 {
                break;
            }
            held -= self.entries.remove(&key).map_or(0, |entry| entry.lines_held());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_drops_old_passages_and_keeps_what_is_on_screen() {
        let highlighter = Highlighter(Arc::default());
        for key in 0..100 {
            highlighter.new_frame();
            for key in [0, key] {
                let text = Box::new(Vec::new);
                highlighter.line(key, 0, || Passage { language: "rs".into(), urgency: Urgency::Now, text });
            }
            let mut cache = highlighter.0.lock();
            cache.entries.get_mut(&key).unwrap().coloured = vec![Tokens::from([]); 1000];
            cache.trim();
        }
        let cache = highlighter.0.lock();
        assert!(cache.entries.len() <= CACHED_LINES / 1000);
        assert!([0, 99].iter().all(|key| cache.entries.contains_key(key)));
    }
}
