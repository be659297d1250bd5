//! Commits exactly what was approved.

use std::collections::BTreeMap;
use std::process::Command;

use super::Reviewer;
use super::report::{assess, reported};
use crate::assess::FileReview;
use crate::config::{SourceKind, own_program};
use crate::diff::Run;
use crate::error::{Context, Error, Result};
use crate::git::{Committer, Oid};
use crate::history::{ApprovedRepository, CommitPlan, LoadedComparison, Scope};
use crate::model::{RepoPath, ReportedFile, TicketDetail, TicketId, Uncaptured};
use crate::text;

/// What `commit` has to tell, as it goes. Each is a sentence, which holds untrusted text.
pub enum CommitNews {
    Done(String),
    Note(String),
}

impl Reviewer {
    /// `ovr commit` as a process of its own, to which the console can hand its terminal.
    pub fn commit_command(&self, ticket_id: &TicketId) -> std::io::Result<Command> {
        let mut command = own_program()?;
        let source = if self.source.kind() == SourceKind::Local { "--local" } else { "--overlord" };
        command.args(["commit", "--pause", source, ticket_id]).env("OVR_HOME", self.store.folder());
        Ok(command)
    }

    /// Makes a commit in each repository of the approved delivery. git gets the terminal, for hooks and signing.
    pub fn commit(&self, shown: &TicketDetail, tell: &mut dyn FnMut(CommitNews) -> Result<()>) -> Result<()> {
        let (short_id, comparison) = (&shown.ticket.short_id, self.approved_comparison(shown)?);
        let assessment = assess(&comparison)?;
        let work = comparison.approved_work(&assessment)?;
        let (mut submodules, mut has_committed) = (BTreeMap::new(), false);
        // So that a conflict in one repository leaves all of them as they are.
        for repository in work.repositories.iter().filter(|_| work.repositories.len() > 1) {
            self.plan_commit(shown, repository, &Committer::open(&repository.worktree)?, &submodules)?;
        }
        for repository in &work.repositories {
            let committer = Committer::open(&repository.worktree)?;
            let plan = self.plan_commit(shown, repository, &committer, &submodules)?;
            let mut head = committer.head;
            if !plan.committed.is_empty() {
                let report = self.report_of(shown, &assessment, &|file, lines| {
                    in_commit(repository, &plan, file, lines)
                })?;
                let id = committer.commit(
                    repository.objects,
                    &plan.committed,
                    &plan.staged,
                    &report.commit_message(),
                )?;
                (head, has_committed) = (Some(id), true);
                tell(CommitNews::Done(describe(short_id, id, repository, &committer, &plan)))?;
                plan.notes.into_iter().try_for_each(|note| tell(CommitNews::Note(note)))?;
            }
            if let Some(head) = head.filter(|_| !repository.path.as_bytes().is_empty())
                && repository.holds_only_the_delivery(head)?
            {
                submodules.insert(repository.path.clone(), head);
            }
        }
        for missed in comparison.not_captured.iter().filter(|missed| missed.reason != Uncaptured::PutBack) {
            tell(CommitNews::Note(format!(
                "{} is left as it is: no checkpoint has its content.",
                missed.path
            )))?;
        }
        if !work.elsewhere.is_empty() {
            let places = Vec::from_iter(work.elsewhere.iter().map(ToString::to_string)).join(", ");
            let cause = format!(
                "{short_id} also has work in another worktree or branch, which is left as it is: {places}"
            );
            return Err(Error::refused(cause).hint("Commit or merge that with git."));
        }
        match assessment.files.is_empty() {
            _ if has_committed => Ok(()),
            true => {
                tell(CommitNews::Done(format!("{short_id} changed no file, so there is nothing to commit.")))
            }
            false => tell(CommitNews::Done(format!("All of {short_id} is committed already."))),
        }
    }

    fn plan_commit(
        &self,
        shown: &TicketDetail,
        repository: &ApprovedRepository<'_>,
        committer: &Committer,
        submodules: &BTreeMap<RepoPath, Oid>,
    ) -> Result<CommitPlan> {
        match repository.plan(committer, submodules)? {
            plan if plan.conflicts.is_empty() => Ok(plan),
            // The conflict is with a commit that came after the work's own.
            _ if self.has_landed(&shown.ticket.id, &repository.worktree, committer.head)? => {
                Ok(CommitPlan::default())
            }
            plan => Err(plan.conflict_error()),
        }
    }

    fn approved_comparison(&self, shown: &TicketDetail) -> Result<LoadedComparison> {
        let short_id = &shown.ticket.short_id;
        let review = format!("Review it with `ovr review {short_id}`.");
        let approval = shown
            .approval()
            .ok_or_else(|| Error::refused(format!("{short_id} is not approved")).hint(&review))?;
        let comparison = self.source.comparison(shown, &Scope::Delivered)?;
        let no_diff = comparison.no_diff.as_ref().map(|no_diff| no_diff.reason.clone());
        if let Some(reason) = no_diff.or_else(|| comparison.why_no_folders()) {
            let hint =
                format!("Commit with git: `ovr report {short_id} --format commit` prints the message.");
            return Err(Error::refused(reason).hint(hint)).context(|| format!("cannot commit {short_id}"));
        }
        if approval.tree != comparison.head
            || !comparison.joined.is_empty() && approval.places != comparison.place_commits()
        {
            return Err(Error::refused(format!("the files of {short_id} are not those that were approved"))
                .hint(review));
        }
        Ok(comparison)
    }
}

/// Names a file as its repository does, with its lines as the commit numbers them.
fn in_commit(
    repository: &ApprovedRepository<'_>,
    plan: &CommitPlan,
    file: &FileReview,
    lines: Option<Vec<Run>>,
) -> Option<ReportedFile> {
    let path = repository.name_of(&file.path)?.to_string();
    let Some([to_parent, to_commit, diff]) = plan.lines.get(&file.path) else {
        return Some(reported(path, Some(Vec::new())));
    };
    let renumber =
        |run: &Run| Run { old: to_parent.follow_range(&run.old), new: to_commit.follow_range(&run.new) };
    let is_in_commit = |run: &Run| {
        run.old.clone().any(|line| diff.follow(line).is_err())
            || diff.runs.iter().any(|it| it.new.start.max(run.new.start) < it.new.end.min(run.new.end))
    };
    Some(reported(path, lines.map(|runs| runs.iter().map(renumber).filter(is_in_commit).collect())))
}

fn describe(
    short_id: &str,
    id: Oid,
    repository: &ApprovedRepository<'_>,
    committer: &Committer,
    plan: &CommitPlan,
) -> String {
    let branch = committer.branch.as_deref().unwrap_or("a detached HEAD");
    let place = if repository.path.as_bytes().is_empty() {
        String::new()
    } else {
        format!(" in {}", repository.path)
    };
    let files = text::count(plan.lines.len(), "file");
    format!("Committed {short_id} as {:.10} on {branch}{place}: {files}.", id.to_string())
}
