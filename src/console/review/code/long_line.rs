//! Which rows of a very long line are shown: its start, and those around its change.

use std::ops::Range;

use super::wrap::Part;

/// A line of more bytes is folded. Hardly any that a person typed is as long.
pub const LONGEST_UNFOLDED: usize = 2000;

/// The bytes of `line` from its first difference with `other` to its last.
pub fn changed_bytes(line: &[u8], other: &[u8]) -> Range<usize> {
    let start = line.iter().zip(other).take_while(|(one, other)| one == other).count();
    let ends = line[start..].iter().rev().zip(other[start..].iter().rev());
    start..line.len() - ends.take_while(|(one, other)| one == other).count()
}

/// Whether row `row` of a folded line is shown. `changed` is `None` for an unchanged line.
pub fn shows_row(parts: &[Part], row: usize, changed: Option<&Range<usize>>) -> bool {
    let is_near = |at: usize| parts.partition_point(|part| part.bytes.end <= at).abs_diff(row) <= 1;
    row == 0 || changed.is_some_and(|changed| is_near(changed.start) || is_near(changed.end))
}
