//! The rows above drifted lines that show what their rationale was written for.

use ratatui::text::{Line, Span};

use super::Text;
use super::file::FileLayout;
use crate::console::review::code::words::{self, Emphasis};
use crate::console::review::code::wrap;
use crate::coverage::ExplainedText;
use crate::model::Side;
use crate::text;

/// A line that wraps further is cut off.
const MOST_ROWS: usize = 6;
/// How many of the present lines are compared with it.
const MOST_COMPARED: usize = 64;

impl Text {
    /// The words that differ between what was explained and what took its place.
    pub fn emphasis_since(&self, explained: &ExplainedText) -> Emphasis {
        let then = Vec::from_iter(explained.lines.iter().map(|line| wrap::content(line, self.crlf)));
        let now = explained.now.clone().take(MOST_COMPARED).map(|line| self.line(Side::New, line));
        words::emphasis(&then, &Vec::from_iter(now))
    }
}

impl FileLayout<'_> {
    /// Adds the present span's texts that new line `line` replaced, or with `None` those that nothing did.
    pub fn explained_text(&mut self, line: Option<usize>) {
        let (all, Some(span)) = (&self.file.review.coverage.explained_texts, self.builder.span) else {
            return;
        };
        let own =
            all[all.partition_point(|each| each.span < span)..].iter().take_while(|each| each.span == span);
        for explained in own.filter(|each| each.now.clone().next() == line) {
            let rows = self.rows_of(explained);
            self.builder.remark(rows);
        }
    }

    fn rows_of(&self, explained: &ExplainedText) -> Vec<Line<'static>> {
        let (theme, shape, columns) =
            (&self.inputs.cx.theme, self.builder.shape, self.builder.layout.columns);
        let margin = if shape.aside == 0 { " " } else { "" };
        let numbers =
            columns.pane.saturating_sub(columns.code + 3) + if shape.split { columns.pane + 1 } else { 0 };
        let gutter = |label: &str, indent: usize| {
            Span::styled(format!("{margin}{label:>numbers$}   {:indent$}", ""), theme.drifted)
        };
        let (mut rows, mut is_cut) = (Vec::new(), explained.lines_left_out > 0);
        for (line, marks) in explained.lines.iter().zip(self.text.emphasis_since(explained).old) {
            let line = wrap::content(line, self.text.crlf);
            let parts = wrap::wrap(line, columns.code);
            is_cut |= parts.len() > MOST_ROWS;
            for wrap::Part { bytes, indent } in parts.into_iter().take(MOST_ROWS) {
                let mut spans = vec![gutter(if bytes.start == 0 { "was" } else { "" }, indent)];
                text::glyphs(&line[bytes.clone()], |glyph| {
                    let is_marked =
                        marks.bytes.iter().any(|marked| marked.contains(&(bytes.start + glyph.at)));
                    let style =
                        if is_marked { theme.drifted.patch(theme.removed_word) } else { theme.drifted };
                    let style = if glyph.stand_in { style.patch(theme.stand_in) } else { style };
                    match spans.last_mut().filter(|last| last.style == style) {
                        Some(last) => last.content.to_mut().push_str(&glyph.text),
                        None => spans.push(Span::styled(glyph.text.into_owned(), style)),
                    }
                });
                rows.push(spans.into());
            }
        }
        let more = match explained.lines_left_out {
            0 => "… and more".into(),
            lines => format!("… {}", text::count(lines, "more line")),
        };
        rows.extend(is_cut.then(|| vec![gutter("", 0), Span::styled(more, theme.dim)].into()));
        rows
    }
}
