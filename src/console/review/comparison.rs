//! One comparison as it arrives: its outline, then its files, then its gaps. It follows the working tree.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use super::compared::{File, Findings};
use super::loader::{self, Message, Replacement};
use super::subject::Compare;
use crate::assess::Gap;
use crate::console::jobs::Jobs;
use crate::console::view::Cx;
use crate::error::Error;
use crate::history::LoadedComparison;

/// What an update brought, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arrived {
    None,
    Files,
    Findings,
    /// Another comparison: indexes into the old one mean nothing now.
    Comparison,
}

pub struct ComparisonState {
    /// Empty until `outlined`.
    pub comparison: Arc<LoadedComparison>,
    pub outlined: bool,
    pub files: Vec<Option<File>>,
    pub findings: Option<Arc<Findings>>,
    /// The error that stopped the comparison.
    pub failure: Option<Error>,
    compare: Compare,
    follows_tree: bool,
    watched: Vec<PathBuf>,
    began: SystemTime,
    jobs: Jobs<Message>,
}

impl ComparisonState {
    pub fn load(compare: Compare, follows_tree: bool, cx: &Cx) -> Self {
        let (mut jobs, began) = (cx.jobs(), SystemTime::now());
        let first = Arc::clone(&compare);
        jobs.read("compare", "Comparing", move |job| Ok(loader::stream(&first, job)));
        let (comparison, outlined, files, findings, failure, watched) = Default::default();
        Self { comparison, outlined, files, findings, failure, compare, follows_tree, watched, began, jobs }
    }

    pub fn file(&self, index: usize) -> Option<&File> {
        self.files.get(index)?.as_ref()
    }

    /// Also empty while the gaps are still unknown, when `findings` is `None`.
    pub fn gaps(&self) -> &[Gap] {
        self.findings.as_ref().map_or(&[], |findings| &findings.gaps)
    }

    /// Compares again, and shows the old result until the new one is whole.
    pub fn reload(&mut self, compare: Compare) {
        self.compare = Arc::clone(&compare);
        let known: Vec<File> = self.files.iter().flatten().cloned().collect();
        self.jobs.refresh("compare", move |job| Ok(loader::replacement(&compare, &known, job)));
    }

    pub fn update(&mut self, cx: &Cx) -> Arrived {
        let mut arrived = Arrived::None;
        while let Some(message) = self.jobs.next() {
            arrived = arrived.max(self.take(message));
        }
        if self.findings.is_some() || self.failure.is_some() {
            self.watch(cx);
        }
        arrived
    }

    fn take(&mut self, message: Message) -> Arrived {
        match message {
            Message::Outlined(comparison) => {
                self.files = vec![None; comparison.outline.len()];
                (self.comparison, self.outlined) = (comparison, true);
                Arrived::Comparison
            }
            Message::Files(files) => {
                files.into_iter().for_each(|(index, file)| self.files[index] = Some(file));
                Arrived::Files
            }
            Message::Found(findings) if self.has_found(&findings) => Arrived::None,
            Message::Replaced(loaded)
                if self.has_found(&loaded.findings)
                    && loader::same_outline(&self.comparison, &loaded.comparison) =>
            {
                Arrived::None
            }
            Message::Found(findings) => {
                (self.findings, self.failure) = (Some(findings), None);
                Arrived::Findings
            }
            Message::Replaced(Replacement { comparison, files, findings }) => {
                self.jobs.cancel("tree");
                (self.files, self.findings, self.failure) = (files, Some(findings), None);
                (self.comparison, self.outlined) = (comparison, true);
                Arrived::Comparison
            }
            Message::Failed(error) => {
                (self.findings, self.failure) = (None, Some(error));
                Arrived::Findings
            }
            Message::Watching if self.comparison.is_live() && self.findings.is_some() => {
                let (compare, shown, began) =
                    (Arc::clone(&self.compare), Arc::clone(&self.comparison), self.began);
                self.jobs.read("catch up", "", move |job| {
                    job.lower_priority();
                    Ok(loader::check_missed_changes(&compare, &shown, began))
                });
                Arrived::None
            }
            Message::Watching | Message::TreeChanged => {
                self.follow_tree();
                Arrived::None
            }
            Message::Nothing => Arrived::None,
        }
    }

    fn has_found(&self, again: &Findings) -> bool {
        self.findings.as_ref().is_some_and(|found| {
            (&found.gaps, &found.gates, &found.assessment.files)
                == (&again.gaps, &again.gates, &again.assessment.files)
        })
    }

    /// Watching starts after the first comparison, so as not to slow it down.
    fn watch(&mut self, cx: &Cx) {
        let roots = self.comparison.folders();
        if !self.follows_tree || roots.is_empty() || roots == self.watched {
            return;
        }
        self.watched.clone_from(&roots);
        let data = cx.reviewer.store.folder().to_owned();
        self.jobs.read("watch", "", move |job| {
            crate::parallel::map(roots.len(), roots.len(), |at| {
                let mut first = true;
                crate::git::watch(&roots[at], &data, &mut |changed| match (
                    changed,
                    std::mem::take(&mut first),
                ) {
                    (true, true) => job.send(Message::Watching),
                    (true, false) => job.send(Message::TreeChanged),
                    (false, _) => !job.is_stale(),
                });
                Ok(())
            })?;
            Ok(Message::Nothing)
        });
    }

    /// Updates the comparison, or a delivery's list of later changes, from the working tree.
    pub fn follow_tree(&mut self) {
        match self.findings.clone().filter(|_| !self.comparison.is_live()) {
            Some(findings) => {
                let comparison = Arc::clone(&self.comparison);
                self.jobs.refresh("tree", move |_| Ok(loader::recheck(&comparison, &findings)));
            }
            None => self.reload(Arc::clone(&self.compare)),
        }
    }
}
