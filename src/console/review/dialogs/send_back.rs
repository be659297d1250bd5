//! Previews the one message that goes back to the agent, and sends it. Without a ticket, it is copied.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Dialog, Outcome};
use crate::assess::Comparison;
use crate::console::jobs::Jobs;
use crate::console::keys::{Action, Context};
use crate::console::review::dossier::Dossier;
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input, Request};
use crate::console::widgets::{Pager, TextBox, dialog, draw, wrap};
use crate::error::Result;
use crate::model::{TicketDetail, Verdict};
use crate::review::{Feedback, Reviewer};
use crate::text;

/// The memo that keeps the reviewer's own words until they are sent.
const DRAFT: &str = "draft-message";

enum Message {
    /// The draft that was stored when the dialog opened.
    Recalled(String),
    Previewed(Feedback),
    Sent(Verdict),
    Unsent,
    Copy(Feedback),
}

pub struct SendBack {
    /// As it was when the dialog opened.
    ticket: Option<Arc<TicketDetail>>,
    comparison: Arc<Comparison>,
    preview: Option<Feedback>,
    draft: TextBox,
    typing: bool,
    sending: bool,
    pager: Pager,
    jobs: Jobs<Message>,
}

/// Everything that a review has to say: its draft message, and the text that that makes with the comments.
pub fn compose(reviewer: &Reviewer, review: &str, comparison: &Comparison) -> Result<(String, Feedback)> {
    let draft: String = reviewer.memo(review, DRAFT)?.unwrap_or_default();
    let feedback = reviewer.feedback(review, &draft, comparison)?;
    Ok((draft, feedback))
}

/// Puts the message on the clipboard.
pub fn copy(feedback: Feedback, cx: &mut Cx) {
    if feedback.text.is_empty() {
        return cx.say(format!("Nothing to copy yet. Press {} to comment.", cx.keys.name(Action::Comment)));
    }
    cx.copy(&format!("{} as one message", text::count(feedback.comments.len(), "comment")), &feedback.text);
}

impl SendBack {
    pub fn new(dossier: &Dossier, cx: &Cx) -> Self {
        let mut dialog = Self {
            ticket: dossier.subject.ticket().cloned(),
            comparison: Arc::clone(&dossier.whole.comparison),
            preview: None,
            draft: draft_box(""),
            typing: dossier.notebook.open_comments().next().is_none(),
            sending: false,
            pager: Pager::default(),
            jobs: cx.jobs(),
        };
        // Queued as a write, so that it is read before any key can store another.
        let (reviewer, review) = (cx.reviewer.clone(), dossier.subject.review());
        dialog
            .jobs
            .write("", move || Ok(Message::Recalled(reviewer.memo(&review, DRAFT)?.unwrap_or_default())));
        dialog.refresh(dossier, cx);
        dialog
    }

    fn refresh(&mut self, dossier: &Dossier, cx: &Cx) {
        let (reviewer, review, comparison) =
            (cx.reviewer.clone(), dossier.subject.review(), Arc::clone(&self.comparison));
        self.jobs.read("preview", "Writing the message", move |job| {
            job.after_writes();
            compose(&reviewer, &review, &comparison).map(|(_, feedback)| Message::Previewed(feedback))
        });
    }

    fn save_draft(&mut self, dossier: &mut Dossier) {
        let draft = self.draft.text();
        dossier.notebook.write(move |reviewer, review| reviewer.set_memo(review, DRAFT, &draft));
    }

    fn confirm(&mut self, dossier: &Dossier, cx: &Cx) {
        let (reviewer, review, comparison) =
            (cx.reviewer.clone(), dossier.subject.review(), Arc::clone(&self.comparison));
        let Some(ticket) = self.ticket.clone() else {
            return self
                .jobs
                .write("", move || Ok(Message::Copy(compose(&reviewer, &review, &comparison)?.1)));
        };
        self.sending = true;
        let send = move || {
            let (draft, feedback) = compose(&reviewer, &review, &comparison)?;
            let verdict = reviewer.send_back(&ticket, Some(draft), &feedback)?;
            reviewer.set_memo(&review, DRAFT, &"")?;
            Ok(Message::Sent(verdict))
        };
        let runner = cx.runner.clone();
        self.jobs.write("Sending", move || {
            Ok(send().map_err(|error| runner.write_failed(error)).unwrap_or(Message::Unsent))
        });
    }

