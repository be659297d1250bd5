//! One agent's console in tmux, and the scripted model behind it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::isolation::model_server;
use super::programs::{PORT, Program};
use crate::agents::{reason, tickets};
use crate::support::{Outcome, Sandbox};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// Consoles take keys in quick succession for a paste, and ignore keys just after a question appears.
const KEY_PAUSE: Duration = Duration::from_millis(800);

pub struct Rig {
    pub sandbox: Sandbox,
    pub program: &'static Program,
    model: Option<Child>,
}

impl Rig {
    /// After `ovr setup`.
    pub fn new(program: &'static Program) -> Self {
        let sandbox = Sandbox::new();
        program.settings.iter().for_each(|(path, text)| sandbox.write(format!("../home/{path}"), text));
        sandbox.write("../requests", "");
        sandbox.ovr(&["setup", program.name]).ok();
        let rig = Self { sandbox, program, model: None };
        rig.tmux(&["new-session", "-d", "-x", "160", "-y", "60", ";", "set", "-g", "remain-on-exit", "on"]);
        rig
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.sandbox.command(program);
        command.env("SHELL", "/bin/bash").envs(self.program.variables.iter().copied());
        command
    }

    fn tmux(&self, args: &[&str]) -> String {
        Outcome::of(self.command("tmux").args(["-f", "/dev/null"]).args(args)).ok().stdout
    }

    /// Replaces the model's script. A string is a message that ends a turn.
    pub fn script(&mut self, steps: Value) {
        if let Some(mut model) = self.model.take() {
            model.kill().unwrap();
            model.wait().unwrap();
        }
        let step = |step: &Value| if step.is_string() { json!({"text": step}) } else { step.clone() };
        self.sandbox
            .write("../script", Value::from_iter(steps.as_array().unwrap().iter().map(step)).to_string());
        let mut python = self.sandbox.command("python3");
        python.arg(model_server()).args(["../script", "--log", "../requests", "--port", PORT]);
        let model = self.model.insert(python.stdout(Stdio::piped()).spawn().unwrap());
        let mut address = String::new();
        BufReader::new(model.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        assert!(address.contains(PORT), "the scripted model did not start");
    }

    pub fn add_file(&self, path: &str) -> Value {
        self.program.add_file(&self.sandbox.repo.join(path))
    }

    pub fn explain(&self, path: &str) -> Value {
        self.program.ovr_tool("explain", json!({"rationales": [reason(&format!("Add {path}"), &[path])]}))
    }

    /// Waits for the request that the model answers with `step`, and returns it.
    #[track_caller]
    pub fn request_for(&self, step: impl Into<Value>) -> String {
        let step = step.into();
        let find = || {
            let log = self.sandbox.read("../requests");
            let mut requests = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            requests.find(|request| request["step"] == step || request["step"]["text"] == step)
        };
        self.wait_until(&format!("the step {step}"), || find().is_some());
        find().unwrap()["body"].to_string()
    }

    pub fn open(&self, shell_line: &str) {
        self.tmux(&["respawn-pane", "-k", shell_line]);
    }

    /// Starts its console, and answers its questions as a user does.
    pub fn open_and_trust(&self, shell_line: &str) {
        self.open(shell_line);
        for (question, keys) in self.program.questions {
            self.wait_for(question);
            self.press(keys);
        }
        self.wait_for(self.program.ready);
    }

    pub fn press(&self, keys: &[&str]) {
        for key in keys {
            sleep(KEY_PAUSE);
            self.tmux(&["send-keys", key]);
        }
    }

    pub fn submit(&self, text: &str) {
        self.press(&[text, "Enter"]);
    }

    pub fn quit(&self) {
        self.submit(self.program.quit);
        self.wait_until("its exit", || self.tmux(&["display", "-p", "#{pane_dead}"]).trim() == "1");
    }

    pub fn kill(&self) {
        self.sandbox.sh(&format!("kill -9 {}", self.tmux(&["display", "-p", "#{pane_pid}"])));
    }

    /// Whether an `ovr hook --wait` runs. Only this test's processes are in sight.
    pub fn has_waiter(&self) -> bool {
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes
            .filter_map(|process| std::fs::read(process.path().join("cmdline")).ok())
            .any(|words| words.ends_with(b"\0--wait\0"))
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    #[track_caller]
    pub fn wait_for(&self, words: &str) {
        self.wait_until(words, || self.screen().contains(words));
    }

    /// Waits until the newest ticket has `value` at a JSON pointer, and returns that ticket.
    #[track_caller]
    pub fn wait_for_ticket(&self, pointer: &str, value: impl Into<Value>) -> Value {
        let (value, newest) = (value.into(), || tickets(&self.sandbox).pop().unwrap_or_default());
        self.wait_until(&format!("{pointer} to be {value}"), || newest().pointer(pointer) == Some(&value));
        newest()
    }

    /// The agent's lines in `ovr doctor`, and all that follow.
    pub fn doctor(&self) -> String {
        let said = self.sandbox.ovr(&["doctor"]).ok().stdout;
        said.split_once(&format!("  {}  ", self.program.name)).unwrap().1.trim().to_owned()
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, holds: impl Fn() -> bool) {
        let began = Instant::now();
        while !holds() {
            assert!(began.elapsed() < PATIENCE, "waited in vain for {what}");
            sleep(Duration::from_millis(250));
        }
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let listed = self.sandbox.ovr(&["tickets", "--json"]).stdout;
            eprintln!("{}\n{listed}\n{}", self.screen().trim(), self.doctor());
        }
    }
}
