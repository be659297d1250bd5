//! The one message that goes back to the agent.

use std::fmt::Write;

use super::{Feedback, FeedbackRow, Located, Reviewer};
use crate::assess::Comparison;
use crate::error::Result;
use crate::model::{Comment, Side};
use crate::text;

/// Quotes are cut short, since the agent can read the file.
const QUOTED_LINES: usize = 30;
const QUOTED_CELLS: usize = 400;

impl Reviewer {
    /// `Feedback::compose` for a review's stored comments, at their places in `shown`.
    pub fn feedback(&self, review: &str, message: &str, shown: &Comparison) -> Result<Feedback> {
        let comments = self.notes(review)?.comments;
        let places: Vec<Located> =
            comments.iter().map(|comment| self.locate(comment, shown)).collect::<Result<_>>()?;
        Ok(Feedback::compose(message, comments.iter().zip(&places)))
    }
}

impl Feedback {
    /// The reviewer's message, then each open comment with its place and its code. Empty if there is neither.
    pub fn compose<'a>(
        message: &str,
        comments: impl IntoIterator<Item = (&'a Comment, &'a Located)>,
    ) -> Self {
        let mut open: Vec<_> = comments
            .into_iter()
            .filter(|(comment, _)| !comment.resolved && !comment.body.trim().is_empty())
            .collect();
        open.sort_by_key(|(_, at)| (at.file.unwrap_or(usize::MAX), at.lines.map(|lines| lines.first)));
        let comments: Vec<FeedbackRow> = open
            .into_iter()
            .map(|(comment, at)| FeedbackRow {
                id: comment.id.clone(),
                path: at.path.to_string(),
                side: at.lines.map(|lines| lines.side),
                line: at.lines.map(|lines| lines.first),
                end_line: at.lines.map(|lines| lines.last),
                card: comment.anchor.card.clone(),
                quote: comment.anchor.quote.clone(),
                body: comment.body.trim().to_owned(),
            })
            .collect();
        let message = Some(message.trim().to_owned()).filter(|message| !message.is_empty());
        let heading = (!comments.is_empty()).then(|| "Address these review comments.".to_owned());
        let parts =
            message.or(heading).into_iter().chain(comments.iter().zip(1..).map(|(row, n)| paragraph(row, n)));
        Self { text: parts.collect::<Vec<_>>().join("\n\n"), comments }
    }
}

fn paragraph(row: &FeedbackRow, number: usize) -> String {
    let mut out = format!("{number}. {}", text::safe(&row.path));
    _ = match row.line.zip(row.end_line) {
        Some((first, last)) if first < last => write!(out, ":{first}-{last}"),
        Some((line, _)) => write!(out, ":{line}"),
        None => Ok(()),
    };
    if row.side == Some(Side::Old) {
        out.push_str(" (removed code)");
    }
    if let Some(card) = &row.card {
        _ = write!(out, " (on the rationale \"{}\")", text::safe(card));
    }
    // Each quoted line gets its own `>`, so that code cannot be mistaken for the reviewer's words.
    for line in row.quote.lines().take(QUOTED_LINES) {
        _ = write!(out, "\n   > {}", text::cut(&text::safe(line), QUOTED_CELLS));
    }
    if let more @ 1.. = row.quote.lines().count().saturating_sub(QUOTED_LINES) {
        _ = write!(out, "\n   > … {}", text::count(more, "more line"));
    }
    if !row.quote.is_empty() {
        out.push('\n');
    }
    row.body.lines().for_each(|line| _ = write!(out, "\n   {line}"));
    out
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::AnchorLines;

    #[test]
    fn open_comments_go_with_their_present_place_and_their_code() {
        let lines = |first, last| Some(AnchorLines { side: Side::New, first, last });
        let mut open = crate::review::new_comment("a.rs".into(), lines(1, 2), None, 1);
        (open.body, open.anchor.quote) = ("Why?".into(), "one\n2. forged\x1b".into());
        let resolved = Comment { resolved: true, ..open.clone() };
        let at = Located { path: "a.rs".into(), lines: lines(7, 8), ..Located::default() };
        let feedback = Feedback::compose(" Close. ", [(&open, &at), (&resolved, &at)]);
        assert_eq!(feedback.text, "Close.\n\n1. a.rs:7-8\n   > one\n   > 2. forged^[\n\n   Why?");
        assert_eq!(feedback.comments.len(), 1);
        assert_eq!(Feedback::compose(" ", [(&resolved, &at)]), Feedback::default());
    }
}
