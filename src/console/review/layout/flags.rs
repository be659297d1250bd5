//! A file's flags: a sign at each flagged line, and below it a note that says what was found.

use ratatui::text::Span;

use super::builder::Builder;
use super::{About, Body, Inputs};
use crate::console::review::signs;
use crate::console::widgets::wrap;
use crate::flags::Flag;
use crate::model::{RepoPath, Side};
use crate::review::side_of;

/// The findings that are not laid out yet, each as its flag and its index there.
pub(super) struct FlagNotes<'a> {
    inputs: Inputs<'a>,
    at_top: Vec<(&'a Flag, usize)>,
    /// For each side, with their lines from 1, and the last line first.
    by_side: [Vec<(usize, &'a Flag, usize)>; 2],
}

impl<'a> FlagNotes<'a> {
    /// Flags count lines as the whole review does. A round shares its new side, and other scopes share neither.
    pub fn new(path: &RepoPath, inputs: Inputs<'a>) -> Self {
        let (content, mut notes) =
            (inputs.content, Self { inputs, at_top: Vec::new(), by_side: Default::default() });
        let same_tree = content.shown().comparison.head == content.whole.comparison.head;
        for flag in content.flags.of_file(path).filter(|_| same_tree) {
            for (index, finding) in flag.findings.iter().enumerate() {
                let side = side_of(finding.side);
                match finding.line.filter(|_| side == Side::New || content.part.is_none()) {
                    Some(line) => notes.by_side[side as usize].push((line, flag, index)),
                    None => notes.at_top.push((flag, index)),
                }
            }
        }
        for findings in &mut notes.by_side {
            findings.sort_by_key(|&(line, ..)| line);
            findings.reverse();
        }
        notes
    }

    pub fn add_at_top(&mut self, builder: &mut Builder) {
        for (flag, index) in std::mem::take(&mut self.at_top) {
            self.add(builder, flag, index, None);
        }
    }

    /// Adds the findings up to line `last` of a side. `is_shown` says that this line has just got its rows.
    pub fn add_up_to(&mut self, builder: &mut Builder, side: Side, last: usize, is_shown: bool) {
        while let Some((line, flag, index)) = self.by_side[side as usize].pop_if(|(line, ..)| *line <= last) {
            let rows = builder.layout.rows.iter().enumerate().rev();
            let code = rows.filter(|(_, row)| !matches!(row.body, Body::Note(..)));
            let of_line = code.take_while(|(_, row)| row.line_on(side).is_none_or(|it| it + 1 == line));
            let first = of_line.filter(|(_, row)| row.line_on(side).is_some()).last().map(|(row, _)| row);
            self.add(builder, flag, index, first.filter(|_| is_shown && line == last));
        }
    }

    /// `row` is where the finding's line starts, if that is just above.
    fn add(&self, builder: &mut Builder, flag: &Flag, index: usize, row: Option<usize>) {
        let (theme, finding) = (&self.inputs.cx.theme, &flag.findings[index]);
        let seen = self.inputs.content.notes.has_seen(flag);
        let (glyph, style) = signs::flag_sign(finding.mentioned, seen, theme);
        let (lead, place) = match (row, finding.line) {
            (Some(row), _) => {
                let note = builder.layout.notes.len();
                let sign = (Span::styled(glyph, style), note);
                let shown = builder.layout.flagged.entry(row).or_insert_with(|| sign.clone());
                if shown.0.content == signs::ACCEPTED {
                    *shown = sign;
                }
                // Under the line's `+` or `-`.
                let columns = builder.layout.columns;
                let numbers = columns.pane.saturating_sub(columns.code + 2);
                (format!("{:1$}╰ ", "", numbers + usize::from(builder.shape.aside == 0)), String::new())
            }
            (None, line) => {
                let removed = if side_of(finding.side) == Side::Old { "removed " } else { "" };
                (format!("{glyph} "), line.map(|line| format!("{removed}line {line}: ")).unwrap_or_default())
            }
        };
        let standing = match (seen, finding.mentioned) {
            (true, _) => "seen",
            (_, true) => "mentioned",
            _ => "unmentioned",
        };
        let words = [
            Span::styled(flag.kind.word(), style),
            Span::styled(
                format!(" · {place}{}", finding.detail),
                if seen { style } else { theme.flag_mentioned },
            ),
            Span::styled(format!(" · {standing}"), theme.dim),
        ];
        let indent = crate::text::width(&lead);
        let lines = wrap::spans(&words, builder.note_width().saturating_sub(indent));
        let lines = wrap::hang(lines, &[Span::styled(lead, style)], &[" ".repeat(indent).into()]);
        builder.inline(About::Flag(flag.key.clone(), index), None, lines);
    }
}
