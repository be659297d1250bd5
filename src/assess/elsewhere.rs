//! What a reviewer is told of commits that are not the work's own.

use crate::model::Capture;
use crate::text;

const MOST_NAMED: usize = 5;

pub(super) struct Elsewhere {
    pub incoming: usize,
    /// The incoming ones that another worktree of the repository made during the work.
    pub next_door: Vec<String>,
    /// Those of the baseline's branch that the branch here lacks.
    pub left_behind: usize,
}

impl Elsewhere {
    pub fn of(capture: &Capture) -> Self {
        Self {
            incoming: capture.incoming_commits,
            next_door: capture.worktree_commits.clone(),
            left_behind: capture.commits_left_behind,
        }
    }

    pub fn notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        if self.incoming > 0 {
            notices.push(format!(
                "Left out: {} from a pull, merge or rebase. The base is the baseline replayed onto them.",
                text::count(self.incoming, "incoming commit")
            ));
        }
        // They may be a person's, or those of a helper that the agent started.
        if !self.next_door.is_empty() {
            let named = self.next_door.iter().take(MOST_NAMED).map(|id| id.get(..10).unwrap_or(id));
            let more = (self.next_door.len() > MOST_NAMED).then_some("…");
            notices.push(format!(
                "Among them, from another worktree of this repository: {}. Review one with `ovr diff ID^!`.",
                named.chain(more).collect::<Vec<_>>().join(", ")
            ));
        }
        if self.left_behind > 0 {
            notices.push(format!(
                "This branch lacks {} of the one on which the work began. What they changed shows as undone.",
                text::count(self.left_behind, "commit")
            ));
        }
        notices
    }
}
