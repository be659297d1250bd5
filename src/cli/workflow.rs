//! `ovr workflow`.

use std::path::{Path, PathBuf};

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};

use super::output;
use crate::error::{Context, Error, Result};
use crate::text::{count, safe};
use crate::workflow::{self, Gate, Render, Report, SessionUpdate, Severity};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Validate an artifact against a schema, and write a gate record
    Gate(GateArgs),
    /// Print an artifact as Markdown, if it passes its schema
    Render(RenderArgs),
    /// Check every artifact, record, rendering, reasoning log and workflow, and the session
    Sweep(SweepArgs),
    /// Update .claude/context/session.json, making it if need be
    Session(SessionArgs),
}

#[derive(Debug, Args)]
pub struct GateArgs {
    /// A JSON Schema file, or a built-in one such as builtin:prd
    #[arg(long, value_name = "FILE")]
    schema: PathBuf,
    /// The artifact
    #[arg(long, value_name = "FILE")]
    input: PathBuf,
    /// Where to write the record
    #[arg(long, value_name = "FILE")]
    gate: PathBuf,
    /// 1 to trim strings and remove unlisted keys, if the artifact then passes
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "1", value_parser = switch)]
    autofix: Option<bool>,
}

#[derive(Debug, Args)]
pub struct RenderArgs {
    /// project-brief, prd, ux-spec, architecture, test-plan, review-notes, story, epic, backlog or
    /// enhancement-classification. Any other type is rendered generically
    #[arg(value_name = "TYPE")]
    type_name: String,
    /// The artifact
    json: PathBuf,
    /// Replace this file in one step, instead of printing
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Validate against this schema, instead of the project's for the type
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct SweepArgs {
    /// Gate again with autofix, and render again
    #[arg(long)]
    fix: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Args)]
pub struct SessionArgs {
    /// The workflow that runs
    #[arg(long, value_name = "NAME")]
    set_workflow: Option<String>,
    /// The current step, such as 3, 2.5 or review
    #[arg(long, value_name = "STEP", value_parser = NonEmptyStringValueParser::new())]
    set_step: Option<String>,
    /// A route decision to validate and embed
    #[arg(long, value_name = "FILE")]
    set_route: Option<PathBuf>,
    /// Add to artifacts.generated; may be repeated
    #[arg(long, value_name = "PATH", value_parser = NonEmptyStringValueParser::new())]
    add_artifact: Vec<String>,
    /// Add to artifacts.schemas_used; may be repeated
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    add_schema: Vec<String>,
}

fn switch(value: &str) -> Result<bool, &'static str> {
    value.parse::<u64>().map(|times| times > 0).or(value.to_lowercase().parse()).map_err(|_| "use 1 or 0")
}

pub fn run(command: Command) -> Result<()> {
    let folder = &std::env::current_dir().context(|| "cannot find the current folder")?;
    match command {
        Command::Gate(args) => gate(folder, &args),
        Command::Render(args) => render(folder, &args),
        Command::Sweep(args) => sweep(folder, &args),
        Command::Session(SessionArgs { set_workflow, set_step, set_route, add_artifact, add_schema }) => {
            let update = SessionUpdate {
                workflow: set_workflow,
                step: set_step,
                route: set_route,
                artifacts: add_artifact,
                schemas: add_schema,
            };
            workflow::update_session(folder, &update)
        }
    }
}

fn gate(folder: &Path, args: &GateArgs) -> Result<()> {
    let autofix = args.autofix.unwrap_or(false);
    let outcome = workflow::gate(&Gate {
        folder,
        schema: &args.schema,
        input: &args.input,
        record: &args.gate,
        autofix,
    })?;
    let [input, record] = [&args.input, &args.gate].map(|path| safe(path.as_os_str().as_encoded_bytes()));
    for (path, meant) in outcome.near_misses() {
        output::note(&safe(format!(
            "warning: removed {path}; did you mean \"{meant}\"? Its value is kept in {record}"
        )));
    }
    if outcome.passed() {
        return Ok(());
    }
    let list: String = outcome.problems().iter().map(|problem| format!("\n  {}", safe(problem))).collect();
    let next = outcome
        .escalate_to
        .map_or_else(|| "Mend it and gate it again.".into(), |agent| format!("Escalate to {}.", safe(agent)));
    Err(Error::refused(format!("{input} fails its gate:{list}"))
        .hint(format!("{next} The record is {record}")))
}

fn render(folder: &Path, args: &RenderArgs) -> Result<()> {
    let (schema, out) = (args.schema.as_deref(), args.out.as_deref());
    let rendered =
        workflow::render(&Render { folder, type_name: &args.type_name, input: &args.json, schema, out })?;
    if !rendered.validated {
        output::note(&safe(format!(
            "warning: no schema is known for {}, so it was not validated; name one with --schema",
            args.type_name
        )));
    }
    if out.is_some() { Ok(()) } else { output::print(&rendered.markdown) }
}

fn sweep(folder: &Path, args: &SweepArgs) -> Result<()> {
    let report = if args.fix { workflow::sweep_and_fix(folder) } else { workflow::sweep(folder) }?;
    if args.json { output::print_json(&report) } else { output::print(&describe(&report)) }?;
    if report.ok {
        return Ok(());
    }
    let failed = Error::refused(format!("the sweep found {}", count(report.count(Severity::Error), "error")));
    Err(if args.fix {
        failed
    } else {
        failed.hint("`ovr workflow sweep --fix` gates and renders again where it can.")
    })
}

fn describe(report: &Report) -> String {
    let written = report.written.iter().map(|path| format!("wrote    {path}"));
    let skipped =
        report.skipped.iter().map(|skipped| format!("skipped  {}: {}", skipped.path, skipped.reason));
    let findings = report
        .findings
        .iter()
        .map(|finding| format!("{:8} {}: {}", finding.severity, finding.place(), finding.message));
    let summary = format!(
        "{} and {}: {}, {}, {} skipped",
        count(report.artifacts.len(), "artifact"),
        count(report.reasoning_logs.len(), "reasoning log"),
        count(report.count(Severity::Error), "error"),
        count(report.count(Severity::Warning), "warning"),
        report.skipped.len()
    );
    written.chain(findings).chain(skipped).chain([summary]).map(safe).collect::<Vec<_>>().join("\n")
}
