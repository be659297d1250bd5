//! Flags, printing and exit codes. Each command has a file.

mod coverage;
mod output;
mod show;
mod source;
mod tickets;
mod verdict;
mod workflow;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Kind, Result};

/// Review and approve what coding agents deliver, and see what they left unsaid.
#[derive(Debug, Parser)]
#[command(name = "ovr", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    source: source::Choice,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Say which changes are explained, and which are not
    Coverage(coverage::Args),
    /// List the tickets
    Tickets(tickets::Args),
    /// Print all that is known of a ticket
    Show(show::Args),
    /// Approve a ticket's newest delivery
    Approve(verdict::ApproveArgs),
    /// Send a ticket's newest delivery back, with its open comments
    SendBack(verdict::Args),
    /// Gate, render and check the JSON artifacts under .claude/context
    #[command(subcommand)]
    Workflow(workflow::Command),
}

pub fn run() -> ExitCode {
    match dispatch(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // As a shell reports a program that SIGPIPE ended.
        Err(error) if error.kind == Kind::BrokenPipe => ExitCode::from(141),
        Err(error) => {
            output::report(&error);
            ExitCode::from(if error.kind == Kind::Refused { 1 } else { 2 })
        }
    }
}

fn dispatch(cli: Cli) -> Result<()> {
    match cli.command {
        Some(Command::Coverage(args)) => coverage::run(&args, cli.source),
        Some(Command::Tickets(args)) => tickets::run(&args, cli.source),
        Some(Command::Show(args)) => show::run(&args, cli.source),
        Some(Command::Approve(args)) => verdict::approve(args, cli.source),
        Some(Command::SendBack(args)) => verdict::send_back(args, cli.source),
        None => Ok(()),
        Some(Command::Workflow(command)) => workflow::run(command),
    }
}
