//! Says why the line under the cursor is there.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Dialog, Outcome};
use crate::console::jobs::Jobs;
use crate::console::keys::{Action, Context};
use crate::console::review::content::Content;
use crate::console::theme::Theme;
use crate::console::view::{Cx, Hint, Input};
use crate::console::widgets::{Pager, dialog, wrap};
use crate::error::Result;
use crate::model::{RepoPath, Side};
use crate::review::{Piece, Why};
use crate::text;

const WIDTH: usize = 88;

pub struct WhyDialog {
    title: String,
    answer: Option<Result<Why>>,
    pager: Pager,
    jobs: Jobs<Result<Why>>,
}

impl WhyDialog {
    /// `line` counts from 1.
    pub fn new(path: RepoPath, line: (Side, usize), content: &Content, cx: &Cx) -> Self {
        let old = if line.0 == Side::Old { ", before this change" } else { "" };
        let title = format!("Why {}:{}{old}", text::safe(path.as_bytes()), line.1);
        let (reviewer, shown) = (cx.reviewer.clone(), Arc::clone(&content.shown().comparison));
        let (ticket, mut jobs) = (content.subject.ticket().cloned(), cx.jobs());
        jobs.read("why", "", move |job| {
            job.after_writes();
            let checkpoints = ticket.as_ref().map_or(&[][..], |ticket| &ticket.checkpoints);
            Ok(reviewer.why_in((&shown, checkpoints), &path, line))
        });
        Self { title, answer: None, pager: Pager::default(), jobs }
    }

    fn lines(&self, width: usize, theme: &Theme) -> Vec<Line<'static>> {
        let why = match &self.answer {
            None => return wrap::text("Looking it up…", theme.dim, width),
            Some(Err(error)) => return wrap::text(&error.to_string(), theme.warning, width),
            Some(Ok(why)) => why,
        };
        let quote = text::cut(&text::safe(why.text.trim()), width.saturating_sub(2)).into_owned();
        let quote = Line::from(vec![Span::styled("│ ", theme.border), Span::styled(quote, theme.accent)]);
        let lines = why.in_words().into_iter().flat_map(|piece| match piece {
            Piece::Title(words) => wrap::text(&words, theme.strong, width),
            Piece::Field(label, words) => {
                wrap::labelled(Span::styled(format!("{label:<8}"), theme.dim), &words, theme.text, width)
            }
            Piece::Detail(words) => wrap::text(&words, theme.dim, width),
            Piece::Warning(words) => wrap::text(&words, theme.warning, width),
            Piece::Break => vec![Line::default()],
        });
        [quote, Line::default()].into_iter().chain(lines).collect()
    }
}

impl Dialog for WhyDialog {
    fn contexts(&self) -> &'static [Context] {
        &[Context::Dialog, Context::Move]
    }

    fn hints(&self) -> Vec<Hint> {
        let more = self.pager.overflows().then_some(Hint(Action::Down, "more"));
        more.into_iter().chain([Hint(Action::Cancel, "close")]).collect()
    }

    fn act(&mut self, action: Action, _: &mut Content, _: &mut Cx) -> Outcome {
        if self.pager.act(action) { Outcome::Open } else { Outcome::Closed }
    }

    fn input(&mut self, input: &Input, _: &mut Content) {
        self.pager.input(input);
    }

    fn update(&mut self, _: &mut Content, _: &mut Cx) -> Outcome {
        if let Some(answer) = self.jobs.next() {
            self.answer = Some(answer);
            self.pager.invalidate();
        }
        Outcome::Open
    }

    fn draw(&mut self, area: Rect, buffer: &mut Buffer, _: &Content, cx: &Cx) {
        let width = dialog::inner_width(area, WIDTH);
        let lines = self.lines(width.saturating_sub(2), &cx.theme);
        let inside = dialog::open(buffer, area, &self.title, (width, lines.len()), &self.hints(), cx);
        self.pager.draw(inside, buffer, &cx.theme, |_| lines);
    }
}
