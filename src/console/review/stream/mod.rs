//! All the files as one scrolling stream. Only the sections near the screen are laid out, and a
//! place is a section and a row in it, so nothing here grows with the size of the review.

mod bookmark;
mod code_row;
mod colours;
mod draw;
mod header;
mod pins;
mod restore;
mod shown_lines;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use ratatui::layout::{Position, Rect};

pub use bookmark::Bookmark;

use super::layout::{Inputs, Layout, Section, Shape, lay_out};
use super::search::Pattern;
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

/// What every row of one frame shares.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub inputs: Inputs<'a>,
    pub pattern: Option<&'a Pattern>,
    pub focused: bool,
}

#[derive(Default)]
pub struct Stream {
    pub shown_lines: shown_lines::ShownLines,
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
    pub fn layout(&mut self, section: Section, inputs: Inputs<'_>) -> Rc<Layout> {
        let shape = self.shape;
        Rc::clone(self.layouts.entry(section).or_insert_with(|| Rc::new(lay_out(section, shape, inputs))))
    }

    /// The cursor, and the layout that its row is in.
    pub fn here(&mut self, inputs: Inputs<'_>) -> (Place, Rc<Layout>) {
        self.place_cursor(inputs);
        (self.cursor, self.layout(self.cursor.section, inputs))
    }

