//! The event loop: wait, handle all input and finished jobs, then draw once.

use std::collections::VecDeque;
use std::sync::Arc;

use ratatui::buffer::Buffer;

use super::frame::Frame;
use super::keys::Action;
use super::status::StatusLine;
use super::terminal::{Decoded, Terminal};
use super::theme::ThemeChoice;
use super::view::{Cx, Input, Request};
use crate::error::{Context, Result};

pub struct EventLoop<T> {
    terminal: T,
    theme_choice: ThemeChoice,
    frame: Frame,
    cx: Cx,
    buffer: Buffer,
    /// Input that waits for a screen to load.
    typed_ahead: VecDeque<Input>,
    printed: Option<String>,
    outcome: Option<Result<()>>,
}

impl<T: Terminal> EventLoop<T> {
    pub fn new(terminal: T, theme_choice: ThemeChoice, frame: Frame, cx: Cx) -> Self {
        let (buffer, typed_ahead) = Default::default();
        Self { terminal, theme_choice, frame, cx, buffer, typed_ahead, printed: None, outcome: None }
    }

    /// Runs until the console closes, and returns the text to print afterwards.
    /// However it ends, a panic included, the terminal is restored and every write is finished.
    pub fn run(mut self) -> Result<Option<String>> {
        let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.run_until_closed()));
        if ended.is_ok() {
            self.frame.screen.leave(&mut self.cx);
            self.handle_requests();
        }
        drop(self.terminal);
        self.cx.runner.finish();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        match self.cx.runner.take_failed_write() {
            Some(error) => Err(error),
            None => Ok(self.printed),
        }
    }

    fn run_until_closed(&mut self) -> Result<()> {
        loop {
            self.update();
            self.take_input();
            if let Some(outcome) = self.outcome.take() {
                return outcome;
            }
            self.draw();
            self.terminal.show(&self.buffer);
            for decoded in self.terminal.wait(StatusLine::next_change(&self.cx))? {
                match decoded {
                    Decoded::Input(input) => self.typed_ahead.push_back(input),
                    Decoded::Background { is_light } if self.theme_choice.set_background(is_light) => {
                        match self.theme_choice.theme() {
                            Ok(theme) => self.cx.theme = Arc::new(theme),
                            Err(error) => self.frame.status.show_error(error),
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    fn take_input(&mut self) {
        while self.outcome.is_none() {
            if self.frame.screen.is_loading() {
                let is_urgent =
                    |(index, input): (usize, &Input)| self.frame.skips_loading(input, index == 0, &self.cx);
                let Some(index) = self.typed_ahead.iter().enumerate().position(is_urgent) else { return };
                self.typed_ahead.drain(..index);
            }
            let Some(input) = self.typed_ahead.pop_front() else { return };
            let contexts = self.frame.screen.contexts();
            if self.cx.needs_layout {
                self.draw();
            }
            if let Some(action) = self.frame.input(&input, &mut self.cx) {
                self.act(action);
            }
            self.update();
            self.cx.needs_layout |= contexts != self.frame.screen.contexts();
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Quit | Action::Close => self.outcome = Some(Ok(())),
            Action::Suspend => self.terminal.suspend(),
            Action::Redraw => {
                self.terminal.repaint();
                self.cx.request(Request::Reload);
            }
            Action::ToggleMouse if self.terminal.toggle_mouse() => self.cx.say("Mouse on."),
            Action::ToggleMouse => self.cx.say("Mouse off: the terminal selects text again."),
            _ => {}
        }
    }

    fn update(&mut self) {
        loop {
            self.frame.screen.update(&mut self.cx);
            self.cx.runner.take_errors().into_iter().for_each(|error| self.frame.status.show_error(error));
            if self.cx.requests.is_empty() {
                return;
            }
            self.handle_requests();
        }
    }

    fn handle_requests(&mut self) {
        for request in std::mem::take(&mut self.cx.requests) {
            match self.frame.screen.serve(request, &mut self.cx) {
                Some(Request::Say(text)) => self.frame.status.show_note(text),
                Some(Request::ShowError(error)) => self.frame.status.show_error(error),
                Some(Request::Copy(text)) => {
                    self.terminal.copy(&text);
                    if self.terminal.is_in_tmux() {
                        self.cx.jobs().slow_write("Copying", move || super::tmux::copy(&text));
                    }
                }
                Some(Request::Edit { path, line }) => {
                    self.terminal
                        .edit(&path, line)
                        .unwrap_or_else(|error| self.frame.status.show_error(error));
                }
                Some(Request::Resume(resume)) => {
                    let failed = || format!("`{}` failed", resume.shell_line());
                    let ran = resume.command().and_then(|command| self.terminal.run(command).context(failed));
                    ran.unwrap_or_else(|error| self.frame.status.show_error(error));
                }
                Some(Request::Commit(ticket)) => {
                    let failed = || format!("{} was not committed, or not all of it", ticket.short_id);
                    let ran =
                        self.cx.reviewer.commit_command(&ticket.id).and_then(|it| self.terminal.run(it));
                    ran.context(failed).unwrap_or_else(|error| self.frame.status.show_error(error));
                    self.cx.request(Request::Reload);
                }
                Some(Request::Notify(how, text)) => self.terminal.notify(how, &text),
                Some(Request::PrintOnExit(text)) => self.printed = Some(text),
                Some(Request::Fail(error)) => self.outcome = Some(Err(error)),
                _ => {}
            }
        }
    }

    /// Draws into the buffer, which also tells each view its size.
    fn draw(&mut self) {
        self.buffer.resize(self.terminal.area());
        self.buffer.reset();
        self.frame.draw(&mut self.buffer, self.theme_choice.clashes_with(&self.cx.theme), &self.cx);
        self.cx.needs_layout = false;
    }
}