    fn lines(&self, width: usize, theme: &Theme) -> Vec<Line<'static>> {
        let feedback = match &self.preview {
            None => return wrap::text("Writing the message…", theme.dim, width),
            Some(feedback) if feedback.text.is_empty() => {
                return wrap::text(
                    "There are no open comments. Write a message, or close this and comment.",
                    theme.dim,
                    width,
                );
            }
            Some(feedback) => feedback,
        };
        let styled = |line: &str| {
            let words = line.trim_start_matches(' ');
            let numbered = line.split_once(". ").is_some_and(|(number, _)| number.parse::<usize>().is_ok());
            let style = if numbered {
                theme.accent
            } else if words.starts_with('>') {
                theme.dim
            } else {
                theme.text
            };
            wrap::labelled(
                Span::raw(" ".repeat((line.len() - words.len()).min(width / 2))),
                words,
                style,
                width,
            )
        };
        feedback.text.lines().flat_map(styled).collect()
    }
}

fn draft_box(text: &str) -> TextBox {
    TextBox::new(text, "What should the agent do next?")
}

impl Dialog for SendBack {
    fn contexts(&self) -> &'static [Context] {
        if self.typing { &[Context::Text] } else { &[Context::Dialog, Context::Move] }
    }

    fn hints(&self) -> Vec<Hint> {
        if self.typing {
            return vec![
                Hint(Action::Submit, "preview"),
                Action::NewLine.into(),
                Hint(Action::LeaveText, "keep and close"),
            ];
        }
        let confirm = Hint(Action::Confirm, if self.ticket.is_some() { "send" } else { "copy" });
        vec![confirm, Hint(Action::Choose, "edit your message"), Action::Cancel.into()]
    }

    fn act(&mut self, action: Action, dossier: &mut Dossier, cx: &mut Cx) -> Outcome {
        match action {
            _ if self.sending => {}
            Action::Cancel | Action::LeaveText => return Outcome::Closed,
            Action::Confirm => self.confirm(dossier, cx),
            Action::Choose => self.typing = true,
            Action::Submit => {
                self.typing = false;
                self.refresh(dossier, cx);
            }
            _ if self.draft.act(action) => self.save_draft(dossier),
            _ => _ = self.pager.act(action),
        }
        Outcome::Open
    }

    fn input(&mut self, input: &Input, dossier: &mut Dossier) {
        self.pager.input(input);
        if self.typing && self.draft.input(input) {
            self.save_draft(dossier);
        }
    }

    fn update(&mut self, dossier: &mut Dossier, cx: &mut Cx) -> Outcome {
        while let Some(message) = self.jobs.next() {
            match message {
                Message::Recalled(stored) if stored.is_empty() || self.sending => {}
                Message::Recalled(stored) => {
                    self.draft = draft_box(&(stored + &self.draft.text()));
                    self.save_draft(dossier);
                    self.refresh(dossier, cx);
                }
                Message::Previewed(feedback) => self.preview = Some(feedback),
                Message::Copy(feedback) => {
                    copy(feedback, cx);
                    return Outcome::Closed;
                }
                Message::Sent(verdict) => {
                    cx.request(Request::Judged(verdict));
                    return Outcome::Closed;
                }
                Message::Unsent => self.sending = false,
            }
        }
        Outcome::Open
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, _: &Dossier, cx: &Cx) {
        let width = dialog::inner_width(area, 88);
        let lines = self.lines(width.saturating_sub(2), &cx.theme);
        let box_rows =
            if self.typing { self.draft.height(width.saturating_sub(4)).clamp(2, 6) + 2 } else { 0 };
        let title = self
            .ticket
            .as_ref()
            .map_or("Your comments".into(), |detail| format!("Send {} back", detail.ticket.short_id));
        let inside = dialog::open(buffer, area, &title, (width, lines.len() + box_rows), &self.hints(), cx);
        let (upper, lower) = draw::split_top(inside, inside.height.saturating_sub(draw::cells(box_rows)));
        self.pager.invalidate();
        self.pager.draw(upper, buffer, &cx.theme, |_| lines);
        let inside =
            draw::panel(buffer, lower, &[Span::styled("Your message", cx.theme.comment)], cx.theme.comment);
        self.draft.draw(draw::padded(inside), buffer, &cx.theme);
    }
}
