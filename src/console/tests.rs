//! Screens through the real event loop, on a scripted terminal.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;

use super::terminal::{Decoded, Decoder, Terminal};
use super::*;
use crate::error::Error;
use crate::store::{NewObjective, NewTicket, Store};

/// Each step waits until its first text is on the screen, and then types its second.
type Steps<'a> = &'a [(&'a str, &'a str)];

struct Scripted<'a> {
    steps: Steps<'a>,
    screen: Buffer,
    wakes: (mpsc::Sender<()>, mpsc::Receiver<()>),
}

impl Terminal for &mut Scripted<'_> {
    fn waker(&self) -> impl Fn() + Send + Sync + 'static {
        let wake = self.wakes.0.clone();
        move || _ = wake.send(())
    }
    fn wait(&mut self, _: Option<Instant>) -> Result<Vec<Decoded>> {
        let ((text, keys), rest) = self.steps.split_first().ok_or(Error::failed("the terminal is gone"))?;
        let rows = self.screen.content.chunks(self.screen.area.width.into());
        let screen: String = rows.flat_map(|row| row.iter().map(Cell::symbol).chain(["\n"])).collect();
        if screen.contains(text) {
            self.steps = rest;
            return Ok(Decoder::default().feed(keys.as_bytes()));
        }
        assert!(self.wakes.1.recv_timeout(Duration::from_secs(30)).is_ok(), "no {text:?} in:\n{screen}");
        Ok(Vec::new())
    }
    fn area(&self) -> Rect {
        self.screen.area
    }
    fn show(&mut self, frame: &Buffer) {
        self.screen = frame.clone();
    }
    fn repaint(&mut self) {}
    fn toggle_mouse(&mut self) -> bool {
        false
    }
    fn copy(&mut self, _: &str) {}
    fn suspend(&mut self) {}
    fn notify(&mut self, _: crate::config::Notify, _: &str) {}
    fn run(&mut self, _: std::process::Command) -> std::io::Result<()> {
        Err(std::io::Error::other("a script runs no programs"))
    }
}

/// Plays each script in a console of its own, on one store with two tickets. The terminal hangs up after the last step.
fn play(scripts: &[Steps<'_>]) {
    let folder = tempfile::tempdir().unwrap();
    let store = Arc::new(Store::at(folder.path()));
    for objective in ["Pick a database", "Retry uploads"] {
        let ticket = NewTicket { objectives: vec![NewObjective::new(objective)], ..NewTicket::default() };
        store.write(|db| db.create_ticket(ticket)).unwrap();
    }
    store.write(|db| db.set_question(&db.find_ticket("1:1")?.id, "Postgres or SQLite?")).unwrap();
    let reviewer = Reviewer::local(store);
    for steps in scripts {
        let mut terminal =
            Scripted { steps, screen: Buffer::empty(Rect::new(0, 0, 80, 24)), wakes: mpsc::channel() };
        let (config, folders) = (Config::default(), Folders::at(folder.path()));
        let ended = run_on(|| Ok(&mut terminal), reviewer.clone(), &config, &folders, Start::Inbox);
        assert_eq!(ended.unwrap_err().cause, "the terminal is gone");
    }
}

#[test]
fn an_answer_is_edited_outlasts_a_hang_up_and_reaches_the_timeline() {
    let (left, home, delete) = ("\x1b[D", "\x1b[H", "\x1b[3~");
    play(&[
        &[("A answer", &format!("AxSQLte{left}{left}i{home}{delete}")), ("│ SQLite ", "")],
        &[("A answer", "A"), ("│ SQLite ", "\r"), ("Answered 1:1.", "")],
        &[("Pick a database", "/pick"), ("1 ticket in all", "\r\r6"), ("6 Timeline", ""), (" SQLite ", "")],
    ]);
}

#[test]
fn keys_typed_ahead_reach_a_tickets_tabs_and_prompts() {
    play(&[&[
        ("Retry uploads", "j\r3"),
        ("No shared context.", "P1"),
        ("1:2 now has urgent priority.", "2"),
        ("Nothing is delivered yet.", "q"),
        ("Inbox", "?"),
        ("Filter by id", ""),
    ]]);
}
