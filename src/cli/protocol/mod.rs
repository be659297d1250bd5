//! `ovr protocol`: the agent's commands, with the flags and output of `ovld protocol`.

mod flag;
mod help;
mod parse;
mod request;
mod table;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

pub use self::help::Help;
use self::parse::CommandLine;
use self::table::{COMMANDS, Command};
use super::output;
use crate::config::{Folders, agent_shell};
use crate::error::{Error, Kind, Result};
use crate::http::Client;
use crate::model::Json;
use crate::protocol::{Caller, Handler, Route, Transport};
use crate::store::Store;

/// A delivery's checkpoint and check can take a while in a large repository.
const TIMEOUT_MILLISECONDS: u64 = 120_000;

/// Runs the process's command line if it is a protocol call. These bypass clap, which would refuse
/// flags that `ovld` accepts and exit with another code; only their help is left to it.
pub fn intercept() -> Option<ExitCode> {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    if words == ["protocol"] {
        let error = Error::invalid("`ovr protocol` needs a command");
        output::report(&error.hint("`ovr protocol --help` lists them."));
        return Some(ExitCode::FAILURE);
    }
    let [first, name, flags @ ..] = &words[..] else { return None };
    let wants_help = ["help", "-h"].iter().any(|word| name == word)
        || flags.first().is_some_and(|flag| flag == "-h")
        || words.iter().any(|word| word == "--help");
    if first != "protocol" || wants_help {
        return None;
    }
    Some(match run(&name.to_string_lossy(), flags) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if error.kind != Kind::BrokenPipe {
                output::report(&error);
            }
            if may_be_sandboxed(&error) {
                output::note(SANDBOX_HINT);
            }
            ExitCode::FAILURE
        }
    })
}

const SANDBOX_HINT: &str = "hint: If an agent's sandbox stopped this, use the tools of ovr's MCP server, such as \
                            `explain` and `gaps`, which run outside it. `ovr setup` adds them.";

/// A sandbox blocks loopback, and writes outside the project. Where the data folder is read-only, no other
/// hint leads anywhere.
fn may_be_sandboxed(error: &Error) -> bool {
    let is_read_only = |folders: Folders| {
        let nearest = folders.data.ancestors().find(|folder| folder.exists());
        nearest.is_some_and(|folder| rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_err())
    };
    let has_failed = error.kind == Kind::Failed;
    match std::env::var_os("OVR_URL") {
        Some(_) => has_failed,
        None => has_failed && agent_shell().is_some() || Folders::find().is_ok_and(is_read_only),
    }
}

fn run(name: &str, words: &[OsString]) -> Result<()> {
    let command = find(name)?;
    let line = CommandLine::parse(command, words);
    line.ignored.iter().for_each(|ignored| output::note(&format!("warning: {ignored}")));
    let mut fields = line.fields(command)?;
    let transport = transport(fields.remove("timeout"))?;
    let route = request::complete(command.route, &mut fields, &line)?;
    if let Some(path) = line.path("file").filter(|_| command.uploads_file()) {
        let content = request::open_upload(path, &mut fields)?;
        let storage_path = transport.upload(&Json::of(&fields)?, content)?;
        fields.insert("storagePath".into(), storage_path.into());
    }
    let body = Json::of(&fields)?;
    drop(fields);
    print(route, &transport.call(route, &body)?)
}

fn find(name: &str) -> Result<&'static Command> {
    COMMANDS.iter().find(|command| command.names.contains(&name)).ok_or_else(|| {
        let nearest = parse::nearest(COMMANDS.iter().flat_map(|command| command.names).copied(), name);
        let guess = nearest.map(|known| format!("Did you mean `{known}`? ")).unwrap_or_default();
        Error::invalid(format!("unknown protocol command `{name}`"))
            .hint(format!("{guess}`ovr protocol --help` lists them."))
    })
}

fn transport(timeout: Option<Json>) -> Result<Box<dyn Transport>> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    let Some(url) = variable("OVR_URL") else {
        let store = Store::at(&Folders::find()?.data);
        super::init::follow_move(&store);
        return Ok(Box::new(Handler::new(Arc::new(store), Caller::Direct)));
    };
    let token = variable("OVR_TOKEN").ok_or_else(|| {
        Error::invalid("OVR_URL is set, but OVR_TOKEN is not")
            .hint("Set it to the server's token. `ovr serve` says where that is kept.")
    })?;
    let timeout = timeout.and_then(|timeout| timeout.read::<u64>()).filter(|&timeout| timeout > 0);
    Ok(Box::new(Client::new(&url, &token, Duration::from_millis(timeout.unwrap_or(TIMEOUT_MILLISECONDS)))?))
}

/// The parts of a response that are printed on their own.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Highlights {
    change_rationales: Json,
    warnings: Vec<String>,
    session: Json,
    ticket: Json,
}

/// JSON goes to standard output, and the lines that a shell or a person wants to standard error.
fn print(route: Route, response: &Json) -> Result<()> {
    let Highlights { change_rationales, warnings, session, ticket } = response.read().unwrap_or_default();
    output::print_json_text(if route == Route::Gaps { &change_rationales } else { response })?;
    for warning in warnings {
        output::note(&format!("warning: {warning}"));
    }
    if let Some(key) = session.string("sessionKey").filter(|_| route != Route::RecordWork) {
        output::note(&format!("\nSESSION_KEY={key}"));
    }
    if let Some(id) = ticket.string("id").filter(|_| matches!(route, Route::Prompt | Route::RecordWork)) {
        output::note(&format!("TICKET_ID={id}"));
    }
    Ok(())
}
