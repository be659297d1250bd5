//! All the files as one scrolling stream. Only the sections near the screen are laid out, and a
//! place is a section and a row in it, so nothing here grows with the size of the review.

mod bookmark;
mod code_row;
mod colours;
mod draw;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use ratatui::layout::{Position, Rect};

pub use bookmark::Bookmark;

use super::layout::{Layout, Scene, Section, Shape};
use crate::console::keys::Action;

/// The rows that the pinned file name and card title may cover.
const PINNED_ROWS: usize = 2;
/// The rows kept in view beyond the cursor.
const MARGIN: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub section: Section,
    pub row: usize,
}

#[derive(Default)]
pub struct Stream {
    cursor: Place,
    top: Place,
    /// The other end of a selection.
    anchor: Option<Place>,
    /// The reader has left the top.
    moved: bool,
    /// Where the cursor goes once that file is compared and laid out.
    pending: Option<Bookmark>,
    /// The same for the other end of a selection.
    pending_anchor: Option<Bookmark>,
    layouts: HashMap<Section, Rc<Layout>>,
    emphasis: colours::EmphasisCache,
    shape: Shape,
    area: Rect,
}

impl Stream {
    pub fn layout(&mut self, section: Section, scene: Scene<'_>) -> Rc<Layout> {
        let shape = self.shape;
        Rc::clone(self.layouts.entry(section).or_insert_with(|| Rc::new(Layout::of(section, shape, scene))))
    }

    /// The cursor, and the layout that its row is in.
    pub fn here(&mut self, scene: Scene<'_>) -> (Place, Rc<Layout>) {
        self.settle(scene);
        (self.cursor, self.layout(self.cursor.section, scene))
    }

    /// The cursor's layout and row, as they were last drawn.
    pub fn row(&self) -> Option<(&Layout, usize)> {
        let layout = self.layouts.get(&self.cursor.section)?;
        (self.cursor.row < layout.rows.len()).then_some((layout, self.cursor.row))
    }

    pub fn section(&self) -> Section {
        self.cursor.section
    }

    /// Whether a file that was still being compared is on or near the screen.
    pub fn awaits_files(&self) -> bool {
        self.layouts.values().any(|layout| layout.path.is_some() && layout.text.is_none())
    }

    /// Follows a `Move` action; false for any other.
    pub fn act(&mut self, action: Action, scene: Scene<'_>) -> bool {
        self.settle(scene);
        let page = self.height().saturating_sub(PINNED_ROWS).max(2) as isize;
        match action {
            Action::Down => self.step_cursor(1, scene),
            Action::Up => self.step_cursor(-1, scene),
            Action::HalfPageDown => self.page(page / 2, scene),
            Action::HalfPageUp => self.page(-page / 2, scene),
            Action::PageDown => self.page(page, scene),
            Action::PageUp => self.page(-page, scene),
            Action::Top | Action::Bottom => {
                let end = self.end(action == Action::Bottom, scene);
                self.put_cursor(end, scene);
            }
            _ => return false,
        }
        true
    }

    /// Scrolls the text, and takes the cursor along only if it would leave the screen.
    pub fn scroll(&mut self, rows: isize, scene: Scene<'_>) {
        self.settle(scene);
        self.top = self.step(self.top, rows, scene);
        self.fill_screen(scene);
        let at_top = self.end(false, scene) == self.top;
        let first = self.step(self.top, if at_top { 0 } else { self.margin() as isize }, scene);
        let last = self.step(self.top, self.height().saturating_sub(self.margin() + 1) as isize, scene);
        self.put_cursor(self.cursor.max(first).min(last), scene);
    }

    pub fn put_cursor(&mut self, place: Place, scene: Scene<'_>) {
        (self.cursor, self.moved, self.pending) = (place, true, None);
        self.anchor.take_if(|anchor| anchor.section != place.section);
        self.keep_cursor_in_view(scene);
    }

    /// Goes to a place and shows what follows it, with the start of a file at the very top.
    pub fn jump(&mut self, place: Place, scene: Scene<'_>) {
        let in_upper_part = self.screen_row(place, scene).is_some_and(|row| row < self.height() * 3 / 5);
        if place.row == 0 || !in_upper_part {
            let lead = place.row.min(self.height() / 3);
            self.top = Place { row: place.row - lead, ..place };
        }
        self.put_cursor(place, scene);
    }

    pub fn start_selection(&mut self, scene: Scene<'_>) {
        self.settle(scene);
        self.moved = true;
        self.anchor.get_or_insert(self.cursor);
    }

