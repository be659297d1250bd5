//! A list beside, or above, the details of its selected item.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{draw, list::List, pager::Pager};
use crate::console::keys::Action;
use crate::console::theme::Theme;
use crate::console::view::Input;

#[derive(Debug, Default)]
pub struct Browser {
    pub list: List,
    pub details: Pager,
    in_details: bool,
    /// The item that `details` is about.
    shown: usize,
    details_area: Rect,
}

impl Browser {
    /// Up and Down act on the pane that has the focus. The page keys scroll the details, where the long text is.
    pub fn act(&mut self, action: Action, length: usize) -> bool {
        match action {
            Action::SwitchPane | Action::Open => self.in_details = !self.in_details,
            Action::Back if self.in_details => self.in_details = false,
            Action::Down | Action::Up | Action::Top | Action::Bottom if !self.in_details => {
                return self.list.act(action, length);
            }
            _ if self.in_details || self.details.overflows() => return self.details.act(action),
            _ => return self.list.act(action, length),
        }
        true
    }

    /// True for a click on the item that was already selected.
    pub fn input(&mut self, input: &Input, length: usize) -> bool {
        if let Some(at) = input.click() {
            self.in_details = self.details_area.contains(at);
        }
        self.details.input(input);
        self.list.input(input, length)
    }

    /// The items have changed, and the selected one is now at `index`, if that is known.
    pub fn changed(&mut self, index: Option<usize>) {
        if let Some(index) = index {
            self.list.follow(index);
            self.shown = index;
        }
        self.details.invalidate();
    }

    /// The list's pane and the details' pane: side by side if `list_width` leaves room.
    pub fn panes(area: Rect, length: usize, list_width: u16) -> (Rect, Rect) {
        if area.width >= list_width.saturating_add(58) {
            draw::split_left(area, list_width)
        } else {
            draw::split_top(area, draw::cells(length + 2).min(area.height / 2))
        }
    }

    /// `row` gives an item's left and right ends.
    pub fn draw_list(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        (title, length): (&str, usize),
        theme: &Theme,
        row: impl Fn(usize) -> (Vec<Span<'static>>, Vec<Span<'static>>),
    ) {
        let title = [Span::styled(title, theme.title), Span::styled(format!(" {length}"), theme.dim)];
        let border = if self.in_details { theme.border } else { theme.border_focused };
        let inside = draw::panel(buffer, area, &title, border);
        for (index, area) in self.list.rows(inside, length) {
            let (left, right) = row(index);
            let rest = draw::spans_right(buffer, draw::padded(area), &right);
            draw::spans(buffer, rest, &left);
            if index == self.list.selected {
                let style = if self.in_details { theme.selected_idle } else { theme.selected };
                draw::select(buffer, area, style, theme);
            }
        }
    }

    pub fn draw_details(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        title: &str,
        theme: &Theme,
        lay_out: impl FnOnce(usize) -> Vec<Line<'static>>,
    ) {
        if std::mem::replace(&mut self.shown, self.list.selected) != self.shown {
            self.details = Pager::default();
        }
        self.details_area = area;
        let border = if self.in_details { theme.border_focused } else { theme.border };
        let inside = draw::panel(buffer, area, &[Span::styled(title, theme.strong)], border);
        self.details.draw(draw::split_left(inside, 1).1, buffer, theme, lay_out);
    }
}
