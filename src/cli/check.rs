//! `ovr check`.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::output;
use super::source::{Setup, SourceFlags};
use crate::error::{Error, Kind, Result};
use crate::model::{CheckResult, CheckRun, CheckState};
use crate::review::CheckListener;
use crate::text::safe;

#[derive(Debug, clap::Args)]
#[command(after_help = "Exit codes: 0 passed, 1 failed, 2 could not run, 3 does not count, 130 stopped.\n\
                        A check runs the agent's code with your rights.")]
pub struct Args {
    /// Its UUID or short id
    ticket: String,
    /// Print JSON; the commands' output then goes to standard error
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, flags: SourceFlags) -> Result<ExitCode> {
    let Setup { reviewer, folders, .. } = flags.open()?;
    let shown = reviewer.source.open(&args.ticket)?;
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // A second signal ends `ovr` at once. The supervisor then ends the check.
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&stop))?;
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    let run = reviewer.run_checks(&shown, &folders, &stop, &mut Printer { is_json: args.json });
    // Here, exit code 1 means only that a check failed.
    let run = run.map_err(|error| match error.kind {
        Kind::Refused => Error { kind: Kind::Invalid, ..error },
        _ => error,
    })?;
    if args.json {
        output::print_json(&run)?;
    } else {
        let details = Vec::from_iter(details(&run).iter().map(|line| format!("  {}", safe(line)))).join("\n");
        let (short_id, state) = (safe(&shown.ticket.short_id), run.state.plain());
        output::print(&format!("Check of {short_id}, round {}: {state}\n{details}", run.round))?;
    }
    Ok(ExitCode::from(match run.state {
        CheckState::Passed => 0,
        CheckState::Failed => 1,
        CheckState::DoesNotCount => 3,
        CheckState::Running | CheckState::Stopped | CheckState::NotRun => 130,
    }))
}

/// A line for each check, with any reasons why it does not count, and then the run's warnings.
pub fn details(run: &CheckRun) -> Vec<String> {
    let lines = |result: &CheckResult| {
        let objections = result.objections().into_iter().map(|objection| format!("  {objection}"));
        [format!("{}: {}", result.name, result.facts())].into_iter().chain(objections)
    };
    run.results.iter().flat_map(lines).chain(run.warnings()).collect()
}

struct Printer {
    is_json: bool,
}

impl Printer {
    fn print(&self, lines: &str) -> Result<()> {
        if self.is_json {
            output::note(lines);
            return Ok(());
        }
        output::print(lines)
    }
}

impl CheckListener for Printer {
    fn state_changed(&mut self, run: &CheckRun, index: usize) -> Result<()> {
        let result = &run.results[index];
        if result.state != CheckState::Running {
            return self.print("");
        }
        self.print(&format!("{}: {}", safe(&result.name), result.command))?;
        result.objections().iter().try_for_each(|why| self.print(&format!("This will not count. {why}")))
    }

    /// Each line gets a bar, so that the agent's code cannot imitate a line of ours.
    fn printed(&mut self, lines: &[String]) -> Result<()> {
        let barred = String::from_iter(lines.iter().map(|line| format!("│ {line}\n")));
        if barred.is_empty() { Ok(()) } else { self.print(&barred) }
    }
}
