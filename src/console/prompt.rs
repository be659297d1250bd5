//! The small dialogs that edit a ticket, from the inbox or from the ticket itself.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::keys::{Action, Context};
use super::purpose::{Edit, Purpose};
use super::view::{Cx, Hint, Input};
use super::widgets::{List, TextBox, dialog, draw, wrap};
use super::{choices, conversation};
use crate::model::{Priority, Status};

const TEXT_WIDTH: usize = 72;

pub struct Prompt {
    purpose: Purpose,
    body: Body,
}

enum Body {
    Menu(Vec<&'static str>, List),
    Text(Box<TextBox>),
    Question,
}

pub enum Outcome {
    Open,
    /// Still open, with other text.
    Edited(Edit),
    Dismissed,
    Done(Edit),
}

impl Prompt {
    pub fn new(purpose: Purpose, draft: &str) -> Self {
        let menu = |words: Vec<&'static str>, current: &str| {
            let mut list = List::default();
            list.selected = words.iter().position(|word| *word == current).unwrap_or(0);
            Body::Menu(words, list)
        };
        let text = |placeholder| Body::Text(Box::new(TextBox::new(draft, placeholder)));
        let body = match &purpose {
            Purpose::Status(ticket) => {
                menu(Status::ALL.iter().map(|each| each.word()).collect(), ticket.status.word())
            }
            Purpose::Priority(ticket) => {
                menu(Priority::ALL.iter().rev().map(|each| each.word()).collect(), ticket.priority.word())
            }
            Purpose::Answer(_) => text("Your answer"),
            Purpose::Create(_) => text("What should the agent do? The first line becomes the title."),
            Purpose::Commit(_) | Purpose::Launch { .. } | Purpose::Resume { .. } => Body::Question,
        };
        Self { purpose, body }
    }

    pub fn contexts(&self) -> &'static [Context] {
        match (&self.body, &self.purpose) {
            (Body::Text(_), _) => &[Context::Text],
            (_, Purpose::Resume { .. }) => &[Context::Dialog, Context::Ticket],
            _ => &[Context::Dialog, Context::Move],
        }
    }

    pub fn offers_to_resume(&self) -> bool {
        matches!(self.purpose, Purpose::Resume { .. })
    }

    pub fn hints(&self) -> Vec<Hint> {
        match self.body {
            Body::Menu(..) => vec![Action::Choose.into(), Action::Cancel.into()],
            Body::Text(_) => {
                let verb = if matches!(self.purpose, Purpose::Answer(_)) { "send" } else { "create" };
                vec![Hint(Action::Submit, verb), Action::NewLine.into(), Action::LeaveText.into()]
            }
            Body::Question => vec![self.purpose.acceptance(), Hint(Action::Cancel, "not now")],
        }
    }

    pub fn act(&mut self, action: Action) -> Outcome {
        match (action, &mut self.body) {
            (Action::Cancel | Action::LeaveText, _) => return Outcome::Dismissed,
            (_, Body::Question) if action == self.purpose.acceptance().0 => {
                return Outcome::Done(self.edit());
            }
            (_, Body::Question) => {}
            (Action::Submit, Body::Text(text_box)) if text_box.text().trim().is_empty() => {}
            (Action::Submit, Body::Text(text_box))
                if self.purpose.choices().is_some_and(|choices| choices.pick(&text_box.text()).is_err()) => {}
            (Action::Submit | Action::Confirm, _) | (Action::Choose, Body::Menu(..)) => {
                return Outcome::Done(self.edit());
            }
            (_, Body::Menu(words, list)) => _ = list.act(action, words.len()),
            (_, Body::Text(text_box)) => {
                if text_box.act(action) {
                    return Outcome::Edited(self.edit());
                }
            }
        }
        Outcome::Open
    }

    pub fn input(&mut self, input: &Input) -> Outcome {
        match &mut self.body {
            Body::Menu(words, list) => {
                let numbered = match input {
                    Input::Key(key) => key.typed().and_then(|c| (c.to_digit(10)? as usize).checked_sub(1)),
                    _ => None,
                };
                let numbered =
                    numbered.filter(|index| *index < words.len()).inspect(|index| list.selected = *index);
                if list.input(input, words.len()) || numbered.is_some() {
                    return Outcome::Done(self.edit());
                }
            }
            Body::Text(text_box) => {
                if text_box.input(input) {
                    return Outcome::Edited(self.edit());
                }
            }
            Body::Question => {}
        }
        Outcome::Open
    }

    pub fn edit(&self) -> Edit {
        let text = match &self.body {
            Body::Menu(words, list) => words[list.selected].into(),
            Body::Text(text_box) => text_box.text(),
            Body::Question => String::new(),
        };
        Edit { purpose: self.purpose.clone(), text }
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, cx: &Cx) {
        let (theme, hints) = (&cx.theme, self.hints());
        let (title, lead) = self.purpose.wording();
        let width =
            dialog::inner_width(area, if matches!(self.body, Body::Menu(..)) { 30 } else { TEXT_WIDTH });
        let mut lead = wrap::text(&lead, theme.warning, width);
        if let Some(choices) = self.purpose.choices() {
            lead.extend(choices::lines(choices, width, theme));
            lead.extend(choices::advice(choices, &self.edit().text, width, theme));
        }
        if let Purpose::Resume { ticket, resume } = &self.purpose {
            lead.extend((!lead.is_empty()).then(Line::default));
            lead.extend(conversation::resume_lines(ticket, resume, width, theme));
        }
        let height = match &self.body {
            Body::Menu(words, _) => words.len(),
            Body::Text(text_box) => text_box.height(width).clamp(3, 10),
            Body::Question => 0,
        };
        let gap = usize::from(!lead.is_empty() && height > 0);
        let inside = dialog::open(buffer, area, &title, (width, lead.len() + gap + height), &hints, cx);
        let (above, body) = draw::split_top(inside, inside.height.saturating_sub(draw::cells(height)));
        draw::lines(buffer, above, &lead);
        match &mut self.body {
            Body::Menu(words, list) => {
                for (index, row) in list.rows(body, words.len()) {
                    let number = Span::styled(format!(" {}  ", index + 1), theme.key);
                    draw::spans(buffer, row, &[number, Span::styled(words[index], theme.text)]);
                    if index == list.selected {
                        draw::select(buffer, row, theme.selected, theme);
                    }
                }
            }
            Body::Text(text_box) => text_box.draw(body, buffer, theme),
            Body::Question => {}
        }
    }
}
