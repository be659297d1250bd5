//! Opens a ticket's conversation again. Only the user decides to.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::config::is_on_path;
use crate::error::{Context, Error, Result};
use crate::model::{Conversation, Message, MessageState, Program, Ticket};

#[derive(Clone, Debug, PartialEq)]
pub struct Resume {
    program: &'static str,
    arguments: Vec<String>,
    folder: PathBuf,
}

impl Resume {
    /// If a message is on its way, a prompt starts a turn, and the prompt hook hands over the message itself.
    /// Gemini CLI and OpenCode lose a prompt given here.
    pub fn of(ticket: &Ticket) -> Option<Self> {
        let Conversation { program, id, folder, .. } = ticket.conversation.as_deref()?;
        let (flag, takes_prompt) = match program {
            Program::Claude => ("--resume", true),
            Program::Codex => ("resume", true),
            Program::Gemini => ("--resume", false),
            Program::OpenCode => ("--session", false),
        };
        let mut arguments = vec![flag.to_owned(), id.clone()];
        let has_message = ticket.message.is_some_and(|state| state != MessageState::Received);
        if takes_prompt && has_message && !ticket.status.is_closed() {
            arguments.push(format!("{}: go on with ticket {}.", Message::START, ticket.short_id));
        }
        // An id that starts with a dash would be read as a flag.
        Some(Self { program: program.word(), arguments, folder: folder.clone() })
            .filter(|_| !id.starts_with('-'))
    }

    /// As a person would type it.
    pub fn shell_line(&self) -> String {
        let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let words = Vec::from_iter(self.arguments.iter().map(|word| quoted(word)));
        format!("cd {} && {} {}", quoted(&self.folder.to_string_lossy()), self.program, words.join(" "))
    }

    /// For a caller that has a terminal to give it.
    pub fn command(&self) -> Result<Command> {
        self.check()?;
        let mut command = Command::new(self.program);
        command.args(&self.arguments).current_dir(&self.folder);
        Ok(command)
    }

    /// Given several arguments, tmux runs them without a shell.
    pub fn open_in_tmux(&self) -> Result<()> {
        self.check()?;
        // tmux expands formats in the folder, and `#(…)` among them runs a command.
        let folder =
            Vec::from_iter(self.folder.as_os_str().as_bytes().split(|&byte| byte == b'#')).join(&b"##"[..]);
        let output = Command::new("tmux")
            .args(["new-window", "-c"])
            .arg(tmux_argument(&folder))
            .arg(self.program)
            .args(self.arguments.iter().map(|word| tmux_argument(word.as_bytes())))
            .stdin(Stdio::null())
            .output()
            .context(|| "cannot run tmux")?;
        if output.status.success() {
            return Ok(());
        }
        let cause = format!("tmux opened no window: {}", String::from_utf8_lossy(&output.stderr).trim());
        Err(Error::failed(cause).hint(format!("Run it yourself: {}", self.shell_line())))
    }

    /// tmux reports neither fault: it starts in another folder, or closes the window at once.
    fn check(&self) -> Result<()> {
        if !self.folder.is_dir() {
            let cause = format!("the conversation's folder {} is gone", self.folder.display());
            return Err(Error::not_found(cause).hint("Bring it back, and try again."));
        }
        if !is_on_path(self.program) {
            let cause = format!("`{}` is not on PATH", self.program);
            return Err(Error::not_found(cause).hint(format!("Where it is, run: {}", self.shell_line())));
        }
        Ok(())
    }
}

/// To tmux, a `;` at the end of an argument starts another command.
fn tmux_argument(word: &[u8]) -> OsString {
    OsString::from_vec(
        word.strip_suffix(b";").map_or_else(|| word.to_vec(), |start| [start, br"\;"].concat()),
    )
}