    /// False if there was none.
    pub fn clear_selection(&mut self) -> bool {
        self.anchor.take().is_some() | self.pending_anchor.take().is_some()
    }

    /// Rows of the cursor's section.
    pub fn selection(&self) -> Option<RangeInclusive<usize>> {
        self.anchor.map(|anchor| anchor.row.min(self.cursor.row)..=anchor.row.max(self.cursor.row))
    }

    pub fn place_at(&mut self, position: Position, scene: Scene<'_>) -> Option<Place> {
        self.settle(scene);
        self.area.contains(position).then(|| self.step(self.top, (position.y - self.area.y) as isize, scene))
    }

    fn height(&self) -> usize {
        self.area.height.into()
    }

    fn margin(&self) -> usize {
        MARGIN.min(self.height().saturating_sub(1) / 2)
    }

    fn step_cursor(&mut self, rows: isize, scene: Scene<'_>) {
        let place = self.step(self.cursor, rows, scene);
        self.put_cursor(place, scene);
    }

    fn page(&mut self, rows: isize, scene: Scene<'_>) {
        self.top = self.step(self.top, rows, scene);
        let cursor = self.step(self.cursor, rows, scene);
        // The cursor makes way for the pinned rows; the page is not shortened for it.
        let clear_of_pins = self.step(self.top, self.margin().min(self.top.row * MARGIN) as isize, scene);
        self.put_cursor(cursor.max(clear_of_pins), scene);
    }

    fn keep_cursor_in_view(&mut self, scene: Scene<'_>) {
        let highest = Place { row: self.cursor.row.saturating_sub(self.margin()), ..self.cursor };
        let lowest =
            self.step(self.cursor, -(self.height().saturating_sub(self.margin() + 1) as isize), scene);
        self.top = self.top.max(lowest).min(highest);
        self.fill_screen(scene);
    }

    /// Scrolls back if the stream ends above the bottom of the screen.
    fn fill_screen(&mut self, scene: Scene<'_>) {
        let rows = self.height().saturating_sub(1) as isize;
        let bottom = self.step(self.top, rows, scene);
        self.top = self.step(bottom, -rows, scene);
    }

    /// The first row of the stream, or the last.
    fn end(&mut self, last: bool, scene: Scene<'_>) -> Place {
        let section = if last { Section::Appendix } else { Section::Preface };
        let section = match self.length(section, scene) {
            0 => self.next_section(section, !last, scene).unwrap_or(section),
            _ => section,
        };
        Place { section, row: if last { self.length(section, scene).saturating_sub(1) } else { 0 } }
    }

    /// The place `rows` further on, or the end of the stream.
    fn step(&mut self, mut place: Place, rows: isize, scene: Scene<'_>) -> Place {
        let (forward, mut left) = (rows > 0, rows.unsigned_abs());
        loop {
            let last = self.length(place.section, scene).saturating_sub(1);
            place.row = place.row.min(last);
            let taken = left.min(if forward { last - place.row } else { place.row });
            place.row = if forward { place.row + taken } else { place.row - taken };
            left -= taken;
            let next = if left == 0 { None } else { self.next_section(place.section, forward, scene) };
            let Some(section) = next else { return place };
            (place, left) = (Place { section, row: if forward { 0 } else { usize::MAX } }, left - 1);
        }
    }

    fn screen_row(&mut self, place: Place, scene: Scene<'_>) -> Option<usize> {
        self.places(self.top, self.height(), scene).iter().position(|(shown, _)| *shown == place)
    }

    /// Up to `count` rows from `first` on.
    fn places(&mut self, first: Place, count: usize, scene: Scene<'_>) -> Vec<(Place, Rc<Layout>)> {
        let (mut places, mut next) = (Vec::new(), Some(first));
        while let Some(Place { section, row }) = next.filter(|_| places.len() < count) {
            let layout = self.layout(section, scene);
            let rows = (row..layout.rows.len()).take(count - places.len());
            places.extend(rows.map(|row| (Place { section, row }, Rc::clone(&layout))));
            next = section
                .neighbour(true, scene.dossier.shown().files.len())
                .map(|section| Place { section, row: 0 });
        }
        places
    }

    fn length(&mut self, section: Section, scene: Scene<'_>) -> usize {
        self.layout(section, scene).rows.len()
    }

    /// The nearest section that has rows.
    fn next_section(&mut self, from: Section, forward: bool, scene: Scene<'_>) -> Option<Section> {
        let files = scene.dossier.shown().files.len();
        let sections = std::iter::successors(from.neighbour(forward, files), |section| {
            section.neighbour(forward, files)
        });
        sections.into_iter().find(|&section| self.length(section, scene) > 0)
    }
}
