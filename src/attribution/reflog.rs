//! Reads the reflogs, which record the command that moved a ref to each commit.

use crate::error::Result;
use crate::git::{Oid, Worktree, not_understood, oid};

/// Why `HEAD` moved to a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HeadMove {
    Created,
    /// It was merged, pulled or rebased onto, so it already existed elsewhere.
    Integrated,
    /// A checkout or a reset, which says nothing about where the commit was made.
    Visited,
}

/// Where a reflog entry's new commits came from. Between entries of the same second, the earlier variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum CommitSource {
    /// Onto a remote-tracking branch.
    Fetched,
    /// From another repository, by its address.
    Received,
    /// They went from here to a remote.
    Pushed,
    /// The command named a remote or its branch, which may also hold commits that were pushed from here.
    RemoteName,
    Unknown,
    /// Some worktree of this repository made it.
    Created,
}

impl CommitSource {
    pub fn is_remote(self) -> bool {
        matches!(self, Self::Fetched | Self::Received | Self::RemoteName)
    }
}

pub(super) struct ReflogEntry {
    pub id: Oid,
    /// The ref's full name.
    pub reference: String,
    pub second: i64,
    subject: String,
}

impl ReflogEntry {
    fn parse(line: &str) -> Option<Self> {
        let (id, rest) = line.split_once(' ')?;
        let (reference, rest) = rest.split_once("@{")?;
        let (second, subject) = rest.split_once('}')?;
        Some(Self {
            id: oid(id).ok()?,
            reference: reference.to_owned(),
            second: second.parse().ok()?,
            subject: subject.trim_start().to_owned(),
        })
    }

    /// The command, its first word, and what follows the colon, which may be a commit message.
    fn parts(&self) -> (&str, &str, &str) {
        let (action, detail) = self.subject.split_once(": ").unwrap_or((&self.subject, ""));
        (action, action.split(' ').next().unwrap_or_default(), detail)
    }

    pub fn head_move(&self) -> HeadMove {
        let (action, verb, detail) = self.parts();
        match verb {
            "merge" | "pull" if detail.starts_with("Fast-forward") && !action.ends_with(')') => {
                HeadMove::Integrated
            }
            "pull" | "rebase" if action.ends_with("(start)") => HeadMove::Integrated,
            "pull" | "rebase" if action.ends_with("(finish)") || action.ends_with("(abort)") => {
                HeadMove::Visited
            }
            "rebase" if action == verb && detail == "fast-forward" => HeadMove::Visited,
            "checkout" | "reset" | "clone" | "branch" | "Branch" => HeadMove::Visited,
            _ => HeadMove::Created,
        }
    }

    pub fn created_its_commit(&self) -> bool {
        ["commit", "cherry-pick", "revert", "am", "merge", "pull", "rebase"].contains(&self.parts().1)
            && self.head_move() == HeadMove::Created
            && !self.is_remote()
    }

    pub fn is_push(&self) -> bool {
        self.is_remote() && self.parts().0 == "update by push"
    }

    pub fn is_remote(&self) -> bool {
        self.reference.starts_with("refs/remotes/")
    }

    /// `is_outside` tells whether a name stands for another repository's commits.
    pub fn source(&self, is_outside: impl Fn(&str) -> bool) -> CommitSource {
        let (action, verb, detail) = self.parts();
        let mut arguments = action.split(' ').skip(1).filter(|word| !word.starts_with(['-', '(']));
        let target = detail.rsplit(' ').next().filter(|_| !self.created_its_commit());
        match (verb, arguments.next()) {
            _ if self.is_push() => CommitSource::Pushed,
            _ if self.is_remote() => CommitSource::Fetched,
            ("fetch" | "pull", Some(".")) => CommitSource::Unknown,
            ("fetch" | "pull", Some(address)) if address.contains(['/', ':']) => CommitSource::Received,
            ("clone" | "push", _) => CommitSource::Received,
            ("fetch" | "pull", _) => CommitSource::RemoteName,
            ("merge", Some(source)) if is_outside(source) => CommitSource::RemoteName,
            _ if target.is_some_and(is_outside) => CommitSource::RemoteName,
            _ => CommitSource::Unknown,
        }
    }

    /// The remote rewrote its branch.
    pub fn is_forced(&self) -> bool {
        self.is_remote() && self.parts().2 == "forced-update"
    }
}

/// The reflog of this worktree's `HEAD`, newest first.
pub(super) fn of_head(worktree: &Worktree) -> Result<Vec<ReflogEntry>> {
    read(worktree, &["HEAD"])
}

/// The reflogs of all refs and worktrees, from `second` on. Each ref's entries come newest first.
pub(super) fn of_all_refs(worktree: &Worktree, second: i64) -> Result<Vec<ReflogEntry>> {
    read(worktree, &["--all", &format!("--max-age={second}")])
}

pub(super) fn of_head_since(worktree: &Worktree, second: i64) -> Result<Vec<ReflogEntry>> {
    read(worktree, &["HEAD", &format!("--max-age={second}")])
}

fn read(worktree: &Worktree, which: &[&str]) -> Result<Vec<ReflogEntry>> {
    let git = worktree.git(&["log", "--walk-reflogs", "--date=unix", "--format=%H %gD %gs"]);
    // A branch that has no commit yet has no log either.
    let log = git.args(["--ignore-missing"]).args(which).args(["--"]).text()?;
    log.lines()
        .map(|line| ReflogEntry::parse(line).ok_or_else(|| not_understood(line.as_bytes(), "log")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: &str = "0123456789012345678901234567890123456789 HEAD@{1} ";

    fn logged(subject: &str) -> ReflogEntry {
        ReflogEntry::parse(&format!("{START}{subject}")).unwrap()
    }

    #[test]
    fn a_commit_message_cannot_pass_for_an_arrival() {
        for subject in
            ["commit: Fast-forward", "pull --rebase (pick): Fast-forward", "rebase (pick): x (start)", ""]
        {
            assert_eq!(logged(subject).head_move(), HeadMove::Created, "{subject}");
        }
        for subject in ["pull origin main: Fast-forward", "pull -q --rebase (start): checkout 1a2b"] {
            assert_eq!(logged(subject).head_move(), HeadMove::Integrated, "{subject}");
        }
        assert_eq!(logged("commit: read FETCH_HEAD").source(|_| true), CommitSource::Unknown);
        assert_eq!(logged("reset: moving to FETCH_HEAD").source(|_| true), CommitSource::RemoteName);
    }

    #[test]
    fn any_subject_is_read_without_touching_the_rest() {
        let mut random = fastrand::Rng::with_seed(8);
        let pieces = ["@{", "}", ": ", " ", "merge", "pull", "(start)", "é", "9", "\0"];
        for _ in 0..3000 {
            let subject: String =
                (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let entry = logged(&subject);
            assert_eq!((&*entry.reference, entry.second), ("HEAD", 1), "{subject:?}");
            assert!(!entry.created_its_commit() || entry.head_move() == HeadMove::Created, "{subject:?}");
        }
    }
}
