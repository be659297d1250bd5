//! Status, checkpoints and objects. Nothing here writes in the user's repository, but `revert` and `commit`.
//!
//! git decides what is in the working tree, because libgit2's status is wrong under clean filters,
//! sparse checkouts and nested `!` rules. libgit2 only reads objects, which works in any repository.

mod blame;
mod commit;
mod conversion;
mod database;
mod disk;
mod file_content;
mod filter_rules;
mod filters;
mod graph;
mod ignored;
mod index;
mod left_out;
mod loose;
mod merge;
mod message;
mod named_worktree;
mod nested;
mod nested_work;
mod objects;
mod on_disk;
mod places;
mod prune;
mod raw;
mod renames;
mod replay;
mod revert;
mod run;
mod scan;
mod selection;
mod settings;
mod status;
mod textconv;
mod tracked_files;
mod tree;
mod tree_diff;
mod vault;
mod vault_commit;
mod version;
mod watch;
mod worktree;

pub use blame::{Blame, CommittedLine};
pub use commit::Committer;
pub use file_content::{Conversion, FileContent};
pub use git2::Oid;
pub use graph::Commit;
pub use merge::FileEntry;
pub use message::CommitMessage;
pub use objects::{Objects, unless_missing};
pub use places::ChangedPlace;
pub use prune::{CheckpointLock, prune};
pub use raw::add_raw_copies;
pub use revert::{NotRestored, Revert};
pub use run::{No, not_understood};
pub use scan::{Scan, ScanContext, StartedScan};
pub use selection::MatchedPaths;
pub use tracked_files::TrackedFiles;
pub use tree::{Change, Entry, FileStatus, Mode, Tree, oid};
pub use vault::Vault;
pub use version::Version;
pub use watch::watch;
pub use worktree::{Found, Worktree, find_git_dir};
