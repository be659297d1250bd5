//! Finds rows that moved, so that the terminal can move them itself.

use std::ops::Range;

use super::grid::{Cell, Grid};

/// Rows are compared in strips of this many cells, so that scrolled text is found even beside a fixed panel.
const STRIP: usize = 8;
/// A scroll must save about this many cells to be worth trying.
const WORTHWHILE: i32 = 16;

/// Within `rows`, each row takes what stood `by` rows below it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scroll {
    pub rows: Range<usize>,
    pub by: isize,
}

impl Scroll {
    /// The row whose content ends up at `y`; `None` if it comes in empty.
    pub fn source(&self, y: usize) -> Option<usize> {
        if self.rows.contains(&y) {
            y.checked_add_signed(self.by).filter(|source| self.rows.contains(source))
        } else {
            Some(y)
        }
    }

    /// The scroll that leaves the least to repaint, by estimate.
    pub fn find(old: &Grid, new: &Grid) -> Option<Self> {
        let changed = |y: &usize| old.row(*y) != new.row(*y);
        let rows = (0..new.height).find(changed)?..(0..new.height).rfind(changed)? + 1;
        if rows.clone().filter(changed).count() < 3 {
            return None;
        }
        let strips = |grid: &Grid| -> Vec<Vec<Strip>> {
            rows.clone().map(|y| grid.row(y).chunks(STRIP).map(Strip::of).collect()).collect()
        };
        let (old, new) = (strips(old), strips(new));
        let staying: Vec<i32> = old.iter().zip(&new).map(|(old, new)| cost(old, new)).collect();
        let mut best = (WORTHWHILE, None);
        for distance in 1..rows.len() {
            for by in [distance as isize, -(distance as isize)] {
                // Finds the run of neighbouring rows for which this scroll saves most.
                let (mut first, mut gain) = (0, 0);
                for upper in 0..rows.len() - distance {
                    let (to, from) =
                        if by > 0 { (upper, upper + distance) } else { (upper + distance, upper) };
                    if gain <= 0 {
                        (first, gain) = (upper, 0);
                    }
                    gain += staying[to] - cost(&old[from], &new[to]);
                    if gain > best.0 {
                        best = (
                            gain,
                            Some(Self { rows: rows.start + first..rows.start + upper + distance + 1, by }),
                        );
                    }
                }
            }
        }
        best.1
    }
}

struct Strip {
    hash: u64,
    /// Roughly what it costs to paint, in cells.
    weight: i32,
}

impl Strip {
    fn of(cells: &[Cell]) -> Self {
        let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let hash = cells.iter().fold(0, |hash, Cell { glyph, style }| {
            let hash = mix(hash, u64::from(*glyph) << 16 | u64::from(style.modifiers.bits()));
            mix(hash, u64::from(style.fg.0) << 32 | u64::from(style.bg.0))
        });
        Self { hash, weight: 1 + cells.iter().filter(|cell| !cell.is_blank()).count() as i32 }
    }
}

fn cost(old: &[Strip], new: &[Strip]) -> i32 {
    old.iter().zip(new).map(|(old, new)| if old.hash == new.hash { 0 } else { new.weight }).sum()
}
