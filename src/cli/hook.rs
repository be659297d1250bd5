//! `ovr hook` and `ovr mcp`, which an agent runs.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use super::output;
use super::setup::program;
use crate::agents::{hook, mcp, waiter};
use crate::config::Folders;
use crate::error::Result;
use crate::model::Program;

#[derive(Debug, clap::Args)]
struct DataFolder {
    /// The data folder, in place of the one that the environment names
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl DataFolder {
    fn find(self) -> Result<PathBuf> {
        self.data_dir.map_or_else(|| Ok(Folders::find()?.data), Ok)
    }
}

/// Take one of an agent's events on standard input; `ovr setup` has the agent run this
#[derive(Debug, Parser)]
pub struct HookArgs {
    #[arg(ignore_case = true, value_parser = program())]
    agent: Program,
    #[command(flatten)]
    data: DataFolder,
    /// Wait for a send-back or an answer, then print it on standard error and exit with 2
    #[arg(long)]
    wait: bool,
}

#[derive(Debug, clap::Args)]
pub struct McpArgs {
    /// The agent that runs this server
    #[arg(long, ignore_case = true, value_parser = program())]
    agent: Option<Program>,
    #[command(flatten)]
    data: DataFolder,
}

/// Runs `ovr hook` before the other commands' flags are even built. It runs on every event of every
/// project, and must not exit with 2 on bad usage, which an agent takes for a refusal.
pub fn intercept() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|command| command == "hook")?;
    let words = ["ovr hook".into()].into_iter().chain(std::env::args_os().skip(2));
    Some(match HookArgs::try_parse_from(words) {
        Ok(args) => run(args),
        Err(usage) => {
            _ = usage.print();
            ExitCode::SUCCESS
        }
    })
}

pub fn run(HookArgs { agent, data, wait }: HookArgs) -> ExitCode {
    let mut input = Vec::new();
    // All of it is read, even where the hooks are off, so that the agent meets no closed pipe.
    _ = std::io::stdin().read_to_end(&mut input);
    let Ok(data_folder) = data.find().inspect_err(output::report) else { return ExitCode::SUCCESS };
    if !wait {
        hook::run(agent, &data_folder, &input).map(|reply| writeln!(std::io::stdout(), "{reply}"));
    } else if let Some(message) = waiter::wait(agent, &data_folder, &input) {
        output::note(&message);
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

pub fn serve_mcp(args: McpArgs) -> Result<()> {
    mcp::serve(args.agent, &args.data.find()?)
}
