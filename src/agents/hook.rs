//! `ovr hook`: one event in, one reply out. Whatever goes wrong, the agent goes on.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::activation::Activation;
use super::event;
use super::hook_log::Log;
use super::moved_project::{self, Recognise};
use crate::config::make_private_folder;
use crate::error::{Error, Result};
use crate::model::{Json, Program};
use crate::protocol::turn::{HookEvent, HookKind, Reply};
use crate::protocol::{Caller, Handler};
use crate::store::Store;

/// How long a hook waits for another process to release the store.
const STORE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long it may take in all. `setup` tells the agents to allow a little more.
const TIMEOUT: Duration = Duration::from_secs(25);

/// Returns what to print.
pub fn run(program: Program, data_folder: &Path, input: &[u8]) -> Option<String> {
    let fail = |error: Error| {
        Log::Failure.write(data_folder, program, &error.to_string());
        Reply { notice: Some(format!("this event was not recorded: {error}")), ..Reply::default() }
    };
    let (input, event) = match read(program, data_folder, input) {
        Ok(read) => read?,
        Err(error) => return event::write(&Json::default(), fail(error)),
    };
    Log::Fired.write(data_folder, program, &input.string("hook_event_name").unwrap_or_default());
    // No agent shows what a hook says as it exits.
    let is_end = matches!(event.kind, HookKind::End { .. });
    let store = Store::at(data_folder).with_timeout(STORE_TIMEOUT);
    let reply = in_time(move || {
        let moved = moved_project::follow(&store, &event.folder, Recognise::ByFolder)?;
        let reply = Handler::new(Arc::new(store), Caller::Direct).on_event(&event)?;
        Ok(Reply { notice: reply.notice.or(moved), ..reply })
    });
    event::write(&input, reply.unwrap_or_else(fail)).filter(|_| !is_end)
}

/// `None` where the hooks are not turned on, or the event is not ours.
pub(super) fn read(program: Program, data_folder: &Path, input: &[u8]) -> Result<Option<(Json, HookEvent)>> {
    let activation = Activation::load(data_folder, program)?;
    let text = String::from_utf8_lossy(input);
    let parsed =
        Json::parse(&text).map_err(|(_, error)| Error::invalid(format!("its input is not JSON: {error}")));
    let named = parsed.as_ref().ok().and_then(|input| input.string("cwd")).map(PathBuf::from);
    // Claude Code's `cwd` follows its shell, which may have left the project.
    let project =
        std::env::var_os("CLAUDE_PROJECT_DIR").filter(|_| program == Program::Claude).map(PathBuf::from);
    let start = named.or_else(|| std::env::current_dir().ok());
    let mut folders = start.clone().into_iter().chain(project);
    let covered = folders.find(|folder| activation.covers(folder));
    let mark = parsed
        .as_ref()
        .ok()
        .and_then(|input| input.string("session_id"))
        .map(|id| mark_of(data_folder, program, &id));
    // A turn must end even if the agent has left or deleted its folder.
    let is_known = mark.as_ref().is_some_and(|mark| mark.exists()) && activation != Activation::default();
    let Some(folder) = covered.clone().or(start.filter(|_| is_known)) else { return Ok(None) };
    let input = parsed?;
    let Some(mut event) = event::read(program, &input, folder) else { return Ok(None) };
    match (&mut event.kind, mark) {
        (HookKind::Prompt { .. }, _) if covered.is_none() => return Ok(None),
        (HookKind::Prompt { .. }, Some(mark)) if !is_known => {
            _ = make_private_folder(mark.parent().unwrap_or(data_folder));
            _ = std::fs::write(mark, "");
        }
        (HookKind::End { .. }, Some(mark)) => _ = std::fs::remove_file(mark),
        (HookKind::Tool { edited }, _) => {
            edited.iter_mut().for_each(|file| *file = event.folder.join(&*file));
            edited.retain(|file| {
                file.ancestors().find(|above| above.is_dir()).is_some_and(|above| activation.covers(above))
            });
        }
        _ => {}
    }
    Ok(Some((input, event)))
}

/// An empty file that is there from a conversation's first prompt to its end.
fn mark_of(data_folder: &Path, program: Program, id: &str) -> PathBuf {
    data_folder.join("agents/open").join(format!("{program}-{}", hex::encode(&Sha256::digest(id)[..8])))
}

/// Gives up on work that hangs or panics. The process then exits, which ends its thread.
fn in_time(work: impl FnOnce() -> Result<Reply> + Send + 'static) -> Result<Reply> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().stack_size(8 << 20).spawn(move || sender.send(work()))?;
    receiver.recv_timeout(TIMEOUT).map_err(|failure| match failure {
        mpsc::RecvTimeoutError::Timeout => {
            Error::failed(format!("it took over {} seconds", TIMEOUT.as_secs()))
        }
        mpsc::RecvTimeoutError::Disconnected => Error::failed("ovr crashed"),
    })?
}
