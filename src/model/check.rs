//! What came of the checks that the reviewer ran on a delivery.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{CheckpointId, DeliveryId, RepoPath, TestCounts, words};
use crate::text;

words!(
    /// A run is in the first of these states that any of its checks is in.
    CheckState, "state of a check" {
        Running = "running",
        Failed = "failed",
        Stopped = "stopped",
        /// The folder was not the delivered tree, before the command or after it.
        DoesNotCount = "does-not-count",
        NotRun = "not-run",
        Passed = "passed",
    }
);

impl CheckState {
    pub fn plain(self) -> String {
        self.word().replace('-', " ")
    }
}

/// All of a project's checks, run once. The store keeps it as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRun {
    pub state: CheckState,
    pub delivery_id: DeliveryId,
    pub round: usize,
    /// The delivered commit, and that of each place, as in a verdict.
    pub tree: String,
    pub places: BTreeMap<RepoPath, String>,
    /// The ticket's newest checkpoint of a delivery, at the time.
    pub checkpoint_id: Option<CheckpointId>,
    pub reviewer: String,
    /// The agent from whose shell it was started, if any.
    pub agent_shell: Option<String>,
    pub results: Vec<CheckResult>,
    /// The delivery's folders for which the config has no check.
    pub unchecked: Vec<String>,
    pub started_at: Timestamp,
}

/// One command in one folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub name: String,
    pub command: String,
    #[serde(with = "super::spelling")]
    pub folder: PathBuf,
    pub state: CheckState,
    /// As a shell gives it: 128 and its number for a signal.
    pub exit_code: Option<i32>,
    pub tests: Option<TestCounts>,
    pub differed_before: DifferingFiles,
    /// Those that differed after the command, and not before it.
    pub differed_after: DifferingFiles,
    /// Why the folder could not be compared after the command.
    pub unknown: Option<String>,
    pub milliseconds: u64,
    /// The last lines, without escape sequences.
    pub output: String,
    pub lines_left_out: usize,
}

/// The files in which the folders are not the delivered tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DifferingFiles {
    pub count: usize,
    /// The first few.
    pub files: Vec<RepoPath>,
}

impl DifferingFiles {
    const LISTED: usize = 20;

    pub fn of(files: &BTreeSet<RepoPath>) -> Self {
        Self { count: files.len(), files: files.iter().take(Self::LISTED).cloned().collect() }
    }

    fn sentence(&self, what: &str) -> Option<String> {
        let mut names = Vec::from_iter(self.files.iter().map(|path| text::safe(path.as_bytes()))).join(", ");
        if self.count > self.files.len() {
            names += &format!(" and {} more", self.count - self.files.len());
        }
        (self.count > 0).then(|| format!("{} {what}: {names}", text::count(self.count, "file")))
    }
}

impl CheckResult {
    /// As in `failed · exit code 1 · 2 failed, 7 passed · 4.2 s`.
    pub fn facts(&self) -> String {
        let mut facts = vec![self.state.plain()];
        let exit_code = self.exit_code.filter(|_| self.state != CheckState::Passed);
        facts.extend(exit_code.map(|code| format!("exit code {code}")));
        facts.extend(self.tests.map(|tests| tests.to_string()));
        let seconds = self.milliseconds as f64 / 1000.0;
        match self.state {
            CheckState::NotRun => {}
            CheckState::Running => facts.push(format!("{} s", seconds.floor())),
            _ => facts.push(format!("{seconds:.1} s")),
        }
        facts.join(" · ")
    }

    /// Why it does not count, a sentence each.
    pub fn objections(&self) -> Vec<String> {
        let before = self.differed_before.sentence("differed from the delivery before it ran");
        let after = self.differed_after.sentence("changed while it ran");
        before.into_iter().chain(after).chain(self.unknown.clone()).collect()
    }
}

impl CheckRun {
    /// A run that was stopped has no result, unless a check had failed by then.
    pub fn has_result(&self) -> bool {
        matches!(self.state, CheckState::Passed | CheckState::Failed | CheckState::DoesNotCount)
    }

    /// The names and the counts of the checks that are in the run's own state.
    pub fn deciding(&self) -> (String, Option<TestCounts>) {
        let deciding = || self.results.iter().filter(|result| result.state == self.state);
        let names = Vec::from_iter(deciding().map(|result| &*result.name)).join(", ");
        (names, deciding().filter_map(|result| result.tests).reduce(TestCounts::plus))
    }

    /// What the reader should know before relying on it, a sentence each.
    pub fn warnings(&self) -> Vec<String> {
        let shell =
            |agent| format!("They were started inside {agent}'s shell, so the agent may have run them.");
        let unchecked = self.unchecked.iter().map(|folder| format!("No check is set for {folder}."));
        self.agent_shell.iter().map(shell).chain(unchecked).collect()
    }
}
