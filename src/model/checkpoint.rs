use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{CheckpointId, Json, ObjectiveId, RepoPath, words};

words!(CheckpointKind, "checkpoint kind" {
    /// Taken at a ticket's first `attach`.
    Baseline = "baseline",
    Objective = "objective",
    Delivery = "delivery",
    Manual = "manual",
    /// Taken at a prompt. What it changes in the checkpoint before it was changed between turns.
    Prompt = "prompt",
    /// Taken before a `revert`.
    Safety = "safety",
});

/// The whole working tree at one moment. It never changes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Checkpoint {
    pub id: CheckpointId,
    pub objective_id: Option<ObjectiveId>,
    pub kind: CheckpointKind,
    pub summary: Option<String>,
    #[serde(flatten)]
    pub capture: Capture,
    /// The `snapshot` and `checkpoint` metadata that the agent sent, unverified.
    pub reported: Option<Json>,
    pub created_at: Timestamp,
}

impl Checkpoint {
    pub fn new(kind: CheckpointKind, summary: &str, capture: Capture) -> Self {
        let summary = Some(summary.to_owned());
        Self {
            id: CheckpointId::fresh(),
            objective_id: None,
            kind,
            summary,
            capture,
            reported: None,
            created_at: Timestamp::now(),
        }
    }
}

impl Capture {
    /// The same tree, as the start of new work.
    pub fn into_baseline(self, preexisting: Option<Preexisting>) -> Self {
        let Self { worktree, plain, vault, git_commit_id, head_sha, branch, staged, manifest, .. } = self;
        let base = git_commit_id.clone();
        Self {
            worktree,
            plain,
            vault,
            git_commit_id,
            head_sha,
            branch,
            base,
            staged,
            manifest,
            preexisting,
            ..Self::default()
        }
    }
}

/// What git told us when a checkpoint was taken. The store keeps it as JSON, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Capture {
    #[serde(with = "super::spelling")]
    pub worktree: PathBuf,
    /// The worktree is a plain folder that opted in.
    pub plain: bool,
    /// The name of the git directory, under `checkpoints/` in the data folder, that holds it.
    pub vault: String,
    pub git_commit_id: String,
    pub head_sha: Option<String>,
    /// What a merge in progress was merging.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub merge_heads: Vec<String>,
    pub branch: Option<String>,
    /// What a review of it compares with: the baseline, replayed onto the commits that came in since.
    pub base: String,
    pub incoming_commits: usize,
    /// Those of them that another worktree made during the work. Only the checkpoints of format 1 have any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub worktree_commits: Vec<String>,
    /// The commits of the baseline's branch that the branch here lacks.
    pub commits_left_behind: usize,
    /// The commits of the work that no earlier checkpoint names. Another worktree's reflog would not know them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub own_commits: Vec<String>,
    /// The newest commits that are reviewed although they may be somebody else's.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub uncertain_commits: BTreeMap<String, Doubt>,
    /// The files that the index had in a state of its own, each with that state's mode and id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub staged: BTreeMap<RepoPath, String>,
    /// Against `base`, as in `3 files changed, 14 insertions(+), 2 deletions(-)`.
    pub diff_stat: String,
    pub not_captured: Vec<NotCaptured>,
    /// For the files of `not_captured`, to tell whether one is replaced later.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub stamps: Stamps,
    /// The workflow's manifest as it was on disk, if git ignores it and so the tree lacks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest: Option<Manifest>,
    /// The agent's folder, if that lay outside the worktree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub called_from: Option<String>,
    /// Each place in which files changed, with a commit id that stands for its files.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub places: BTreeMap<RepoPath, String>,
    /// Other worktrees that hooks saw the agent use. They count for all later checkpoints too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub side_worktrees: Vec<String>,
    /// Likewise, the branches of those worktrees, and those that the agent committed on and then left.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub side_branches: Vec<String>,
    /// The id of the blob that lists its raw copies of files, for `revert`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_copies: Option<String>,
    /// On a baseline: what was hidden or left out before the work began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preexisting: Option<Preexisting>,
}

/// For files whose content is not kept: a text, made of size and time, that changes when the file does.
pub type Stamps = BTreeMap<RepoPath, String>;

