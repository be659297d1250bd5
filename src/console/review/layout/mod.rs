//! Turns one section of the stream into rows, once, for the unified and the side-by-side view alike.
//! Drawing, moving, searching and the mouse all read the same rows.

mod abridged;
mod boxes;
mod builder;
mod ends;
mod file;
mod flags;
mod hunks;
mod naming;
mod queries;
mod round;
mod rows;

pub use boxes::comment_subject;
pub use rows::*;

pub fn lay_out(section: Section, shape: Shape, inputs: Inputs<'_>) -> Layout {
    match section {
        Section::Preface => ends::preface(shape, inputs),
        Section::File(index) => file::lay_out(index, shape, inputs),
        Section::Appendix => ends::appendix(shape, inputs),
    }
}
