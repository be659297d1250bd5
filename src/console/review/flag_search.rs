//! The flags of the whole review. The search starts once the gaps are known, so that it never delays them.

use std::collections::HashMap;
use std::sync::Arc;

use super::compared::Findings;
use crate::assess::Comparison;
use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::error::{Error, Result};
use crate::flags::{Flag, Flags};
use crate::model::RepoPath;

pub struct FlagSearch {
    /// The last result. It stays on screen while a newer comparison is searched, so look its files up by path.
    found: Option<Arc<Flags>>,
    by_path: HashMap<RepoPath, Vec<usize>>,
    pub failure: Option<Error>,
    /// The comparison that the newest search is for, and whether `found` came from that search.
    asked: Option<Arc<Comparison>>,
    is_current: bool,
    jobs: Jobs<(Arc<Comparison>, Result<Flags>)>,
}

impl FlagSearch {
    pub fn new(cx: &Cx) -> Self {
        let (found, by_path, failure, asked, is_current) = Default::default();
        Self { found, by_path, failure, asked, is_current, jobs: cx.jobs() }
    }

    /// True if a search has ended.
    pub fn update(&mut self, findings: Option<&Findings>, cx: &Cx) -> bool {
        let assessment = findings.map(|findings| &findings.assessment);
        if let Some(assessment) = assessment.filter(|it| !self.is_for(&it.comparison)).cloned() {
            (self.asked, self.is_current) = (Some(Arc::clone(&assessment.comparison)), false);
            let settings = Arc::clone(&cx.reviewer.flag_settings);
            self.jobs.refresh("flags", move |job| {
                // One core is left for drawing and colouring.
                let threads = crate::parallel::cores().saturating_sub(1).max(1);
                let flags = assessment.flags(&settings, threads, &|| !job.is_stale());
                Ok((Arc::clone(&assessment.comparison), flags))
            });
        }
        let Some((comparison, result)) = std::iter::from_fn(|| self.jobs.next()).last() else { return false };
        self.is_current = self.is_for(&comparison);
        (self.failure, self.found) = (result.as_ref().err().cloned(), result.ok().map(Arc::new));
        self.by_path.clear();
        for (index, flag) in self.found.iter().flat_map(|found| &found.list).enumerate() {
            self.by_path.entry(flag.path.clone()).or_default().push(index);
        }
        true
    }

    fn is_for(&self, comparison: &Arc<Comparison>) -> bool {
        self.asked.as_ref().is_some_and(|asked| Arc::ptr_eq(asked, comparison))
    }

    /// Searches again at the next update.
    pub fn retry(&mut self) {
        self.asked = None;
    }

    /// What a verdict may record.
    pub fn current(&self) -> Option<&Arc<Flags>> {
        self.found.as_ref().filter(|_| self.is_current)
    }

    pub fn is_known(&self) -> bool {
        self.found.is_some()
    }

    /// Also empty while they are not known.
    pub fn list(&self) -> &[Flag] {
        self.found.as_ref().map_or(&[], |found| &found.list)
    }

    pub fn of_file(&self, path: &RepoPath) -> impl Iterator<Item = &Flag> + use<'_> {
        self.by_path.get(path).into_iter().flatten().map(|&index| &self.list()[index])
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.list().iter().position(|flag| flag.key == key)
    }

    pub fn used_patterns_alone(&self, path: &RepoPath) -> bool {
        self.found.as_ref().is_some_and(|found| found.by_patterns.contains(path))
    }
}
