//! Scrolling text that is laid out once for each width and theme.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{draw, list};
use crate::console::keys::Action;
use crate::console::theme::Theme;
use crate::console::view::Input;

#[derive(Debug, Default)]
pub struct Pager {
    lines: Vec<Line<'static>>,
    /// The width and theme of `lines`.
    laid_out: Option<(usize, usize)>,
    top: usize,
    /// Where it was last drawn.
    area: Rect,
}

impl Pager {
    /// The text has changed; the position stays.
    pub fn invalidate(&mut self) {
        self.laid_out = None;
    }

    pub fn overflows(&self) -> bool {
        self.lines.len() > self.area.height.into()
    }

    pub fn is_at_end(&self) -> bool {
        self.top.saturating_add(self.area.height.into()) >= self.lines.len()
    }

    /// Handles a `Move` action; false for any other.
    pub fn act(&mut self, action: Action) -> bool {
        list::distance(action, self.area.height).map(|rows| self.scroll(rows)).is_some()
    }

    /// Handles the wheel.
    pub fn input(&mut self, input: &Input) {
        if let Some((_, rows)) = input.wheel().filter(|(at, _)| self.area.contains(*at)) {
            self.scroll(rows);
        }
    }

    /// Draws the text that `lay_out` makes for a width. The last two columns are the scroll bar's.
    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
        lay_out: impl FnOnce(usize) -> Vec<Line<'static>>,
    ) {
        let (body, edge) = draw::split_left(area, area.width.saturating_sub(2));
        let key = (usize::from(body.width), theme.id);
        if self.laid_out.replace(key) != Some(key) {
            self.lines = lay_out(key.0);
        }
        self.area = area;
        self.scroll(0);
        draw::lines(buffer, body, &self.lines[self.top..]);
        let (height, length) = (usize::from(area.height), self.lines.len());
        if length > height {
            let size = (height * height / length).max(1);
            let first = (self.top * height.saturating_sub(size)).div_ceil(length - height);
            for index in first..first + size {
                draw::put(buffer, draw::split_left(draw::row(edge, index), 1).1, "┃", theme.border);
            }
        }
    }

    fn scroll(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows);
        if self.laid_out.is_some() {
            self.top = self.top.min(self.lines.len().saturating_sub(self.area.height.into()));
        }
    }
}
