//! Flags, printing and exit codes. Each command has a file.

mod check;
mod commit;
mod console;
mod coverage;
mod doctor;
mod hook;
mod init;
mod install;
mod output;
mod protocol;
mod prune;
mod range;
mod report;
mod serve;
mod setup;
mod show;
mod source;
mod tickets;
mod verdict;
mod verify;
mod why;
mod workflow;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::config::Folders;
use crate::console::Start;
use crate::error::{Kind, Result};

/// Review and approve what coding agents deliver, and see what they left unsaid.
#[derive(Debug, Parser)]
#[command(name = "ovr", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    source: source::SourceFlags,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum Command {
    /// Plug ovr into your coding agents, and turn it on for this project
    Setup(setup::Args),
    /// Open the console on one ticket's review
    Review(console::ReviewArgs),
    /// Review a range or the working tree, without a ticket
    Diff(console::DiffArgs),
    /// Open the console on a sample project, in a temporary folder
    Demo,
    /// Say which changes are explained, and which are not
    Coverage(coverage::Args),
    /// List the tickets
    Tickets(tickets::Args),
    /// Print all that is known of a ticket
    Show(show::Args),
    /// Run the checks from your config on a ticket's newest delivery
    Check(check::Args),
    /// Approve a ticket's newest delivery
    Approve(verdict::ApproveArgs),
    /// Send a ticket's newest delivery back, with its open comments
    SendBack(verdict::Args),
    /// Commit exactly what was approved, and leave all else as it is
    Commit(commit::Args),
    /// Print a ticket's story as a pull request's description, a commit message or a rationale file
    Report(report::Args),
    /// Exit 1, naming the lines, unless every change in a range of commits was approved
    Verify(verify::Args),
    /// Print the rationale, ticket, reviewer and comments behind a line
    Why(why::Args),
    /// Register this folder; in a plain folder, turn version control on
    Init,
    /// Drop the checkpoints of long-finished tickets, after asking
    Prune(prune::Args),
    /// The agent's side, with the flags and output of `ovld protocol`
    #[command(subcommand)]
    Protocol(protocol::Help),
    /// Take one of an agent's events on standard input; `ovr setup` has the agent run this
    Hook(hook::HookArgs),
    /// Serve the agent's tools over MCP, on standard input and output
    Mcp(hook::McpArgs),
    /// Serve the protocol over HTTP, with signed upload and download URLs
    Serve(serve::Args),
    /// Print an instruction for agents, to put in AGENTS.md or CLAUDE.md
    AgentGuide,
    /// Check the config, source, login, checkout, store, git, agents and terminal
    Doctor,
    /// Gate, render and check the JSON artifacts under .claude/context
    #[command(subcommand)]
    Workflow(workflow::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
    /// Print the licences of the bundled syntax grammars
    #[command(alias = "licenses")]
    Notices,
}

pub fn run() -> ExitCode {
    if let Some(code) = hook::intercept().or_else(protocol::intercept) {
        return code;
    }
    match dispatch(Cli::parse()) {
        Ok(code) => code,
        // As a shell reports a program that SIGPIPE ended.
        Err(error) if error.kind == Kind::BrokenPipe => ExitCode::from(141),
        Err(error) => {
            output::report(&error);
            ExitCode::from(if error.kind == Kind::Refused { 1 } else { 2 })
        }
    }
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    let done = match cli.command {
        None => console::open(cli.source, Start::Inbox),
        Some(Command::Review(args)) => console::open(cli.source, Start::Ticket(args.ticket)),
        Some(Command::Diff(args)) => console::diff(args),
        Some(Command::Demo) => console::demo(),
        Some(Command::Coverage(args)) => coverage::run(&args, cli.source),
        Some(Command::Tickets(args)) => tickets::run(&args, cli.source),
        Some(Command::Show(args)) => show::run(&args, cli.source),
        Some(Command::Check(args)) => return check::run(&args, cli.source),
        Some(Command::Approve(args)) => verdict::approve(args, cli.source),
        Some(Command::SendBack(args)) => verdict::send_back(args, cli.source),
        Some(Command::Commit(args)) => return commit::run(&args, cli.source),
        Some(Command::Report(args)) => report::run(&args, cli.source),
        Some(Command::Verify(args)) => verify::run(&args, cli.source),
        Some(Command::Why(args)) => why::run(&args, cli.source),
        Some(Command::Init) => init::run(&Folders::find()?),
        Some(Command::Prune(args)) => prune::run(&args, &Folders::find()?),
        Some(Command::Protocol(never)) => match never {},
        Some(Command::Setup(args)) => setup::run(&args, &Folders::find()?),
        Some(Command::Hook(args)) => Ok(_ = hook::run(args)),
        Some(Command::Mcp(args)) => hook::serve_mcp(args),
        Some(Command::Serve(args)) => serve::run(&args, &Folders::find()?),
        Some(Command::AgentGuide) => output::print(crate::protocol::GUIDE.trim_end()),
        Some(Command::Doctor) => doctor::run(cli.source),
        Some(Command::Workflow(command)) => workflow::run(command),
        Some(Command::Completions { shell }) => install::completions(shell, Cli::command()),
        Some(Command::Man) => install::man(Cli::command()),
        Some(Command::Notices) => install::notices(),
    };
    done.map(|()| ExitCode::SUCCESS)
}
