//! A file's lines: changed ones by span, unchanged ones around them, and the rest skipped.

use std::ops::Range;

use ratatui::text::Span;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Body;
use super::elsewhere::folded_edit;
use super::file::FileLayout;
use crate::assess::FileCategory;
use crate::console::review::code::wrap::wrap;
use crate::coverage::State;
use crate::diff::{CONTEXT, Run, is_heading};
use crate::model::Side;
use crate::text;

const SIDES: [Side; 2] = [Side::Old, Side::New];
/// With whitespace hidden, fewer lines than this read as unchanged ones; more are left out.
const FEWEST_HIDDEN_LINES: usize = 8;
/// Matching lines up without their whitespace is quadratic at worst, and a frame waits for it.
const MOST_LINES_MATCHED: usize = 2000;

impl FileLayout<'_> {
    pub fn hunks(&mut self) {
        let review = &self.file.review;
        let spans = &review.coverage.spans;
        let folded =
            |span| folded_edit(self.index, span, self.inputs).filter(|_| !self.builder.shape.unfolded);
        let hunks = review.spans_by_hunk().map(|hunk| (folded(hunk.start), hunk));
        let hunks = Vec::from_iter(hunks.enumerate());
        // Where the last span ended, and how many unchanged lines follow it.
        let (mut old, mut new, mut after) = (0, 0, 0);
        for together in hunks.chunk_by(|(_, (one, _)), (_, (next, _))| one.is_some() && one == next) {
            let (number, (folded, hunk)) = &together[0];
            let (_, (_, last)) = &together[together.len() - 1];
            for (index, span) in (hunk.start..).zip(&spans[hunk.start..last.end]) {
                let starts_hunk = index == hunk.start;
                let between =
                    Run { old: old..span.lines.old.start.max(old), new: new..span.lines.new.start.max(new) };
                let length = between.old.len().min(between.new.len());
                (old, new) = (span.lines.old.end.max(old), span.lines.new.end.max(new));
                if folded.is_some() {
                    self.unchanged(&between, 0..std::mem::take(&mut after), CONTEXT);
                    self.builder.hunk = None;
                    self.cards(Some(index));
                    self.caption(index);
                    continue;
                }
                let lead = if starts_hunk { length.saturating_sub(CONTEXT) } else { length };
                self.unchanged(&between, 0..lead, if starts_hunk { after } else { length });
                self.builder.hunk = Some(*number);
                self.cards(Some(index));
                self.unchanged(&between, lead..length, length);
                self.builder.span = Some(index);
                self.caption(index);
                self.explained_text(None);
                self.changed(&span.lines, span.state);
                (self.builder.span, after) = (None, CONTEXT);
            }
            match folded {
                Some(edit) => {
                    self.fold_repeats(*edit, &Vec::from_iter(together.iter().map(|(_, (_, it))| it.start)))
                }
                None => self.list_repeats(hunk.start),
            }
        }
        if after > 0 {
            let rest = Run { old: old..review.old.len(), new: new..review.new.len() };
            self.unchanged(&rest, 0..rest.old.len().min(rest.new.len()), CONTEXT);
        }
    }

    /// Lines `offsets` of an unchanged stretch. Those from offset `shown` on are skipped, unless revealed.
    fn unchanged(&mut self, stretch: &Run, offsets: Range<usize>, shown: usize) {
        let revealed = self.inputs.folds.revealed(self.file);
        let mut offset = offsets.start;
        while offset < offsets.end {
            let (old, new) = (stretch.old.start + offset, stretch.new.start + offset);
            if offset >= shown {
                self.builder.hunk = None;
            }
            if offset < shown || revealed.iter().any(|lines| lines.contains(&old)) {
                self.lines([Some(old), Some(new)], false);
                offset += 1;
                continue;
            }
            let ahead = revealed.iter().filter_map(|lines| lines.start.checked_sub(old));
            let next = ahead.filter(|&ahead| ahead > 0).min();
            let count = next.unwrap_or(usize::MAX).min(offsets.end - offset);
            let heading = self.heading_in(old..old + count);
            self.builder.push(Body::Skip(Run { old: old..old + count, new: new..new + count }, heading));
            self.comments_up_to(Side::Old, old + count, false);
            self.comments_up_to(Side::New, new + count, false);
            offset += count;
        }
    }

    /// In code, the definition that the lines after `skipped` are inside of.
    fn heading_in(&self, skipped: Range<usize>) -> Option<usize> {
        let mut after = (skipped.end..skipped.end + CONTEXT).map(|line| self.text.raw(Side::Old, line));
        let first = after.find(|line| !line.trim_ascii().is_empty())?;
        let is_inside = first.first().is_some_and(u8::is_ascii_whitespace)
            && self.file.review.category != FileCategory::Docs;
        skipped.rev().take_while(|_| is_inside).find(|&line| is_heading(self.text.raw(Side::Old, line)))
    }

    fn changed(&mut self, span: &Run, state: State) {
        if !self.builder.shape.hide_whitespace {
            return self.replaced_with_outputs_folded(span);
        }
        let pieces = if state == State::Formatting {
            vec![(true, span.clone())]
        } else {
            self.apart_from_whitespace(span)
        };
        for (is_same, lines) in pieces {
            let count = lines.old.len().max(lines.new.len());
            if !is_same {
                self.replaced_with_outputs_folded(&lines);
            } else if lines.old.len() == lines.new.len() && count < FEWEST_HIDDEN_LINES {
                lines.old.zip(lines.new).for_each(|(old, new)| self.lines([Some(old), Some(new)], false));
            } else {
                let words = format!(" ··· only whitespace changed in {}", text::count(count, "line"));
                self.builder.remark(vec![Span::styled(words, self.inputs.cx.theme.fold).into()]);
                self.comments_up_to(Side::Old, lines.old.end, false);
                self.comments_up_to(Side::New, lines.new.end, false);
            }
        }
    }

    /// A span in pieces, each with whether its two sides are alike once whitespace is left out.
    fn apart_from_whitespace(&self, span: &Run) -> Vec<(bool, Run)> {
        let squeezed = |side: Side, lines: &Range<usize>| -> Vec<Vec<u8>> {
            let non_blank = |line| {
                self.text.raw(side, line).iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
            };
            lines.clone().map(non_blank).collect()
        };
        let (old, new) = (squeezed(Side::Old, &span.old), squeezed(Side::New, &span.new));
        if old.len().min(new.len()) > MOST_LINES_MATCHED {
            return vec![(old == new, span.clone())];
        }
        // Counted here, because similar's index for the empty side of an operation can be out of order.
        let (mut old_at, mut new_at) = (span.old.start, span.new.start);
        let mut piece = |(tag, old, new): (DiffTag, Range<usize>, Range<usize>)| {
            let lines = Run { old: old_at..old_at + old.len(), new: new_at..new_at + new.len() };
            (old_at, new_at) = (lines.old.end, lines.new.end);
            (tag == DiffTag::Equal, lines)
        };
        let operations = capture_diff_slices(Algorithm::Myers, &old, &new);
        operations.iter().map(|operation| piece(operation.as_tag_tuple())).collect()
    }

    pub(super) fn replaced(&mut self, lines: &Run) {
        let (mut old, mut new) = (lines.old.clone(), lines.new.clone());
        while !old.is_empty() || !new.is_empty() {
            let removed = old.next();
            let added = if self.builder.shape.split || removed.is_none() { new.next() } else { None };
            self.lines([removed, added], true);
        }
    }

    /// The rows of an old line, a new line, or one of each.
    pub(super) fn lines(&mut self, lines: [Option<usize>; 2], changed: bool) {
        let present = || SIDES.into_iter().zip(lines).filter_map(|(side, line)| Some((side, line?)));
        present().filter(|_| changed).for_each(|(side, line)| self.moved_from(side, line));
        lines[Side::New as usize].into_iter().for_each(|line| self.explained_text(Some(line)));
        let mut parts = [Vec::new(), Vec::new()];
        for (side, line) in present() {
            // Unified, only the new side of an unchanged line is drawn.
            if changed || self.builder.shape.split || side == Side::New {
                parts[side as usize] = wrap(self.text.line(side, line), self.builder.layout.columns.code);
            }
            let stretches = &mut self.builder.layout.stretches[side as usize];
            match stretches.last_mut() {
                Some(last) if last.end == line => last.end += 1,
                _ => stretches.push(line..line + 1),
            }
        }
        let drawn = |side: usize| if changed || self.builder.shape.split { side } else { Side::New as usize };
        let parts = [0, 1].map(|side| if lines[side].is_some() { &parts[drawn(side)][..] } else { &[] });
        self.rows(lines, parts, changed);
        for (side, line) in present() {
            if changed && !self.text.raw(side, line).ends_with(b"\n") {
                let columns = self.builder.layout.columns;
                let shift = if self.builder.shape.split && side == Side::New { columns.pane + 1 } else { 0 };
                let indent = shift
                    + columns.pane.saturating_sub(columns.code + 2)
                    + usize::from(self.builder.shape.aside == 0);
                let words = format!("{:indent$}\\ No newline at end of file", "");
                self.builder.remark(vec![Span::styled(words, self.inputs.cx.theme.warning).into()]);
            }
            self.comments_up_to(side, line + 1, true);
        }
    }
}
