//! Which commands are to run in which folders, or why none can.

use std::collections::BTreeSet;
use std::path::Path;

use crate::config::{Check, Config, Folders, agent_shell};
use crate::error::{Error, Result};
use crate::git::Worktree;
use crate::history::{DeliveredFolders, LoadedComparison, Scope};
use crate::model::{CheckResult, CheckRun, CheckState, RepoPath, TicketDetail};
use crate::review::Reviewer;
use crate::store;

pub(super) struct Plan {
    /// None of its checks has run yet.
    pub run: CheckRun,
    pub comparison: LoadedComparison,
    /// The files that are not as delivered, before any check.
    pub differing: BTreeSet<RepoPath>,
}

impl Plan {
    pub fn new(reviewer: &Reviewer, shown: &TicketDetail, folders: &Folders) -> Result<Self> {
        let (round, short_id) = (shown.delivery_under_review()?.round, &shown.ticket.short_id);
        let cannot = |why: &str| Error::refused(format!("checks cannot run on {short_id}")).hint(why);
        let comparison = reviewer.source.comparison(shown, &Scope::Delivered)?;
        if let Some(why) = comparison.why_no_folders() {
            return Err(cannot(&why));
        }
        let (judged, places) = (reviewer.request(shown, None, None)?, comparison.place_commits());
        let is_kept =
            |commit: &String| shown.checkpoints.iter().any(|it| it.capture.git_commit_id == *commit);
        let is_shown = |tree: &String| comparison.head.as_ref() == Some(tree) && places.values().all(is_kept);
        let tree = judged.tree.filter(is_shown).ok_or_else(|| {
            cannot(comparison.unknown.as_deref().unwrap_or("Its delivery has just changed. Try again."))
        })?;

        let DeliveredFolders { worktrees, differing } = comparison.delivered_folders()?;
        let (results, unchecked) = commands(&worktrees, folders)?;
        let run = CheckRun {
            state: CheckState::Running,
            delivery_id: judged.delivery_id,
            round,
            tree,
            places: if comparison.joined.is_empty() { judged.places } else { places },
            checkpoint_id: shown.newest_delivered_checkpoint().cloned(),
            reviewer: judged.reviewer,
            agent_shell: agent_shell().map(str::to_owned),
            results,
            unchecked,
            started_at: store::now(),
        };
        Ok(Self { run, comparison, differing })
    }
}

/// The checks of each worktree, and the worktrees that have none.
fn commands(worktrees: &[Worktree], folders: &Folders) -> Result<(Vec<CheckResult>, Vec<String>)> {
    // Read afresh, so that an open console gets a check that was just added.
    let (config, file) = (Config::load(folders)?, folders.config_file());
    let (mut results, mut unchecked) = (Vec::new(), Vec::new());
    for worktree in worktrees {
        let (root, main) = (&*worktree.root, main_folder(worktree));
        if file.canonicalize().is_ok_and(|file| file.starts_with(root)) {
            let cause =
                format!("{} lies in the folder under review, where the agent may write", file.display());
            return Err(Error::refused(cause).hint("To run checks, keep ovr's config outside that folder."));
        }
        let checks = Check::of_project(&config.checks, &[root, main]);
        unchecked.extend(checks.is_empty().then(|| root.display().to_string()));
        let suffix = format!(" in {}", root.file_name().unwrap_or_default().display());
        let suffix = if worktrees.len() > 1 { &*suffix } else { "" };
        results.extend(checks.into_iter().map(|check| CheckResult {
            name: format!("{}{suffix}", check.name.0),
            command: check.run.0.clone(),
            folder: root.to_owned(),
            state: CheckState::NotRun,
            exit_code: None,
            tests: None,
            differed_before: Default::default(),
            differed_after: Default::default(),
            unknown: None,
            milliseconds: 0,
            output: String::new(),
            lines_left_out: 0,
        }));
    }
    match worktrees.first().filter(|_| results.is_empty()) {
        Some(first) => Err(none_set(main_folder(first), &file)),
        None => Ok((results, unchecked)),
    }
}

/// The folder that the repository was cloned into, which names the project for all its worktrees.
fn main_folder(worktree: &Worktree) -> &Path {
    worktree.identity.parent().filter(|_| worktree.identity.ends_with(".git")).unwrap_or(&worktree.root)
}

fn none_set(project: &Path, file: &Path) -> Error {
    let quoted = toml::Value::from(project.display().to_string());
    Error::invalid(format!("no check is set for {}", project.display())).hint(format!(
        "Add one to {}, for example:\n\n[[checks]]\nname = \"tests\"\nrun = \"make test\"\nproject = {quoted}\n\n\
         Without `project`, it is for every project. A check runs the agent's code with your rights.",
        file.display()
    ))
}
