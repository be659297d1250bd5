//! What is folded within a hunk: a notebook's outputs, and most of a very long line.

use std::ops::Range;

use ratatui::text::Span;

use super::file::FileLayout;
use super::{About, Body, Piece};
use crate::console::keys::Action;
use crate::console::review::code::long_line::{LONGEST_UNFOLDED, changed_bytes, shows_row};
use crate::console::review::code::wrap::Part;
use crate::diff::Run;
use crate::model::Side;
use crate::text;

const SIDES: [Side; 2] = [Side::Old, Side::New];

impl FileLayout<'_> {
    /// Changed lines, with a notebook's outputs folded to a row that counts them.
    pub(super) fn replaced_with_outputs_folded(&mut self, lines: &Run) {
        let Some(notebook) = &self.file.review.notebook else { return self.replaced(lines) };
        let mut rest = lines.clone();
        let take = |rest: &mut Run, outputs: bool| {
            let from = |side: usize, lines: &mut Range<usize>| {
                let end = lines
                    .clone()
                    .find(|&line| notebook[side].is_output(line) != outputs)
                    .unwrap_or(lines.end);
                std::mem::replace(&mut lines.start, end)..end
            };
            Run { old: from(0, &mut rest.old), new: from(1, &mut rest.new) }
        };
        while !rest.old.is_empty() || !rest.new.is_empty() {
            let (mut others, outputs) = (take(&mut rest, false), take(&mut rest, true));
            // A line that is added to a cell puts a comma and a line end on the one before.
            let first = [notebook[0].source(others.old.start), notebook[1].source(others.new.start)];
            if !others.old.is_empty() && !others.new.is_empty() && first[0].is_some() && first[0] == first[1]
            {
                self.lines([others.old.next(), others.new.next()], false);
            }
            self.replaced(&others);
            if outputs.old.is_empty() && outputs.new.is_empty() || self.is_opened(&outputs) {
                self.replaced(&outputs);
                continue;
            }
            self.fold_row(&outputs, &format!("outputs: +{} -{}", outputs.new.len(), outputs.old.len()));
            self.comments_up_to(Side::Old, outputs.old.end, false);
            self.comments_up_to(Side::New, outputs.new.end, false);
        }
    }

    /// Adds the rows of `lines`, which are wrapped as `parts`. Of a very long line it adds a few.
    pub(super) fn rows(&mut self, lines: [Option<usize>; 2], parts: [&[Part]; 2], changed: bool) {
        let range = |line: Option<usize>| line.map_or(0..0, |line| line..line + 1);
        let run = Run { old: range(lines[0]), new: range(lines[1]) };
        let is_long = parts.map(|parts| parts.last().is_some_and(|last| last.bytes.end > LONGEST_UNFOLDED));
        let is_folded = is_long.contains(&true) && !self.is_opened(&run);
        let changes = SIDES.map(|side| {
            lines[side as usize].filter(|_| is_folded && changed).map(|line| self.change_in(side, line))
        });
        let shows = |row: usize| {
            let of = |side: usize| !is_long[side] || shows_row(parts[side], row, changes[side].as_ref());
            !is_folded || (0..2).any(|side| row < parts[side].len() && of(side))
        };
        let (mut row, count) = (0, parts[0].len().max(parts[1].len()));
        while row < count {
            if shows(row) {
                let piece = |side: usize| {
                    Some(Piece { line: lines[side]?, changed, part: parts[side].get(row)?.clone() })
                };
                self.builder.push(Body::Code([piece(0), piece(1)]));
                row += 1;
                continue;
            }
            let end = (row..count).find(|&row| shows(row)).unwrap_or(count);
            let hidden = parts.map(|parts| {
                parts
                    .get(row)
                    .map_or(0..0, |first| first.bytes.start..parts[end.min(parts.len()) - 1].bytes.end)
            });
            let hides = |side: &usize| {
                changes[*side]
                    .as_ref()
                    .is_some_and(|it| it.start.max(hidden[*side].start) < it.end.min(hidden[*side].end))
            };
            let cut = Vec::from_iter((0..2).filter(hides).filter_map(|side| Some((side, lines[side]?))));
            let size = text::count(hidden[0].len().max(hidden[1].len()), "byte");
            self.fold_row(
                &run,
                &format!(
                    "{size} of this line, {}",
                    if cut.is_empty() { "unchanged" } else { "with changes" }
                ),
            );
            self.builder.layout.cut_lines.extend(cut);
            row = end;
        }
    }

    /// Where a changed line differs from the line in its position on the other side. Without one, all of it does.
    fn change_in(&self, side: Side, line: usize) -> Range<usize> {
        let other_side = if side == Side::Old { Side::New } else { Side::Old };
        let of = |run: &Run, side: Side| [&run.old, &run.new][side as usize].clone();
        let run = self.file.review.runs.iter().find(|run| of(run, side).contains(&line));
        let other = run.and_then(|run| of(run, other_side).nth(line - of(run, side).start));
        changed_bytes(
            self.text.line(side, line),
            other.map_or(&[][..], |other| self.text.line(other_side, other)),
        )
    }

    fn is_opened(&self, lines: &Run) -> bool {
        self.inputs.folds.is_opened(self.file, lines)
    }

    fn fold_row(&mut self, lines: &Run, what: &str) {
        let words = format!(" ··· {what}; {} opens it", self.inputs.cx.keys.name(Action::OpenRow));
        let row = Span::styled(words, self.inputs.cx.theme.fold).into();
        self.builder.inline(About::Abridged(lines.clone()), None, vec![row]);
    }
}
