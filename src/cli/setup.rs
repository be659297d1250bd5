//! `ovr setup`

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output;
use crate::agents::setup::{Action, FileChange, Plan, trust_advice};
use crate::config::{Folders, is_on_path};
use crate::error::{Context, Error, Result};
use crate::git::Worktree;
use crate::model::Program;
use crate::store::{Store, VersionControl};
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agents to set up; without any, each one on PATH
    #[arg(value_name = "AGENT", ignore_case = true, value_parser = program())]
    agents: Vec<Program>,
    /// Turn the hooks on in every git repository, not just this one
    #[arg(long)]
    everywhere: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take out what `ovr setup` added, for all projects
    #[arg(long)]
    remove: bool,
}

pub fn program() -> impl TypedValueParser<Value = Program> {
    PossibleValuesParser::new(Program::ALL.iter().map(|program| program.word())).try_map(|word| word.parse())
}

pub fn run(args: &Args, folders: &Folders) -> Result<()> {
    let mut programs = args.agents.clone();
    if programs.is_empty() {
        // An agent may have been uninstalled since it was set up.
        programs.extend(Program::ALL.iter().filter(|&&program| args.remove || is_on_path(program.word())));
    }
    if programs.is_empty() {
        return Err(Error::not_found("none of claude, codex, gemini and opencode is on PATH")
            .hint("Install one, or name it: `ovr setup claude`."));
    }
    let project = if args.remove || args.everywhere { None } else { project_here(&folders.data)? };
    let mut failed = Vec::new();
    for &program in &programs {
        if let Err(error) = set_up(program, args, project.as_ref(), &folders.data) {
            output::report(&error);
            failed.push(program.title());
        }
    }
    if failed.len() < programs.len() && !args.remove {
        let is = if args.dry_run { "would be" } else { "is" };
        output::print(&match &project {
            _ if args.everywhere => format!("ovr {is} on in every git repository."),
            Some(Project { root, .. }) => {
                format!("ovr {is} on in {}.", text::safe(root.display().to_string()))
            }
            None => "This folder is in no git repository, so nothing was turned on. Run `ovr setup` in one, \
                     pass --everywhere, or run `ovr init` here first."
                .into(),
        })?;
    }
    match failed[..] {
        [] if args.dry_run => output::print("Nothing was written."),
        [] if args.remove => Ok(()),
        [] => output::print("Start a new conversation and work as usual. Then run `ovr` to review."),
        _ => Err(Error::invalid(format!("nothing was changed for {}", failed.join(", ")))),
    }
}

struct Project {
    identity: PathBuf,
    root: PathBuf,
}

fn project_here(data_folder: &Path) -> Result<Option<Project>> {
    let here = std::env::current_dir().context(|| "cannot find the working directory")?;
    if let Some(Worktree { identity, root, .. }) = Worktree::discover(&here)? {
        return Ok(Some(Project { identity, root }));
    }
    let store = Store::at(data_folder);
    let plain = store.file().exists().then(|| store.read(|db| db.plain_project_around(&here))).transpose()?;
    let plain = plain.flatten().filter(|project| project.version_control == VersionControl::Folder);
    Ok(plain.map(|project| Project { identity: project.identity, root: project.root }))
}

fn set_up(program: Program, args: &Args, project: Option<&Project>, data_folder: &Path) -> Result<()> {
    let action = if args.remove { Action::Remove } else { Action::Add };
    let mut plan = Plan::new(program, action, data_folder)?;
    plan.activation.everywhere |= args.everywhere && !args.remove;
    project.iter().for_each(|project| plan.activation.add_project(&project.identity));
    if !args.dry_run {
        plan.apply(data_folder)?;
    }
    let row = |file: &FileChange| {
        let verb = match (file.changes(), action, args.dry_run) {
            (false, ..) => "unchanged",
            (true, Action::Add, false) => "added",
            (true, Action::Add, true) => "would add",
            (true, Action::Remove, false) => "removed",
            (true, Action::Remove, true) => "would remove",
        };
        [format!("  {verb}"), file.path.display().to_string(), file.purpose.to_owned()]
    };
    output::print(&format!("{}\n{}", program.title(), output::table(plan.files.iter().map(row).collect())))?;
    match trust_advice(program).filter(|_| action == Action::Add) {
        Some(advice) => output::print(&format!("  {advice}")),
        None => Ok(()),
    }
}
