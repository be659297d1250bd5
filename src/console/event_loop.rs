//! The one loop: wait, take in everything that has happened, draw once.

use std::collections::VecDeque;
use std::sync::Arc;

use ratatui::buffer::Buffer;

use super::frame::Frame;
use super::keys::Action;
use super::status::StatusLine;
use super::terminal::{Decoded, Terminal};
use super::theme::Look;
use super::view::{Cx, Input, Request};
use crate::error::Result;

pub struct EventLoop<T> {
    terminal: T,
    look: Look,
    frame: Frame,
    cx: Cx,
    buffer: Buffer,
    /// Input that waits for a screen to load.
    held: VecDeque<Input>,
    printed: Option<String>,
    outcome: Option<Result<()>>,
}

impl<T: Terminal> EventLoop<T> {
    pub fn new(terminal: T, look: Look, frame: Frame, cx: Cx) -> Self {
        let (buffer, held) = Default::default();
        Self { terminal, look, frame, cx, buffer, held, printed: None, outcome: None }
    }

    /// Runs until the console closes, and returns the text to print afterwards.
    /// However it ends, a panic included, the terminal is restored and every write is finished.
    pub fn run(mut self) -> Result<Option<String>> {
        let turns = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.turns()));
        if turns.is_ok() {
            self.frame.screen.leave(&mut self.cx);
            self.serve_requests();
        }
        drop(self.terminal);
        self.cx.runner.flush();
        turns.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        match self.cx.runner.take_failed_write() {
            Some(error) => Err(error),
            None => Ok(self.printed),
        }
    }

    fn turns(&mut self) -> Result<()> {
        loop {
            self.update();
            self.take_input();
            if let Some(outcome) = self.outcome.take() {
                return outcome;
            }
            self.compose();
            self.terminal.show(&self.buffer);
            for decoded in self.terminal.wait(StatusLine::next_change(&self.cx))? {
                match decoded {
                    Decoded::Input(input) => self.held.push_back(input),
                    Decoded::Background { is_light } if self.look.learn(is_light) => {
                        match self.look.theme() {
                            Ok(theme) => self.cx.theme = Arc::new(theme),
                            Err(error) => self.frame.status.complain(error),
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
                    |(index, input): (usize, &Input)| self.frame.leaves(input, index == 0, &self.cx);
                let Some(index) = self.held.iter().enumerate().position(is_urgent) else { return };
                self.held.drain(..index);
            }
            let Some(input) = self.held.pop_front() else { return };
            let contexts = self.frame.screen.contexts();
            if self.cx.needs_layout {
                self.compose();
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
            self.cx.runner.take_errors().into_iter().for_each(|error| self.frame.status.complain(error));
            if self.cx.requests.is_empty() {
                return;
            }
            self.serve_requests();
        }
    }

    fn serve_requests(&mut self) {
        for request in std::mem::take(&mut self.cx.requests) {
            match self.frame.screen.serve(request, &mut self.cx) {
                Some(Request::Say(text)) => self.frame.status.say(text),
                Some(Request::Complain(error)) => self.frame.status.complain(error),
                Some(Request::Copy(text)) => self.terminal.copy(&text),
                Some(Request::Edit { path, line }) => {
                    self.terminal.edit(&path, line).unwrap_or_else(|error| self.frame.status.complain(error));
                }
                Some(Request::DropHeldInput) if !self.held.is_empty() => {
                    self.held.clear();
                    self.frame
                        .status
                        .say("The file changed while it loaded, so your keys were not applied.".into());
                }
                Some(Request::PrintOnExit(text)) => self.printed = Some(text),
                Some(Request::Fail(error)) => self.outcome = Some(Err(error)),
                _ => {}
            }
        }
    }

    /// Draws into the buffer, which also tells each view its size.
    fn compose(&mut self) {
        self.buffer.resize(self.terminal.area());
        self.buffer.reset();
        self.frame.draw(&mut self.buffer, self.look.clashes_with(&self.cx.theme), &self.cx);
        self.cx.needs_layout = false;
    }
}
