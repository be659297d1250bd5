//! Where an approved ticket's work stands in its repository.

use super::evidence::Share;
use super::lookup::Project;
use crate::error::Result;
use crate::git::{Objects, Oid, Worktree, unless_missing};
use crate::model::{RepoPath, TicketId, words};
use crate::review::Reviewer;
use crate::store::{Approval, ApprovedFile};

/// How many commits after the start of the work are searched for a file whose name they do not have.
const MOST_COMMITS: usize = 50;

words!(
    /// From the first step to the last. "Partly" is more than half.
    Standing, "standing" {
        Uncommitted = "uncommitted",
        PartlyCommitted = "partly committed",
        Committed = "committed",
        PartlyMerged = "partly merged",
        /// The main branch has it, or has had it.
        Merged = "merged",
    }
);

impl Reviewer {
    /// `None` if the ticket has no approval with changes, or its repository is not here.
    pub fn standing(&self, ticket_id: &TicketId) -> Result<Option<Standing>> {
        let Some((approval, mut files)) = self.approved_files(ticket_id)? else { return Ok(None) };
        let mut least = None::<Standing>;
        for folder in self.folders_of(&approval) {
            let Some(worktree) = Worktree::at(folder.as_path())? else { continue };
            let here = self.ask_repository(&worktree, &mut files, |project, own| project.standing(own))?;
            least = least.into_iter().chain(here).min();
            if files.is_empty() {
                break;
            }
        }
        Ok(least)
    }

    /// Whether the history of `head` has had all of the ticket's approved work in that repository.
    pub(crate) fn has_landed(
        &self,
        ticket_id: &TicketId,
        worktree: &Worktree,
        head: Option<Oid>,
    ) -> Result<bool> {
        let Some((_, mut files)) = self.approved_files(ticket_id)? else { return Ok(false) };
        let share = self.ask_repository(worktree, &mut files, |it, own| it.landed(own, head.as_slice()))?;
        Ok(share.is_some_and(Share::is_whole))
    }

    /// Takes this repository's files out of `files`, and asks about them if there are any.
    fn ask_repository<T>(
        &self,
        worktree: &Worktree,
        files: &mut Vec<ApprovedFile>,
        ask: impl FnOnce(&Project<'_>, &[ApprovedFile]) -> Result<T>,
    ) -> Result<Option<T>> {
        let objects = Objects::open(Some(worktree), None);
        let project = Project::new(self, worktree, &objects)?;
        let own = Vec::from_iter(files.extract_if(.., |file| project.vaults.contains(&file.project)));
        (!own.is_empty()).then(|| ask(&project, &own)).transpose()
    }

    fn approved_files(&self, ticket_id: &TicketId) -> Result<Option<(Approval, Vec<ApprovedFile>)>> {
        self.record_approvals_of(ticket_id)?;
        let Some(approval) = self.read_store(|db| db.newest_approval(ticket_id))? else { return Ok(None) };
        let mut files = self.store.read(|db| db.files_of_approval(&approval.verdict_id, u32::MAX))?;
        files.retain(|file| !file.follows_round);
        Ok(Some((approval, files)))
    }

    /// The project may have moved since.
    fn folders_of(&self, approval: &Approval) -> Vec<RepoPath> {
        let project = self
            .store
            .read(|db| db.find_ticket(&approval.ticket_id)?.project_id.map(|id| db.project(&id)).transpose());
        let now = project.ok().flatten().map(|project| project.root.as_path().into());
        approval.folders.iter().cloned().chain(now).collect()
    }
}

impl Project<'_> {
    fn standing(&self, files: &[ApprovedFile]) -> Result<Standing> {
        let [main, others] = self.worktree.main_and_other_tips()?;
        let merged = self.landed(files, &main)?;
        if merged.is_whole() {
            return Ok(Standing::Merged);
        }
        Ok(match self.landed(files, &others)? {
            committed if merged.is_most() && committed == merged => Standing::PartlyMerged,
            committed if committed.is_whole() => Standing::Committed,
            committed if committed.is_most() => Standing::PartlyCommitted,
            _ => Standing::Uncommitted,
        })
    }

    /// How much of `files` the commits of `tips` have had since the work began.
    fn landed(&self, files: &[ApprovedFile], tips: &[Oid]) -> Result<Share> {
        let paths = Vec::from_iter(files.iter().flat_map(ApprovedFile::names).cloned());
        let mut all = Vec::new();
        for file in files {
            let names = Vec::from_iter(file.names().cloned());
            let mut best = Share::of_parts(&file.patch, |_| false);
            let mut is_renamed = file.old_path.is_none();
            for commit in self.commits_since(file, tips, &paths)? {
                let Some(trees) = self.trees_if_changed(commit, &names)? else { continue };
                let renamed = self.objects.other_name([&trees[0], &trees[1]], &file.path)?;
                let names = names.iter().cloned().chain(renamed).collect();
                let shares = self.shares(file, &self.edit(&trees, names)?)?;
                best.iter_mut().zip(shares).for_each(|(best, here)| best.found = best.found.max(here.found));
                is_renamed |= self.objects.entry_in_places(&trees[1], &file.path)?.is_some();
                if is_renamed && best.iter().all(|share| share.is_whole()) {
                    break;
                }
            }
            if !file.patch.old.exists() && best.iter().all(|share| share.found == 0) {
                best = self.landed_under_another_name(file, tips)?.unwrap_or(best);
            }
            all.extend(best);
            all.extend(file.old_path.as_ref().map(|_| Share { found: is_renamed.into(), all: 1 }));
        }
        Ok(Share::sum(all))
    }

    /// For a new file that was renamed before its first commit, so that git never knew its approved name.
    fn landed_under_another_name(&self, file: &ApprovedFile, tips: &[Oid]) -> Result<Option<Vec<Share>>> {
        for commit in self.commits_since(file, tips, &[])?.into_iter().take(MOST_COMMITS) {
            let Some(trees) = unless_missing(self.trees_of(commit))? else { continue };
            if let Some(edit) = self.renamed_in(file, commit, &trees)?.first() {
                return self.shares(file, edit).map(Some);
            }
        }
        Ok(None)
    }
}
