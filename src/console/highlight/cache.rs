//! The colours worked out so far, shared by the UI thread and the supervisor.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::token::{Tokens, Urgency};

/// The cache drops the snippets that were drawn longest ago once it holds this many lines.
pub const CACHED_LINES: usize = 40_000;

#[derive(Default)]
pub struct Shared {
    pub cache: Mutex<Cache>,
    /// Tells the supervisor that `wanted` has grown.
    pub asked: Condvar,
}

#[derive(Default)]
pub struct Cache {
    pub entries: HashMap<u64, Entry>,
    /// The unfinished snippets that the newest frame asked for, in the order of asking.
    pub wanted: Vec<u64>,
    pub frame: u64,
}

pub struct Entry {
    pub language: String,
    pub urgency: Urgency,
    pub text: Text,
    pub coloured: Vec<Tokens>,
    /// How many lines somebody has asked for. A parse goes no further.
    pub needed: usize,
    /// How often its grammar hung or crashed.
    pub failures: usize,
    pub frame: u64,
}

pub enum Text {
    Unread(Box<dyn FnOnce() -> Vec<u8> + Send>),
    Read(Arc<Vec<String>>),
    /// Coloured to its end, or given up on.
    Finished,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entry {
    fn lines_held(&self) -> usize {
        1 + self.coloured.len() + if let Text::Read(lines) = &self.text { lines.len() } else { 0 }
    }
}

impl Cache {
    pub fn trim(&mut self) {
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
