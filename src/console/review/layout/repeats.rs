//! The lines that stand for the repeats of an edit.

use ratatui::text::{Line, Span};

use super::elsewhere::folded_edit;
use super::file::FileLayout;
use super::{About, boxes};
use crate::assess::RepeatedHunk;
use crate::text;

/// How many rows a list of places may take.
const LIST_ROWS: usize = 3;

impl FileLayout<'_> {
    /// After the hunk that starts at `span`: where else its edit is made, if it is the first.
    pub fn list_repeats(&mut self, span: usize) {
        let Some(repeats) = self.inputs.folds.repeats.found(self.inputs.content) else { return };
        let Some((edit, true)) = repeats.edit_at(self.index, span) else { return };
        let is_folded =
            |hunk: &&RepeatedHunk| folded_edit(hunk.file, hunk.spans.start, self.inputs).is_some();
        let folded = Vec::from_iter(repeats.edits[edit].iter().filter(is_folded));
        if !folded.is_empty() {
            let words = format!("the same edit in {}: ", text::count(folded.len(), "more place"));
            let places = folded.iter().map(|hunk| self.place(hunk.file, hunk.spans.start));
            let lines = self.fold_lines(&words, places, folded.len());
            self.builder.inline(About::Repeats(edit), None, lines);
        }
    }

    /// One line for neighbouring repeats of an edit, which start at `spans`.
    pub fn fold_repeats(&mut self, edit: usize, spans: &[usize]) {
        let Some(repeats) = self.inputs.folds.repeats.found(self.inputs.content) else { return };
        let first = &repeats.edits[edit][0];
        let words = format!("the same edit as {}, at ", self.place(first.file, first.spans.start));
        let lines =
            self.fold_lines(&words, spans.iter().map(|&span| self.place(self.index, span)), spans.len());
        self.builder.inline(About::FoldedRepeats, None, lines);
    }

    fn place(&self, index: usize, span: usize) -> String {
        let Some(file) = self.inputs.content.shown().file(index) else { return String::new() };
        let line = file.review.coverage.spans[span].lines.new.start + 1;
        if index == self.index {
            return format!("line {line}");
        }
        // Two fit in a row.
        let path = text::safe(file.review.path.as_bytes());
        format!("{}:{line}", text::cut_start(&path, (self.builder.note_width() / 2).saturating_sub(8)))
    }

    fn fold_lines(
        &self,
        words: &str,
        places: impl Iterator<Item = String>,
        count: usize,
    ) -> Vec<Line<'static>> {
        let theme = &self.inputs.cx.theme;
        let lead = [Span::styled(" ≡ ", theme.accent), Span::styled(words.to_owned(), theme.accent)];
        boxes::list(lead, (places, count), (self.builder.note_width(), LIST_ROWS), theme)
    }
}
