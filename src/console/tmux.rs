//! Copying inside tmux, which by default ignores a program's OSC 52.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::error::{Error, Result};

pub fn is_inside() -> bool {
    std::env::var_os("TMUX").is_some_and(|socket| !socket.is_empty())
}

/// Puts `text` in tmux's buffer. It blocks.
pub fn copy(text: &str) -> Result<()> {
    // `-w` passes it on to the terminal's clipboard. tmux before 3.2 lacks that.
    if load_buffer(&["-w"], text) || load_buffer(&[], text) {
        return Ok(());
    }
    Err(Error::failed("`tmux load-buffer` failed, so the copy may not have arrived")
        .hint("Run `tmux set -g set-clipboard on`, and copy again."))
}

fn load_buffer(options: &[&str], text: &str) -> bool {
    let mut tmux = Command::new("tmux");
    tmux.arg("load-buffer").args(options).arg("-");
    tmux.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let Ok(mut tmux) = tmux.spawn() else { return false };
    let written = tmux.stdin.take().is_some_and(|mut input| input.write_all(text.as_bytes()).is_ok());
    tmux.wait().is_ok_and(|status| status.success()) && written
}
