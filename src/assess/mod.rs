//! Turns one `Input` into a review: which files changed, who explained each line, and what is left as a gap.
//!
//! It knows no store and no server, reads only the files of the input's trees, and writes nothing.
//! `history` builds the input.

mod assessment;
mod comparison;
mod file;
mod gap_list;
mod gaps;
mod input;
mod manifest;
mod rationale_index;
mod report;
mod resolve;
mod role;
mod skeleton;

pub use assessment::{Assessment, LaterChange, Progress};
pub use comparison::{Comparison, NoDiff, Outline, Texts};
pub use file::FileReview;
pub use gap_list::list_gaps;
pub use gaps::{Gap, GapKind};
pub use input::{CheckpointTrees, Input, Place, RecordedIn, Root};
pub use resolve::{PathResolver, Resolved, only_reading, tidy};
pub use role::Role;
pub use skeleton::{Room, Skeleton};

pub use crate::git::FileStatus;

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
