//! The list of a range's commits, above the diff. Its first row stands for the whole range.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::theme::Theme;
use super::widgets::{List, draw};
use crate::git::CommitMessage;
use crate::text;

const MOST_ROWS: usize = 8;
const WIDEST_AUTHOR: usize = 20;

#[derive(Default)]
pub struct CommitsPane {
    pub is_open: bool,
    pub list: List,
}

impl CommitsPane {
    /// `None` for the whole range.
    pub fn selected<'a>(&self, commits: &'a [CommitMessage]) -> Option<&'a CommitMessage> {
        commits.get(self.list.selected.checked_sub(1)?)
    }

    /// Draws it at the top of `area` if it is open, and returns the rest.
    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        commits: &[CommitMessage],
        theme: &Theme,
    ) -> Rect {
        if !self.is_open {
            return area;
        }
        let height = draw::cells(MOST_ROWS.min(commits.len() + 1) + 2).min(area.height / 2);
        let (pane, rest) = draw::split_top(area, height);
        let inside = draw::panel(buffer, pane, &[Span::styled("Commits", theme.title)], theme.border_focused);
        for (index, row) in self.list.rows(inside, commits.len() + 1) {
            let within = draw::padded(row);
            match index.checked_sub(1).map(|index| &commits[index]) {
                None => {
                    _ = draw::put(
                        buffer,
                        within,
                        format!("All {}", text::count(commits.len(), "commit")),
                        theme.strong,
                    )
                }
                Some(commit) => {
                    let author = format!("  {}", text::cut(&text::safe(&commit.author), WIDEST_AUTHOR));
                    let (left, right) = draw::split_left(
                        within,
                        within.width.saturating_sub(draw::cells(text::width(&author))),
                    );
                    draw::put(buffer, right, author, theme.dim);
                    let left = draw::put(buffer, left, format!("{}  ", commit.short_id()), theme.accent);
                    let subject = text::safe(commit.subject_and_body().0);
                    draw::put(buffer, left, &*text::cut(&subject, left.width.into()), theme.text);
                }
            }
            if index == self.list.selected {
                draw::select(buffer, row, theme.selected, theme);
            }
        }
        rest
    }
}
