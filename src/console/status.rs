//! The bottom line: what keys apply, what just happened, and what is taking time.

use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::keys::Action;
use super::view::{Cx, Hint};
use super::widgets::dialog::hint_spans;
use super::widgets::{draw, wrap};
use crate::error::Error;

/// Work that ends sooner than this gets no spinner.
const SPINNER_DELAY: Duration = Duration::from_millis(200);
const SPINNER_STEP: Duration = Duration::from_millis(120);
const SPINNER: [&str; 8] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧"];
/// A key clears the message, but not an error this young: someone who is typing would never see it.
const ERROR_STAYS: Duration = Duration::from_millis(800);
const MOST_ROWS: usize = 4;

#[derive(Default)]
pub struct StatusLine {
    message: Option<Message>,
}

enum Message {
    Note(String),
    Error(Error, Instant),
}

impl StatusLine {
    pub fn show_note(&mut self, text: String) {
        self.message = Some(Message::Note(text));
    }

    pub fn show_error(&mut self, error: Error) {
        self.message = Some(Message::Error(error, Instant::now()));
    }

    pub fn key_pressed(&mut self) {
        self.message
            .take_if(|message| !matches!(message, Message::Error(_, at) if at.elapsed() < ERROR_STAYS));
    }

    /// When the spinner next moves, if anything is running.
    pub fn next_change(cx: &Cx) -> Option<Instant> {
        let (_, started) = cx.runner.busy()?;
        Some(if started.elapsed() < SPINNER_DELAY {
            started + SPINNER_DELAY
        } else {
            Instant::now() + SPINNER_STEP
        })
    }

    /// Draws on the last row of `screen`. A long message also covers the rows above it.
    pub fn draw(&self, screen: Rect, buffer: &mut Buffer, hints: &[Hint], cx: &Cx) {
        let theme = &cx.theme;
        let last_rows =
            |rows: usize| draw::split_top(screen, screen.height.saturating_sub(draw::cells(rows))).1;
        let mut row = draw::padded(last_rows(1));
        if let Some((label, started)) =
            cx.runner.busy().filter(|(_, started)| started.elapsed() >= SPINNER_DELAY)
        {
            let turn = (started.elapsed().as_millis() / SPINNER_STEP.as_millis()) as usize % SPINNER.len();
            let progress =
                [Span::styled(format!("  {} ", SPINNER[turn]), theme.accent), Span::styled(label, theme.dim)];
            row = draw::spans_right(buffer, row, &progress);
        }
        let width = usize::from(row.width);
        let rows = match &self.message {
            Some(Message::Note(text)) => wrap::text(text, theme.accent, width),
            Some(Message::Error(error, _)) => {
                wrap::labelled(Span::styled("error: ", theme.error), &error.to_string(), theme.text, width)
            }
            None => {
                // When hints do not fit, the one for help stays, since help lists all the others.
                let (help, others): (Vec<Hint>, _) = hints.iter().partition(|hint| hint.0 == Action::Help);
                let help = hint_spans(&help, width, &cx.keys, theme);
                let mut spans =
                    hint_spans(&others, width.saturating_sub(draw::width(&help) + 3), &cx.keys, theme);
                spans.extend((!spans.is_empty()).then(|| "   ".into()).into_iter().chain(help));
                vec![spans.into()]
            }
        };
        let area = last_rows(rows.len().min(MOST_ROWS));
        draw::clear(buffer, Rect { height: area.height.saturating_sub(1), ..area });
        draw::lines(buffer, Rect { x: row.x, width: row.width, ..area }, &rows);
    }
}
