//! Takes checkpoints, and builds the input of `assess` from the store, a range or an Overlord checkout.

mod approved;
mod carried;
mod checkpoint;
mod commits;
mod compare;
mod current_work;
mod damage;
mod delivered_folders;
mod diff_args;
mod input;
mod manifest;
mod merge;
mod overlord;
mod range;
mod range_commits;
mod send_backs;
mod side_worktrees;
mod since_delivery;
mod ticket;
mod ticket_history;

pub use approved::{ApprovedRepository, CommitPlan};
pub use checkpoint::{StartingCheckpoint, changed_paths, take_checkpoint, take_checkpoint_against};
pub use compare::{LoadedComparison, Scope};
pub use damage::tickets_with_damaged_checkpoints;
pub use delivered_folders::DeliveredFolders;
pub use diff_args::DiffArgs;
pub use merge::{MergedRationales, merge_rationales};
pub use overlord::OverlordPlace;
pub use range::Range;
pub use side_worktrees::side_worktree_paths;
pub use ticket::{assess_pending, assess_working_tree, compare_ticket};
