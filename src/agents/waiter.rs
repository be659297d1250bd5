//! `ovr hook --wait`: stays in the background after a stop, until the reviewer has something for the agent.
//! Claude Code starts a turn when it exits with that text, and so does our OpenCode plugin.

use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::hook;
use super::hook_log::Log;
use crate::error::Result;
use crate::model::{Program, new_id};
use crate::protocol::turn::{Waited, take_waiting_messages};
use crate::store::Store;

const POLL: Duration = Duration::from_millis(200);

/// The text to wake the agent with, or `None` once there is nothing to wait for.
pub fn wait(program: Program, data_folder: &Path, input: &[u8]) -> Option<String> {
    // `claude -p` would not exit while this runs.
    if program == Program::Claude && std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED")? != "1" {
        return None;
    }
    let (_, event) = hook::read(program, data_folder, input).ok()??;
    let waited = watch(&Store::at(data_folder), program, &event.conversation_id);
    waited.inspect_err(|error| Log::Failure.write(data_folder, program, &error.to_string())).ok()?
}

fn watch(store: &Store, program: Program, conversation_id: &str) -> Result<Option<String>> {
    let (waiter, parent) = (new_id(), rustix::process::getppid());
    store.write_often(|db| db.set_waiter(program, conversation_id, &waiter))?;
    let mut seen = None;
    while rustix::process::getppid() == parent && !reader_is_gone() {
        let version = Some(store.data_version()?);
        if std::mem::replace(&mut seen, version) != version {
            match take_waiting_messages(store, program, conversation_id, &waiter)? {
                Waited::Messages(text) => return Ok(Some(text)),
                Waited::Over => break,
                Waited::Nothing => {}
            }
        }
        std::thread::sleep(POLL);
    }
    Ok(None)
}

/// An agent that was killed says no goodbye, but its end of our standard error closes.
fn reader_is_gone() -> bool {
    let stderr = std::io::stderr();
    let mut watched = [PollFd::new(&stderr, PollFlags::empty())];
    poll(&mut watched, Some(&Timespec::default())).is_ok()
        && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
}
