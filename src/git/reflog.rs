//! What the reflogs say about how a ref came to each commit.

use git2::Oid;

use super::run::not_understood;
use super::{Worktree, oid};
use crate::error::Result;

/// How a ref came to a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arrival {
    Made,
    /// It was merged, pulled or rebased onto, so it existed elsewhere.
    Fetched,
    /// A checkout or a reset, which says nothing about where it was made.
    Visited,
}

/// Where the commits that an entry first reaches came from. Of two entries in the same second, the first here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Way {
    /// From another repository.
    Received,
    /// They went from here to a remote.
    Pushed,
    /// By a remote's name, which may also hold what was pushed from here.
    Named,
    /// Another worktree merged them.
    MergedNextDoor,
    Appeared,
}

pub(super) struct Logged {
    pub id: Oid,
    /// The ref's full name.
    pub reference: String,
    pub second: i64,
    subject: String,
}

impl Logged {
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

    pub fn arrival(&self) -> Arrival {
        let (action, verb, detail) = self.parts();
        match verb {
            "merge" | "pull" if detail.starts_with("Fast-forward") && !action.ends_with(')') => {
                Arrival::Fetched
            }
            "pull" | "rebase" if action.ends_with("(start)") => Arrival::Fetched,
            "pull" | "rebase" if action.ends_with("(finish)") || action.ends_with("(abort)") => {
                Arrival::Visited
            }
            "rebase" if action == verb && detail == "fast-forward" => Arrival::Visited,
            "checkout" | "reset" | "clone" | "Branch" => Arrival::Visited,
            _ => Arrival::Made,
        }
    }

    /// A merge of a stash or of a bare id: that commit may well have been made here, without moving `HEAD`.
    pub fn merges_no_branch(&self) -> bool {
        self.parts().0.strip_prefix("merge ").is_some_and(|source| {
            source.contains("stash")
                || source.bytes().all(|byte| byte.is_ascii_hexdigit()) && source.len() >= 4
        })
    }

    /// One of git's own commands wrote this very commit.
    pub fn is_birth(&self) -> bool {
        ["commit", "cherry-pick", "revert", "am", "merge", "pull", "rebase"].contains(&self.parts().1)
            && self.arrival() == Arrival::Made
            && !self.is_remote()
    }

    pub fn is_merge(&self) -> bool {
        ["merge", "rebase"].contains(&self.parts().1)
    }

    /// One command writes the same entry for `HEAD` and for its branch.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        (self.id, self.second, self.parts().0) == (other.id, other.second, other.parts().0)
    }

    pub fn is_remote(&self) -> bool {
        self.reference.starts_with("refs/remotes/")
    }

    /// `is_outside` knows the names that stand for another repository's commits.
    pub fn way(&self, is_outside: impl Fn(&str) -> bool) -> Way {
        let (action, verb, detail) = self.parts();
        let mut arguments = action.split(' ').skip(1).filter(|word| !word.starts_with(['-', '(']));
        let target = detail.rsplit(' ').next().filter(|_| !self.is_birth());
        match (verb, arguments.next()) {
            _ if self.is_remote() && action == "update by push" => Way::Pushed,
            _ if self.is_remote() => Way::Received,
            ("fetch" | "pull", Some(".")) => Way::Appeared,
            ("fetch" | "pull", Some(address)) if address.contains(['/', ':']) => Way::Received,
            ("clone" | "push", _) => Way::Received,
            ("fetch" | "pull", _) => Way::Named,
            ("merge", Some(source)) if is_outside(source) => Way::Named,
            _ if target.is_some_and(is_outside) => Way::Named,
            _ => Way::Appeared,
        }
    }

    /// The remote rewrote its branch.
    pub fn is_forced(&self) -> bool {
        self.is_remote() && self.parts().2 == "forced-update"
    }
}

impl Worktree {
    /// This worktree's, newest first.
    pub(super) fn head_log(&self) -> Result<Vec<Logged>> {
        self.reflog(&["HEAD"])
    }

    /// Those of all refs and worktrees, from `second` on. Each ref's entries come newest first.
    pub(super) fn logs_since(&self, second: i64) -> Result<Vec<Logged>> {
        self.reflog(&["--all", &format!("--max-age={second}")])
    }

    fn reflog(&self, which: &[&str]) -> Result<Vec<Logged>> {
        let git = self.git(&["log", "--walk-reflogs", "--date=unix", "--format=%H %gD %gs"]);
        // A branch that has no commit yet has no log either.
        let log = git.args(["--ignore-missing"]).args(which).args(["--"]).text()?;
        log.lines()
            .map(|line| Logged::parse(line).ok_or_else(|| not_understood(line.as_bytes(), "log")))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: &str = "0123456789012345678901234567890123456789 HEAD@{1} ";

    fn logged(subject: &str) -> Logged {
        Logged::parse(&format!("{START}{subject}")).unwrap()
    }

    #[test]
    fn a_commit_message_cannot_pass_for_an_arrival() {
        for subject in
            ["commit: Fast-forward", "pull --rebase (pick): Fast-forward", "rebase (pick): x (start)", ""]
        {
            assert_eq!(logged(subject).arrival(), Arrival::Made, "{subject}");
        }
        for subject in ["pull origin main: Fast-forward", "pull -q --rebase (start): checkout 1a2b"] {
            assert_eq!(logged(subject).arrival(), Arrival::Fetched, "{subject}");
        }
        assert_eq!(logged("commit: read FETCH_HEAD").way(|_| true), Way::Appeared);
        assert_eq!(logged("reset: moving to FETCH_HEAD").way(|_| true), Way::Named);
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
            assert!(!entry.is_birth() || entry.arrival() == Arrival::Made, "{subject:?}");
        }
    }
}