    /// The cursor's layout and row, as they were last drawn.
    pub fn row(&self) -> Option<(&Layout, usize)> {
        let layout = self.layouts.get(&self.cursor.section)?;
        (self.cursor.row < layout.rows.len()).then_some((layout, self.cursor.row))
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn section(&self) -> Section {
        self.cursor.section
    }

    /// Whether a file that was still being compared is on or near the screen.
    pub fn awaits_files(&self) -> bool {
        self.layouts.iter().any(|(section, layout)| section.file().is_some() && layout.text.is_none())
    }

    /// The cursor's file, and then those on or near the screen that show their lines or their outline.
    pub fn files_looked_at(&self) -> impl Iterator<Item = usize> {
        let is_open = |layout: &Layout| !layout.rows.is_empty() && !layout.folded || layout.shows_outline();
        let open =
            self.layouts.iter().filter(|(section, layout)| is_open(layout) && **section != self.section());
        let mut others = Vec::from_iter(open.filter_map(|(section, _)| section.file()));
        others.sort_unstable();
        self.section().file().into_iter().chain(others)
    }

    /// Lays out the files of these versions again, once their outlines have arrived.
    pub fn refresh(&mut self, versions: &[u64], inputs: Inputs<'_>) {
        let has_arrived =
            |layout: &Layout| layout.text.as_ref().is_some_and(|it| versions.contains(&it.file.version));
        // Only these gain rows.
        if self.layouts.values().any(|layout| layout.shows_outline() && has_arrived(layout)) {
            return self.invalidate();
        }
        for (section, layout) in &mut self.layouts {
            let file = layout.text.as_ref().map(|text| &text.file);
            if file.is_some_and(|file| {
                versions.contains(&file.version) && !file.review.coverage.cards.is_empty()
            }) {
                *layout = Rc::new(lay_out(*section, self.shape, inputs));
            }
        }
    }

    /// Follows a `Move` action; false for any other.
    pub fn act(&mut self, action: Action, inputs: Inputs<'_>) -> bool {
        self.place_cursor(inputs);
        let page = self.height().saturating_sub(PINNED_ROWS).max(2) as isize;
        match action {
            Action::Down => self.step_cursor(1, inputs),
            Action::Up => self.step_cursor(-1, inputs),
            Action::HalfPageDown => self.page(page / 2, inputs),
            Action::HalfPageUp => self.page(-page / 2, inputs),
            Action::PageDown => self.page(page, inputs),
            Action::PageUp => self.page(-page, inputs),
            Action::Top => {
                self.top = self.end(false, inputs);
                let preface = self.layout(Section::Preface, inputs);
                let only_blank_follows = preface.brief_rows > 0 && preface.notes.len() == 1;
                let first = self.step(
                    self.top,
                    (preface.brief_rows + usize::from(only_blank_follows)) as isize,
                    inputs,
                );
                self.put_cursor(first, inputs);
            }
            Action::Bottom => {
                let end = self.end(true, inputs);
                self.put_cursor(end, inputs);
            }
            _ => return false,
        }
        true
    }

    /// Scrolls the text, and takes the cursor along only if it would leave the screen.
    pub fn scroll(&mut self, rows: isize, inputs: Inputs<'_>) {
        self.place_cursor(inputs);
        self.top = self.step(self.top, rows, inputs);
        self.fill_screen(inputs);
        let at_top = self.end(false, inputs) == self.top;
        let first = self.step(self.top, if at_top { 0 } else { self.margin() as isize }, inputs);
        let last = self.step(self.top, self.height().saturating_sub(self.margin() + 1) as isize, inputs);
        self.put_cursor(self.cursor.max(first).min(last), inputs);
    }

    pub fn put_cursor(&mut self, place: Place, inputs: Inputs<'_>) {
        (self.cursor, self.moved, self.pending) = (place, true, None);
        self.anchor.take_if(|anchor| anchor.section != place.section);
        self.keep_cursor_in_view(inputs);
    }

    /// Goes to a place and shows what follows it, with the start of a file at the very top.
    pub fn jump(&mut self, place: Place, inputs: Inputs<'_>) {
        let in_upper_part = self.screen_row(place, inputs).is_some_and(|row| row < self.height() * 3 / 5);
        if place.row == 0 || !in_upper_part {
            let lead = place.row.min(self.height() / 3);
            self.top = Place { row: place.row - lead, ..place };
            // The first file of a reason comes with its heading.
            let heading = place.section.file().filter(|_| self.top.row == 0).map(Section::Heading);
            if let Some(section) = heading.filter(|&heading| self.length(heading, inputs) > 0) {
                self.top = Place { section, row: 0 };
            }
        }
        self.put_cursor(place, inputs);
    }

    pub fn start_selection(&mut self, inputs: Inputs<'_>) {
        self.place_cursor(inputs);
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

    pub fn place_at(&mut self, position: Position, inputs: Inputs<'_>) -> Option<Place> {
        self.place_cursor(inputs);
        self.area.contains(position).then(|| self.step(self.top, (position.y - self.area.y) as isize, inputs))
    }

    fn height(&self) -> usize {
        self.area.height.into()
    }

    fn margin(&self) -> usize {
        MARGIN.min(self.height().saturating_sub(1) / 2)
    }

    fn step_cursor(&mut self, rows: isize, inputs: Inputs<'_>) {
        let place = self.step(self.cursor, rows, inputs);
        self.put_cursor(place, inputs);
    }

    fn page(&mut self, rows: isize, inputs: Inputs<'_>) {
        self.top = self.step(self.top, rows, inputs);
        let cursor = self.step(self.cursor, rows, inputs);
        // Move the cursor below the pinned rows, instead of scrolling less than a page.
        let clear_of_pins = self.step(self.top, self.margin().min(self.top.row * MARGIN) as isize, inputs);
        self.put_cursor(cursor.max(clear_of_pins), inputs);
    }

    fn keep_cursor_in_view(&mut self, inputs: Inputs<'_>) {
        let above = self.cursor.row + usize::from(self.pins_reason(self.cursor.section, inputs));
        let highest = self.step(self.cursor, -(above.min(self.margin()) as isize), inputs);
        let lowest =
            self.step(self.cursor, -(self.height().saturating_sub(self.margin() + 1) as isize), inputs);
        self.top = self.top.max(lowest).min(highest);
        self.fill_screen(inputs);
    }

    /// Scrolls back if the stream ends above the bottom of the screen.
    fn fill_screen(&mut self, inputs: Inputs<'_>) {
        let rows = self.height().saturating_sub(1) as isize;
        let bottom = self.step(self.top, rows, inputs);
        self.top = self.step(bottom, -rows, inputs);
    }

    /// The first row of the stream, or the last.
    fn end(&mut self, last: bool, inputs: Inputs<'_>) -> Place {
        let section = if last { Section::Appendix } else { Section::Preface };
        let section = match self.length(section, inputs) {
            0 => self.next_section(section, !last, inputs).unwrap_or(section),
            _ => section,
        };
        Place { section, row: if last { self.length(section, inputs).saturating_sub(1) } else { 0 } }
    }

    /// The place `rows` further on, or the end of the stream.
    fn step(&mut self, mut place: Place, rows: isize, inputs: Inputs<'_>) -> Place {
        let (forward, mut left) = (rows > 0, rows.unsigned_abs());
        loop {
            let last = self.length(place.section, inputs).saturating_sub(1);
            place.row = place.row.min(last);
            let taken = left.min(if forward { last - place.row } else { place.row });
            place.row = if forward { place.row + taken } else { place.row - taken };
            left -= taken;
            let next = if left == 0 { None } else { self.next_section(place.section, forward, inputs) };
            let Some(section) = next else { return place };
            (place, left) = (Place { section, row: if forward { 0 } else { usize::MAX } }, left - 1);
        }
    }

    fn screen_row(&mut self, place: Place, inputs: Inputs<'_>) -> Option<usize> {
        self.places(self.top, self.height(), inputs).iter().position(|(shown, _)| *shown == place)
    }

    /// Up to `count` rows from `first` on.
    fn places(&mut self, first: Place, count: usize, inputs: Inputs<'_>) -> Vec<(Place, Rc<Layout>)> {
        let (mut places, mut next) = (Vec::new(), Some(first));
        while let Some(Place { section, row }) = next.filter(|_| places.len() < count) {
            let layout = self.layout(section, inputs);
            let rows = (row..layout.rows.len()).take(count - places.len());
            places.extend(rows.map(|row| (Place { section, row }, Rc::clone(&layout))));
            next = section
                .neighbour(true, inputs.content.shown().files.len())
                .map(|section| Place { section, row: 0 });
        }
        places
    }

    fn length(&mut self, section: Section, inputs: Inputs<'_>) -> usize {
        self.layout(section, inputs).rows.len()
    }

    /// The nearest section that has rows.
    fn next_section(&mut self, from: Section, forward: bool, inputs: Inputs<'_>) -> Option<Section> {
        let files = inputs.content.shown().files.len();
        from.onwards(forward, files).skip(1).find(|&section| self.length(section, inputs) > 0)
    }
}