/// What a workflow's `dev-manifest.json` says was changed. Paths are from the root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// Each must be in the diff.
    pub files: Vec<String>,
    /// Each may be in the diff.
    pub tests: Vec<String>,
    /// Why it could not be read.
    pub fault: Option<String>,
    /// The file's time on disk, which tells a manifest that was written again from one that was left over.
    pub modified: Option<Timestamp>,
}

impl Manifest {
    pub const PATH: &str = ".claude/context/artifacts/dev-manifest.json";

    /// The workflow's own files are often ignored by git, and nobody lists them.
    pub fn covers(path: &Path) -> bool {
        !path.starts_with(".claude/context")
    }
}

/// What was hidden from git or out of reach before the work began, and so is not the agent's doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preexisting {
    /// The rules of the user's excludes file and of `.git/info/exclude`.
    pub excludes: String,
    /// The `.gitignore` files that were themselves ignored, and so are in no tree.
    pub ignore_files: BTreeMap<RepoPath, String>,
    /// For each file that was too large or unreadable.
    pub stamps: Stamps,
    /// The git settings, such as `core.filemode`, that had their strictest value. Later scans keep them so.
    pub watchful: Vec<String>,
    pub filter_rules: Option<FilterRules>,
    /// Stands for the textconvs that were set. They apply only while they stay so.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub textconv_digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ref_tips: Option<RefTips>,
}

/// The commits that a repository's refs pointed at, which tell exactly what existed by then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RefTips {
    pub newest: Vec<String>,
    pub at: Timestamp,
}

impl RefTips {
    /// A list of this length may have been cut short.
    pub const MOST: usize = 200;
}

words!(
    /// Why a commit that the ticket's worktree did not make is reviewed.
    Doubt, "doubt" {
        /// It was made in this repository or pushed from it, or is a copy of such a commit.
        MadeNearby = "made-nearby",
        NoRecord = "no-record",
        /// It came from a remote, but the user wrote it, and a record of its push may be gone.
        SameAuthor = "same-author",
    }
);

/// The clean filters as they were at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FilterRules {
    /// For each attribute such as `filter=x`, a digest of its command and of the lines that give it to files.
    pub digests: BTreeMap<String, String>,
    pub at: Timestamp,
}

/// A path whose content a checkpoint could not hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NotCaptured {
    pub path: RepoPath,
    pub reason: Uncaptured,
}

words!(Uncaptured, "reason" {
    Unmerged = "unmerged",
    NestedRepository = "nested-repository",
    Unreadable = "unreadable",
    TooLarge = "too-large",
    /// An ignore rule that was added during the work hides it.
    Ignored = "ignored",
    /// It was out of reach before the work began, and now it is gone.
    Deleted = "deleted",
    /// git reads it through a filter, and the filters changed during the work.
    Filtered = "filtered",
    /// The work changed it in `HEAD` or the index, and on disk it is as in the base.
    PutBack = "put-back",
});

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The fixture of format 1 has only the keys of an uneventful ticket.
    #[test]
    fn every_stored_key_of_a_capture_is_read_back() {
        let reasons = [
            "unmerged",
            "nested-repository",
            "unreadable",
            "too-large",
            "ignored",
            "deleted",
            "filtered",
            "put-back",
        ];
        let stored = json!({
            "worktree": "/w", "plain": true, "vault": "v", "git_commit_id": "c", "head_sha": "h", "branch": "b",
            "base": "a", "incoming_commits": 2, "worktree_commits": ["w"], "commits_left_behind": 3,
            "own_commits": ["o"], "uncertain_commits": {"a": "made-nearby", "b": "no-record", "c": "same-author"},
            "staged": {"f": "100644 s"}, "diff_stat": "d", "called_from": "/x", "raw_copies": "r",
            "not_captured": reasons.map(|reason| json!({"path": "p", "reason": reason})),
            "stamps": {"p": "1 2.3"},
            "manifest": {"files": ["f"], "tests": ["t"], "fault": "x", "modified": "2026-01-02T03:04:05.678901234Z"},
            "preexisting": {
                "excludes": "e", "ignore_files": {"g": "*"}, "stamps": {"l": "1 2.3"}, "watchful": ["core.filemode"],
                "filter_rules": {"digests": {"ident": "d"}, "at": "2026-01-02T03:04:05.678Z"},
                "ref_tips": {"newest": ["t"], "at": "2026-01-02T03:04:05.678Z"},
            },
        });
        assert_eq!(json!(serde_json::from_value::<Capture>(stored.clone()).unwrap()), stored);
    }
}
