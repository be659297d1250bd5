//! Turns one section of the stream into rows, once, for the unified and the side-by-side view alike.
//! Drawing, moving, searching and the mouse all read the same rows.

mod abridged;
mod boxes;
mod brief;
mod builder;
mod cards;
mod drift;
mod elsewhere;
mod ends;
mod file;
mod flags;
mod heading;
mod hunks;
mod naming;
mod queries;
mod repeats;
mod round;
mod rows;
mod section;

pub use boxes::{card, comment_subject};
pub use heading::title as heading_title;
pub use rows::*;
pub use section::Section;

pub fn lay_out(section: Section, shape: Shape, inputs: Inputs<'_>) -> Layout {
    match section {
        Section::Preface => ends::preface(shape, inputs),
        Section::Heading(index) => heading::lay_out(index, shape, inputs),
        Section::File(index) => file::lay_out(index, shape, inputs),
        Section::Appendix => ends::appendix(shape, inputs),
    }
}
