//! The keys that apply on this screen, from the action table.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::keys::{Action, Chord, Context, Entry, Lookup, TABLE};
use super::view::{Cx, Hint, Input};
use super::widgets::{Pager, dialog, draw, wrap};
use crate::text;

/// From this width up there are two columns.
const WIDE: usize = 130;
const KEY_COLUMN: usize = 16;

pub struct Help {
    contexts: Vec<Context>,
    pager: Pager,
}

impl Help {
    pub fn new(mut contexts: Vec<Context>) -> Self {
        contexts.push(Context::Text);
        Self { contexts, pager: Pager::default() }
    }

    /// Scrolls. False for any other action, which closes the help.
    pub fn act(&mut self, action: Action) -> bool {
        self.pager.act(action)
    }

    pub fn input(&mut self, input: &Input) {
        self.pager.input(input);
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let width = dialog::inner_width(area, if usize::from(area.width) >= WIDE + 6 { 154 } else { 94 });
        let lines = self.lines(width.saturating_sub(2), cx);
        let keys = [Hint(Action::Down, "more"), Hint(Action::Cancel, "close")];
        let fits = lines.len() + 2 <= area.height.into();
        let inside = dialog::open(buffer, area, "Keys", (width, lines.len()), &keys[usize::from(fits)..], cx);
        self.pager.draw(inside, buffer, &cx.theme, |_| lines);
    }

    fn lines(&self, width: usize, cx: &Cx) -> Vec<Line<'static>> {
        let column = if width + 2 >= WIDE { width / 2 - 2 } else { width };
        let sections: Vec<_> =
            self.contexts.iter().map(|context| self.section(*context, column, cx)).collect();
        let mut lines = sections.join(&Line::default());
        if column == width {
            return lines;
        }
        let breaks = (0..lines.len()).filter(|index| lines[*index].spans.is_empty());
        let middle = breaks.min_by_key(|index| index.abs_diff(lines.len() / 2)).unwrap_or(lines.len());
        let right: Vec<_> = lines.drain(middle..).skip(1).collect();
        lines.resize(lines.len().max(right.len()), Line::default());
        for (line, beside) in lines.iter_mut().zip(right) {
            line.spans.push(" ".repeat((column + 4).saturating_sub(draw::width(&line.spans))).into());
            line.spans.extend(beside.spans);
        }
        lines
    }

    fn section(&self, context: Context, width: usize, cx: &Cx) -> Vec<Line<'static>> {
        let active = if context == Context::Text { &[Context::Text] } else { &self.contexts[..] };
        let rows = |entry: &Entry| {
            // Another group may have taken a key on this screen.
            let works = |chord: &&Chord| cx.keys.lookup(active, &chord.0) == Lookup::Bound(entry.action);
            let mut keys = String::new();
            for chord in cx.keys.chords(entry.action).filter(works).map(Chord::to_string) {
                if keys.is_empty() || text::width(&keys) + text::width(&chord) < KEY_COLUMN {
                    keys += &(chord + " ");
                }
            }
            if keys.is_empty() {
                return Vec::new();
            }
            let keys = Span::styled(format!("{keys:KEY_COLUMN$} "), cx.theme.key);
            wrap::labelled(keys, entry.help, cx.theme.text, width)
        };
        let title = Span::styled(context.title(), cx.theme.strong).into();
        std::iter::once(title)
            .chain(TABLE.iter().filter(|entry| entry.context == context).flat_map(rows))
            .collect()
    }
}
