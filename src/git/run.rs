//! Running git so that it writes nothing and the user's settings change no result.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use crate::error::{Error, Result};

/// A hook or a wrapper may have pointed these at another repository or index.
const INHERITED: &[&str] = &[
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
        self.0.spawn().map(Running).map_err(|error| {
            Error::failed(format!("cannot run git: {error}"))
                .hint("Install git 2.35 or later, and put it on your PATH.")
        })
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.start()?.succeed(&[])?.stdout)
    }

    /// Its output without the last line end.
    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches('\n').to_owned())
    }

    /// `None` if git said no.
    pub fn try_text(self) -> Option<String> {
        self.text().ok()
    }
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

    pub(super) fn succeed(self, input: &[u8]) -> Result<Output> {
        let output = self.finish(input)?;
        if output.status.success() { Ok(output) } else { Err(failure(&output)) }
    }
}

pub(super) fn failure(output: &Output) -> Error {
    let said = String::from_utf8_lossy(&output.stderr);
    let fatal = said.lines().find_map(|line| line.strip_prefix("fatal: "));
    let cause = fatal.or(said.lines().next()).map_or_else(|| output.status.to_string(), str::to_owned);
    Error::failed(format!("git failed: {cause}")).hint("Run `git status` there to see what is wrong.")
}

/// The fields of output that git wrote with `-z`.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}
