//! Turns one `Input` into a review: which files changed, who explained each line, and what is left as a gap.
//!
//! It knows no store and no server, reads only the files of the input's trees, and writes nothing.
//! `history` builds the input.

mod assessment;
mod between_turns;
mod carried;
mod category;
mod commits;
mod comparison;
mod file;
mod flags;
mod gap_list;
mod gaps;
mod generated;
mod input;
mod joined;
mod locations;
mod manifest;
mod notebook;
mod rationale_index;
mod reading_order;
mod reasons;
mod repeats;
mod report;
mod resolve;
mod reverted;
mod round;
mod skeleton;
mod sort;
mod versions;

pub use assessment::{Assessment, LaterChange, Progress};
pub use carried::Carried;
pub use category::FileCategory;
pub use commits::RangeCommit;
pub use comparison::{ChangedFile, Comparison, NoDiff, ObjectiveSummary, Texts};
pub use file::FileReview;
pub use gap_list::list_gaps;
pub use gaps::{Gap, GapKind};
pub use input::{CheckpointTrees, Input, Place, RecordedIn, SentBack, WorktreeRoot};
pub use locations::LocationClaim;
pub use reading_order::FileGroup;
pub use repeats::{RepeatedHunk, repeated_edits};
pub use resolve::{PathResolver, ResolvedPath, tidy};
pub use round::{RationaleChange, RoundRationale};
pub use skeleton::{Skeleton, SkeletonLimit};

pub use crate::git::FileStatus;
