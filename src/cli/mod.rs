//! Flags, printing and exit codes. Each command has a file.

mod output;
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
}

#[derive(Debug, Subcommand)]
enum Command {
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
        None => Ok(()),
        Some(Command::Workflow(command)) => workflow::run(command),
    }
}
