//! What a reviewer does, whichever source the tickets come from.

mod approvals;
mod checks;
mod comments;
mod commit;
mod feedback;
mod flags;
mod local;
mod memo;
mod overlord;
mod preview;
mod reach_agent;
mod report;
mod resume;
mod reviewer;
mod source;
mod verdicts;

pub use approvals::{
    LineOnDisk, Overlap, Overlaps, Piece, Rivals, Standing, Verification, Why, file_and_line,
};
pub use checks::{CheckListener, supervise_if_asked};
pub use comments::{DeletedComment, Located, new_comment};
pub use commit::CommitNews;
pub use flags::side_of;
pub use local::Local;
pub use overlord::Overlord;
pub use preview::{Preview, PreviewFile};
pub use reach_agent::Handover;
pub use resume::Resume;
pub use reviewer::{Notes, Reviewer};
pub use source::*;
pub use verdicts::OpenGaps;
