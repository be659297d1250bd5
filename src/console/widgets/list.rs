//! The cursor and scroll position of a list with one row an item.

use ratatui::layout::{Position, Rect};

use super::draw;
use crate::console::keys::Action;
use crate::console::view::Input;

#[derive(Clone, Debug, Default)]
pub struct List {
    pub selected: usize,
    /// How many rows above the selection stay in view, such as its heading.
    pub keep_above: usize,
    top: usize,
    /// Where it was last drawn.
    area: Rect,
}

/// How far a `Move` action goes in a view of `height` rows; down is positive.
pub fn distance(action: Action, height: u16) -> Option<isize> {
    let page = isize::try_from(height).unwrap_or(isize::MAX).max(2);
    Some(match action {
        Action::Down => 1,
        Action::Up => -1,
        Action::HalfPageDown => page / 2,
        Action::HalfPageUp => -page / 2,
        Action::PageDown => page - 1,
        Action::PageUp => 1 - page,
        Action::Top => isize::MIN,
        Action::Bottom => isize::MAX,
        _ => return None,
    })
}

impl List {
    /// Handles a `Move` action; false for any other.
    pub fn act(&mut self, action: Action, length: usize) -> bool {
        distance(action, self.area.height).map(|rows| self.step(rows, length)).is_some()
    }

    /// Handles the wheel and clicks. True for a click on the item that was already selected.
    pub fn input(&mut self, input: &Input, length: usize) -> bool {
        if let Some((_, rows)) = input.wheel().filter(|(at, _)| self.contains(*at)) {
            self.step(rows.signum(), length);
        }
        let clicked = input
            .click()
            .filter(|at| self.contains(*at))
            .map(|at| self.top + usize::from(at.y - self.area.y));
        clicked
            .filter(|index| *index < length)
            .is_some_and(|index| std::mem::replace(&mut self.selected, index) == index)
    }

    pub fn contains(&self, position: Position) -> bool {
        self.area.contains(position)
    }

    /// Selects the item's new index after the list changed, keeping it on the same row of the screen.
    pub fn follow(&mut self, index: usize) {
        self.top = index.saturating_sub(self.selected.saturating_sub(self.top));
        self.selected = index;
    }

    /// Scrolls the selection into view, and gives each visible item's index and row.
    pub fn rows(&mut self, area: Rect, length: usize) -> impl Iterator<Item = (usize, Rect)> + use<> {
        let height = usize::from(area.height);
        self.area = area;
        self.step(0, length);
        self.top = self.top.min(self.selected.saturating_sub(self.keep_above));
        self.top = self.top.max((self.selected + 1).saturating_sub(height));
        self.top = self.top.min(length.saturating_sub(height));
        (self.top..length).take(height).enumerate().map(move |(row, index)| (index, draw::row(area, row)))
    }

    fn step(&mut self, rows: isize, length: usize) {
        self.selected = self.selected.saturating_add_signed(rows).min(length.saturating_sub(1));
    }
}
