//! A private home, data folder and repository for each test.

pub mod pty;

pub mod report;

pub mod wrapped_git;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// The binary under test. A runner that relocates it says where, under Cargo's own name for it.
pub fn binary() -> PathBuf {
    std::env::var_os("CARGO_BIN_EXE_ovr").map_or_else(|| env!("CARGO_BIN_EXE_ovr").into(), PathBuf::from)
}

pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    /// The project's folder, where commands run.
    pub repo: PathBuf,
    /// `$OVR_HOME`.
    pub data: PathBuf,
}

impl Sandbox {
    /// A plain, empty project folder.
    pub fn plain() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["shop", "home", "tmp"] {
            std::fs::create_dir(root.join(name)).unwrap();
        }
        Self { repo: root.join("shop"), data: root.join("data"), root, _folder: folder }
    }

    /// A repository with one commit: `a/f` holds the numbers 1 to 40, and `b/g` one line.
    pub fn new() -> Self {
        let sandbox = Self::plain();
        sandbox.git("init -q -b main");
        sandbox.write("a/f", numbers(40));
        sandbox.write("b/g", "g\n");
        sandbox.commit();
        sandbox
    }

    /// The whole environment of every command.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let within = |name: &str| self.root.join(name).display().to_string();
        vec![
            ("PATH", std::env::var("PATH").unwrap()),
            ("HOME", within("home")),
            ("TMPDIR", within("tmp")),
            ("OVR_HOME", within("data")),
            ("USER", "reviewer".into()),
            ("TZ", "UTC".into()),
            ("LANG", "C.UTF-8".into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_CEILING_DIRECTORIES", self.root.display().to_string()),
        ]
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.repo).env_clear().envs(self.environment()).stdin(Stdio::null());
        command
    }

    pub fn ovr(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.command(binary()).args(args))
    }

    pub fn ovr_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Outcome {
        let mut file = tempfile::tempfile_in(&self.root).unwrap();
        file.write_all(input.as_ref()).unwrap();
        std::io::Seek::rewind(&mut file).unwrap();
        Outcome::of(self.command(binary()).args(args).stdin(file))
    }

    /// Runs a script that must succeed, in the project's folder, and returns its output.
    pub fn sh(&self, script: &str) -> String {
        let mut shell = self.command("sh");
        for role in ["AUTHOR", "COMMITTER"] {
            shell
                .env(format!("GIT_{role}_NAME"), "Test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        Outcome::of(shell.args(["-ec", script])).ok().stdout
    }

    pub fn git(&self, args: &str) -> String {
        self.sh(&format!("git {args}"))
    }

    pub fn commit(&self) {
        self.sh("git add -A && git commit -qm work");
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.repo.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.repo.join(path)).unwrap()
    }

    /// Replaces the first `from` in a file.
    pub fn replace(&self, path: &str, from: &str, to: &str) {
        let content = self.read(path);
        assert!(content.contains(from), "{path} has no {from:?}");
        self.write(path, content.replacen(from, to, 1));
    }

    /// Creates a ticket and attaches to it.
    pub fn start(&self, objective: &str) -> Agent<'_> {
        let created = self.ovr(&["protocol", "create", "--objective", objective]).ok().json();
        self.attach(created["ticket"]["id"].as_str().unwrap())
    }

    pub fn attach(&self, ticket: &str) -> Agent<'_> {
        let attached = self.ovr(&["protocol", "attach", "--ticket-id", ticket]).ok().json();
        let key = attached["session"]["sessionKey"].as_str().unwrap().to_owned();
        Agent { sandbox: self, ticket: ticket.to_owned(), key, attached }
    }
}

/// An attached session.
pub struct Agent<'a> {
    sandbox: &'a Sandbox,
    pub ticket: String,
    pub key: String,
    /// What `attach` printed.
    pub attached: Value,
}

impl Agent<'_> {
    pub fn call(&self, command: &str, flags: &[&str]) -> Outcome {
        let session = ["protocol", command, "--session-key", &self.key, "--ticket-id", &self.ticket];
        self.sandbox.ovr(&[&session, flags].concat())
    }

    pub fn record(&self, rationales: &[Value]) {
        self.call("record-change-rationales", &["--change-rationales-json", &json!(rationales).to_string()])
            .ok();
    }

    pub fn deliver(&self, rationales: &[Value]) -> Outcome {
        self.call(
            "deliver",
            &["--summary", "Done.", "--change-rationales-json", &json!(rationales).to_string()],
        )
    }

    /// `ovr coverage --json` for this ticket.
    pub fn coverage(&self) -> Value {
        self.sandbox.ovr(&["coverage", "--ticket-id", &self.ticket, "--json"]).json()
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self
    }

    /// It exited with `code` and said `message` on standard error.
    #[track_caller]
    pub fn fails(self, code: i32, message: &str) -> Self {
        assert!(
            self.code == code && self.stderr.contains(message),
            "expected {code} and {message:?}: {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("{error}: {self:#?}"),
        }
    }
}

/// The lines `1` to `count`.
pub fn numbers(count: usize) -> String {
    (1..=count).map(|number| format!("{number}\n")).collect()
}

/// A rationale whose words come from its label, so that a new label is new words.
pub fn rationale(label: &str, path: &str, headers: &[&str]) -> Value {
    json!({
        "label": label,
        "file_path": path,
        "summary": format!("What of {label}."),
        "why": format!("Why of {label}."),
        "impact": format!("Impact of {label}."),
        "hunks": headers.iter().map(|header| json!({"header": header})).collect::<Vec<_>>(),
    })
}
