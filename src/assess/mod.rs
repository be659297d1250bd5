//! Gathers trees and rationales and runs coverage: for `deliver`, `coverage` and the console alike.

mod assessment;
mod checkpoint;
mod comparison;
mod elsewhere;
mod file;
mod gap_list;
mod gaps;
mod glimpse;
mod history;
mod manifest;
mod merge;
mod moment;
mod overlord;
mod range;
mod report;
mod resolve;
mod role;
mod since;
mod skeleton;
mod soundness;
mod testimony;
mod ticket;
mod work;

pub use assessment::{Assessment, LaterChange};
pub use checkpoint::{take_checkpoint, take_checkpoint_against, take_starting_checkpoint};
pub use comparison::{Comparison, NoDiff, Outline, Texts};
pub use file::FileReview;
pub use gap_list::list_gaps;
pub use gaps::{Gap, GapKind};
pub use merge::{Merged, merge_rationales};
pub use overlord::Remote;
pub use range::Range;
pub use resolve::{Orphan, OrphanReason};
pub use role::Role;
pub use skeleton::{Room, Skeleton};
pub use soundness::tickets_with_damaged_checkpoints;

pub use crate::git::{FileStatus, Mode};

/// Which of a ticket's changes to compare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The newest delivery; before the first, or while the ticket is back in `execute`, the working tree.
    Current,
    /// The newest delivery, whatever the ticket's status: what a verdict is about.
    Delivered,
    /// The working tree.
    Live,
    /// From the newest delivery to the working tree.
    SinceDelivery,
    /// From one checkpoint to another, by their ids, with the rationales recorded up to the second.
    Between { from: String, to: String },
}
