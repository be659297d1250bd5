//! Syntax colours, worked out beside the UI thread. Drawing asks for what it shows, gets what is
//! known so far, and is woken when more is.

mod cache;
mod grammar;
mod supervisor;
mod token;
mod worker;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use cache::{Entry, Shared, Text};
pub use token::{Syntax, Token, Tokens, Urgency};
pub use worker::serve_if_asked;

/// Consecutive lines to colour, parsed from the first.
pub struct Snippet {
    /// A file name, or the name or extension of a language.
    pub language: String,
    pub urgency: Urgency,
    /// Called off the UI thread, so it may read a file.
    pub text: Box<dyn FnOnce() -> Vec<u8> + Send>,
}

#[derive(Clone)]
pub struct Highlighter(Arc<Shared>);

impl Highlighter {
    /// `wake` is called whenever there are new colours.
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

    /// One line of the snippet that `key` names, if it has been coloured yet.
    pub fn line(&self, key: u64, index: usize, describe: impl FnOnce() -> Snippet) -> Option<Tokens> {
        let mut guard = self.0.lock();
        let cache = &mut *guard;
        let entry = cache.entries.entry(key).or_insert_with(|| {
            let Snippet { language, urgency, text } = describe();
            let text = Text::Unread(text);
            Entry { language, urgency, text, coloured: Vec::new(), needed: 0, failures: 0, frame: 0 }
        });
        entry.frame = cache.frame;
        if let Some(tokens) = entry.coloured.get(index) {
            return Some(Arc::clone(tokens));
        }
        entry.needed = entry.needed.max(index + 1);
        if !matches!(entry.text, Text::Finished) && !cache.wanted.contains(&key) {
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
            Snippet { language: language.into(), urgency: Urgency::Now, text: Box::new(move || text) }
        })?;
        Some(self.0.lock().entries.get(&key)?.coloured.clone())
    }

    /// Compiles the grammar for a file that is likely to be shown soon.
    pub fn warm_up(&self, file_name: &str) {
        self.text(file_name, grammar::WARM_UP);
    }
}

/// A name for a snippet, from whatever sets it apart.
pub fn key(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::cache::CACHED_LINES;
    use super::*;

    #[test]
    fn the_cache_drops_old_passages_and_keeps_what_is_on_screen() {
        let highlighter = Highlighter(Arc::default());
        for key in 0..100 {
            highlighter.new_frame();
            for key in [0, key] {
                let text = Box::new(Vec::new);
                highlighter.line(key, 0, || Snippet { language: "rs".into(), urgency: Urgency::Now, text });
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
