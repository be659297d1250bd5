//! Checks: commands from the user's own config, run in the folders of a delivery.

mod output;
mod plan;
mod process;
mod supervisor;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

pub use supervisor::supervise_if_asked;

use super::Reviewer;
use crate::config::Folders;
use crate::error::{Context, Result};
use crate::model::{CheckRun, CheckState, DifferingFiles, TicketDetail};
use output::Output;
use plan::Plan;

/// Follows a run of checks. An error from it ends the run.
pub trait CheckListener {
    /// The check `index` has started or ended.
    fn state_changed(&mut self, run: &CheckRun, index: usize) -> Result<()>;

    /// Whole lines that the running check has just printed.
    fn printed(&mut self, _lines: &[String]) -> Result<()> {
        Ok(())
    }

    /// The running check's output and time so far, about ten times a second.
    fn progressed(&mut self, _run: &CheckRun) {}
}

impl Reviewer {
    /// Runs the checks of the delivery under review in turn, until `stop` is set, and stores any result.
    pub fn run_checks(
        &self,
        shown: &TicketDetail,
        folders: &Folders,
        stop: &AtomicBool,
        listener: &mut dyn CheckListener,
    ) -> Result<CheckRun> {
        let Plan { mut run, comparison, mut differing } = Plan::new(self, shown, folders)?;
        for index in 0..run.results.len() {
            if stop.load(Ordering::Relaxed) {
                run.results[index].state = CheckState::Stopped;
                break;
            }
            run.results[index].differed_before = DifferingFiles::of(&differing);
            run.results[index].state = CheckState::Running;
            listener.state_changed(&run, index)?;
            run_command(&mut run, index, stop, listener)?;

            let result = &mut run.results[index];
            if result.exit_code.is_some() {
                match comparison.delivered_folders() {
                    Ok(after) => {
                        let new = &after.differing - &differing;
                        (result.differed_after, differing) = (DifferingFiles::of(&new), after.differing);
                    }
                    Err(error) => {
                        result.unknown = Some(format!("The folder could not be read afterwards: {error}"))
                    }
                }
            }
            result.state = match result.exit_code {
                None => CheckState::Stopped,
                Some(_) if !result.objections().is_empty() => CheckState::DoesNotCount,
                Some(0) => CheckState::Passed,
                Some(_) => CheckState::Failed,
            };
            let is_last = result.state == CheckState::Stopped || result.unknown.is_some();
            listener.state_changed(&run, index)?;
            if is_last {
                break;
            }
        }
        run.state = run.results.iter().map(|result| result.state).min().unwrap_or(CheckState::NotRun);
        if run.has_result() {
            self.store.write(|db| db.set_check_run(&shown.ticket.id, &run))?;
        }
        Ok(run)
    }
}

/// Fills in the output, counts and time of check `index`, and its exit code unless it is stopped.
fn run_command(
    run: &mut CheckRun,
    index: usize,
    stop: &AtomicBool,
    listener: &mut dyn CheckListener,
) -> Result<()> {
    let (result, started) = (&run.results[index], Instant::now());
    let mut process = process::Process::start(&result.command, &result.folder)
        .context(|| format!("cannot start the check `{}`", result.name))?;
    let (mut output, mut reported) = (Output::default(), started);
    loop {
        if stop.load(Ordering::Relaxed) {
            process.stop();
        }
        let bytes = process.read()?;
        let has_ended = bytes.is_none();
        listener.printed(&match bytes {
            Some(bytes) => output.take(bytes),
            None => output.finish(),
        })?;
        if has_ended || reported.elapsed() >= process::LONGEST_WAIT {
            let result = &mut run.results[index];
            (result.output, result.lines_left_out, result.tests) =
                (output.text(), output.left_out, output.counter.total);
            result.milliseconds = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
            listener.progressed(run);
            reported = Instant::now();
        }
        if has_ended {
            run.results[index].exit_code = process.exit_code()?;
            return Ok(());
        }
    }
}
