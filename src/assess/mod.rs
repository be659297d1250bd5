//! Gathers trees and rationales and runs coverage: for `deliver`, `coverage` and the console alike.

pub struct Comparison;

/// Which of a ticket's changes to compare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The newest delivery; before the first, or while the ticket is back in `execute`, the working tree.
    Current,
    /// The working tree.
    Live,
    /// From one checkpoint to another, by their ids, with the rationales recorded up to the second.
    Between { from: String, to: String },
}
