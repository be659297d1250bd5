//! The brief at the top of a ticket's review.

use ratatui::text::Span;

use super::Inputs;
use super::builder::Builder;
use crate::console::brief::{self, Brief};
use crate::text;

const SUMMARY_ROWS: usize = 3;

pub fn add(builder: &mut Builder, Inputs { content, cx, .. }: Inputs<'_>) {
    let is_a_detour = content.part.as_ref().is_some_and(|part| part.origin.is_some());
    let Some(detail) = content.subject.ticket().filter(|_| !is_a_detour) else { return };
    let (theme, flags) = (&cx.theme, &content.flags);
    let count = |all: usize, noun: &str, open: usize, loud| match all {
        0 => Span::styled(format!("no {noun}s"), theme.dim),
        _ => Span::styled(text::count(all, noun), if open > 0 { loud } else { theme.dim }),
    };
    let counts = match &content.whole.findings {
        None if content.whole.failure.is_some() => vec![Span::styled("not known", theme.error)],
        None => vec![Span::styled("counting…", theme.dim)],
        Some(findings) => {
            let files = || findings.assessment.files.iter().filter(|file| !file.has_vanished());
            let (added, removed) = (files().map(|it| it.added()).sum(), files().map(|it| it.removed()).sum());
            vec![
                brief::size(files().count(), added, removed, theme),
                count(findings.gaps.len(), "gap", content.open_gaps().count(), theme.error),
                match flags.is_known() {
                    true => count(flags.list().len(), "flag", content.unseen_flags().count(), theme.flag),
                    false => Span::styled("? flags", theme.dim),
                },
            ]
        }
    };
    let brief = Brief { ticket: &detail.ticket, detail: Some(detail), counts, summary_rows: SUMMARY_ROWS };
    builder.remark(brief.lines(builder.note_width(), theme));
    builder.layout.brief_rows = builder.layout.rows.len();
}
