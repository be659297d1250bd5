//! Running git so that it writes nothing and the user's settings change no result.
//!
//! Only `Running::answer` turns an exit code other than 0 into an answer. Any other is an error.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use crate::error::{Error, Result};

pub(super) const INSTALL_GIT: &str = "Install git 2.34 or later, and put it on your PATH.";

/// A hook or a wrapper may have pointed these at another repository or index.
pub(super) const INHERITED: &[&str] = &[
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
    "GIT_TRACE",
    "LANGUAGE",
];

const ENVIRONMENT: &[(&str, &str)] = &[
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    // Older gits do not know the variable above. With no protocol allowed, a partial clone cannot fetch.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("LC_ALL", "C"),
];

/// Each of these could make git trust a cache over the disk, leave something out, or print it differently.
const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "core.untrackedCache=false",
    "core.trustctime=true",
    "core.checkStat=default",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "color.ui=false",
    "i18n.logOutputEncoding=UTF-8",
    // These reach the `git status` that git runs in each submodule.
    "status.showUntrackedFiles=normal",
    "diff.ignoreSubmodules=none",
];

/// What git dies with when the repository has no such revision or object.
const UNKNOWN: &[&str] = &[
    "Needed a single revision",
    "Not a valid commit name",
    "bad object",
    "log for ",
    "from promisor remote",
];

/// The ways in which a command says no, as opposed to failing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum No {
    /// It does not know a revision or an object that it was given.
    Unknown,
    /// That, or it exits with 1 and no complaint, as `merge-base` and `config` do when they find nothing.
    UnknownOrNoMatch,
}

pub struct Git(Command);

/// A git that has been started, so that others can run beside it.
pub struct Running(Child);

impl Git {
    pub(super) fn new(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.arg("-C").arg(folder).envs(ENVIRONMENT.iter().copied());
        INHERITED.iter().for_each(|name| _ = command.env_remove(name));
        SETTINGS.iter().for_each(|setting| _ = command.args(["-c", setting]));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self(command)
    }

    #[must_use]
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(args);
        self
    }

    #[must_use]
    pub(super) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub(super) fn start(mut self) -> Result<Running> {
        let child = self.0.spawn();
        child
            .map(Running)
            .map_err(|error| Error::failed(format!("cannot run git: {error}")).hint(INSTALL_GIT))
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.start()?.succeed(&[])?.stdout)
    }

    /// Its output without the last line end.
    pub fn text(self) -> Result<String> {
        Ok(as_text(&self.bytes()?))
    }

    /// As `text`; `None` if git said no.
    pub fn answer(self, no: No) -> Result<Option<String>> {
        Ok(self.start()?.answer(&[], no)?.map(|output| as_text(&output)))
    }
}

fn as_text(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches('\n').to_owned()
}

impl Running {
    pub(super) fn finish(mut self, input: &[u8]) -> Result<Output> {
        let stdin = self.0.stdin.take().filter(|_| !input.is_empty());
        // git answers while it reads, so one thread doing both could fill a pipe and wait for ever.
        Ok(std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin {
                scope.spawn(move || stdin.write_all(input));
            }
            self.0.wait_with_output()
        })?)
    }

    pub(super) fn stop(mut self) {
        // It may have ended already.
        _ = self.0.kill();
        _ = self.0.wait();
    }

    pub(super) fn succeed(self, input: &[u8]) -> Result<Output> {
        let output = self.finish(input)?;
        if output.status.success() { Ok(output) } else { Err(failure(&output)) }
    }

    /// Its output; `None` if git said no.
    pub(super) fn answer(self, input: &[u8], no: No) -> Result<Option<Vec<u8>>> {
        let output = self.finish(input)?;
        let said = String::from_utf8_lossy(&output.stderr);
        let complaint = said.lines().rfind(|line| line.starts_with("fatal: ") || line.starts_with("error: "));
        match (output.status.code(), complaint) {
            (Some(0), _) => Ok(Some(output.stdout)),
            (Some(1), None) if no == No::UnknownOrNoMatch => Ok(None),
            (Some(128), Some(line)) if UNKNOWN.iter().any(|words| line.contains(words)) => Ok(None),
            _ => Err(failure(&output)),
        }
    }
}

pub(super) fn failure(output: &Output) -> Error {
    let said = String::from_utf8_lossy(&output.stderr);
    let fatal = said.lines().find_map(|line| line.strip_prefix("fatal: "));
    let cause = fatal.or(said.lines().next()).map_or_else(|| output.status.to_string(), str::to_owned);
    let hint = trust_hint(&said).unwrap_or_else(|| "Run `git status` there to see what is wrong.".into());
    Error::failed(format!("git failed: {cause}")).hint(hint)
}

/// What to do, if git `said` that the repository is another user's.
pub(super) fn trust_hint(said: &str) -> Option<String> {
    let command = said.lines().find(|line| line.contains("--add safe.directory"))?;
    Some(format!("If you trust it, run: {}", command.trim()))
}

/// For output that is not what was asked for. Skipping it could hide a change.
pub fn not_understood(line: &[u8], command: &str) -> Error {
    Error::failed(format!("cannot understand `{}` from git {command}", String::from_utf8_lossy(line)))
        .hint("Report it, with the output of `git --version`.")
}

/// The fields of output that git wrote with `-z`.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}
