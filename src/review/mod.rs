//! What a reviewer does, whichever source the tickets come from.

mod comments;
mod desk;
mod feedback;
mod local;
mod overlord;
mod source;

pub use comments::{Located, new_comment};
pub use desk::{Desk, Notes, delivery_to_judge, reviewer};
pub use local::Local;
pub use overlord::Overlord;
pub use source::*;
