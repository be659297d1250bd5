//! What was approved, found again by its content: in a range of commits, behind a line, or on a branch.

mod evidence;
mod lookup;
mod overlap;
mod record;
mod record_file;
mod standing;
mod verify;
mod wanted;
mod why;
mod why_answer;
mod writer;

pub use overlap::{Overlap, Overlaps, Rivals};
pub use standing::Standing;
pub use verify::Verification;
pub use why::{LineOnDisk, file_and_line};
pub use why_answer::{Piece, Why};
