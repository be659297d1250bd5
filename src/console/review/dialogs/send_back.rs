//! Previews the one message that goes back to the agent, and sends it. Without a ticket, it is copied.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Dialog, Outcome};
use crate::assess::Comparison;
use crate::console::jobs::Jobs;
use crate::console::keys::{Action, Context};
use crate::console::review::content::Content;
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input, Request};
use crate::console::widgets::{Pager, TextBox, dialog, draw, wrap};
use crate::error::Result;
use crate::flags::Flags;
use crate::model::{TicketDetail, Verdict};
use crate::review::{Feedback, Reviewer};
use crate::text;

/// The memo that keeps the reviewer's own words until they are sent.
const DRAFT: &str = "draft-message";

enum Message {
    /// The draft that was stored when the dialog opened.
    Restored(String),
    Previewed(Feedback),
    Sent(Box<Verdict>),
    Unsent,
    Copy(Feedback),
}

pub struct SendBack {
    /// As it was when the dialog opened.
    ticket: Option<Arc<TicketDetail>>,
    stored: FeedbackDraft,
    preview: Option<Feedback>,
    draft: TextBox,
    typing: bool,
    sending: bool,
    pager: Pager,
    jobs: Jobs<Message>,
}

/// What a background job needs to compose a review's feedback from the store.
#[derive(Clone)]
pub struct FeedbackDraft {
    reviewer: Reviewer,
    review: String,
    comparison: Arc<Comparison>,
    flags: Option<Arc<Flags>>,
}

impl FeedbackDraft {
    pub fn of(content: &Content, cx: &Cx) -> Self {
        let comparison = Arc::clone(&**content.whole.comparison);
        let flags = content.flags.current().cloned();
        Self { reviewer: cx.reviewer.clone(), review: content.subject.review(), comparison, flags }
    }

    fn message(&self) -> Result<String> {
        Ok(self.reviewer.memo(&self.review, DRAFT)?.unwrap_or_default())
    }

    pub fn compose(&self) -> Result<Feedback> {
        self.reviewer.feedback(&self.review, &self.message()?, &self.comparison)
    }

    fn send(&self, ticket: &TicketDetail) -> Result<Verdict> {
        // Work can be sent back even if its flags cannot be found.
        let flags =
            self.flags.clone().or_else(|| self.reviewer.flags_of(&self.comparison).ok().map(Arc::new));
        let verdict =
            self.reviewer.send_back(ticket, Some(self.message()?), &self.compose()?, flags.as_deref())?;
        self.reviewer.set_memo(&self.review, DRAFT, &"").map(|()| verdict)
    }
}

/// Puts the message on the clipboard.
pub fn copy(feedback: Feedback, cx: &mut Cx) {
    if feedback.text.is_empty() {
        return cx.say_press("Nothing to copy yet.", Action::Comment, "to comment");
    }
    cx.copy(&format!("{} as one message", text::count(feedback.comments.len(), "comment")), &feedback.text);
}

impl SendBack {
    pub fn new(content: &Content, cx: &Cx) -> Self {
        let mut dialog = Self {
            ticket: content.subject.ticket().cloned(),
            stored: FeedbackDraft::of(content, cx),
            preview: None,
            draft: draft_box(""),
            typing: content.notes.open_comments().next().is_none(),
            sending: false,
            pager: Pager::default(),
            jobs: cx.jobs(),
        };
        // Queued as a write, so that the stored draft is read before a keystroke can overwrite it.
        let stored = dialog.stored.clone();
        dialog.jobs.write("", move || stored.message().map(Message::Restored));
        dialog.refresh();
        dialog
    }

    fn refresh(&mut self) {
        let stored = self.stored.clone();
        self.jobs.read("preview", "Writing the message", move |job| {
            job.after_writes();
            stored.compose().map(Message::Previewed)
        });
    }

    fn save_draft(&mut self, content: &mut Content) {
        let draft = self.draft.text();
        content.notes.write(move |reviewer, review| reviewer.set_memo(review, DRAFT, &draft));
    }

    fn confirm(&mut self) {
        let stored = self.stored.clone();
        let Some(ticket) = self.ticket.clone() else {
            return self.jobs.write("", move || stored.compose().map(Message::Copy));
        };
        self.sending = true;
        self.jobs.try_write(
            "Sending",
            move || stored.send(&ticket).map(Box::new).map(Message::Sent),
            Message::Unsent,
        );
    }

    fn lines(&self, width: usize, theme: &Theme) -> Vec<Line<'static>> {
        let feedback = match &self.preview {
            None => return wrap::text("Writing the message…", theme.dim, width),
            Some(feedback) if feedback.text.is_empty() => {
                let advice = "There are no open comments. Write a message, or close this and comment.";
                return wrap::text(advice, theme.dim, width);
            }
            Some(feedback) => feedback,
        };
        let styled = |line: &str| {
            let words = line.trim_start_matches(' ');
            let numbered = line.split_once(". ").is_some_and(|(number, _)| number.parse::<usize>().is_ok());
            let style = match () {
                () if numbered => theme.accent,
                () if words.starts_with('>') => theme.dim,
                () => theme.text,
            };
            let indent = " ".repeat((line.len() - words.len()).min(width / 2));
            wrap::labelled(indent.into(), words, style, width)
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

    fn act(&mut self, action: Action, content: &mut Content, _: &mut Cx) -> Outcome {
        match action {
            _ if self.sending => {}
            Action::Cancel | Action::LeaveText => return Outcome::Closed,
            Action::Confirm => self.confirm(),
            Action::Choose => self.typing = true,
            Action::Submit => {
                self.typing = false;
                self.refresh();
            }
            _ if self.draft.act(action) => self.save_draft(content),
            _ => _ = self.pager.act(action),
        }
        Outcome::Open
    }

    fn input(&mut self, input: &Input, content: &mut Content) {
        self.pager.input(input);
        if self.typing && self.draft.input(input) {
            self.save_draft(content);
        }
    }

    fn update(&mut self, content: &mut Content, cx: &mut Cx) -> Outcome {
        while let Some(message) = self.jobs.next() {
            match message {
                Message::Restored(stored) if stored.is_empty() || self.sending => {}
                Message::Restored(stored) => {
                    self.draft = draft_box(&(stored + &self.draft.text()));
                    self.save_draft(content);
                    self.refresh();
                }
                Message::Previewed(feedback) => self.preview = Some(feedback),
                Message::Copy(feedback) => {
                    copy(feedback, cx);
                    return Outcome::Closed;
                }
                Message::Sent(verdict) => {
                    cx.request(Request::VerdictGiven(verdict));
                    return Outcome::Closed;
                }
                Message::Unsent => self.sending = false,
            }
        }
        Outcome::Open
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, _: &Content, cx: &Cx) {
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
