//! Works out a repository's commit, and its index afterwards, without writing anything.

use std::collections::BTreeMap;

use super::file::{ApprovedFile, Versions};
use super::{ApprovedRepository, Item};
use crate::coverage::State;
use crate::diff::{self, LineMap, Run, Winner};
use crate::error::{Error, Result};
use crate::git::{Change, Committer, Entry, FileEntry, Mode, Oid, Tree};
use crate::model::{RepoPath, first_lines};

#[derive(Default)]
pub struct CommitPlan {
    /// From `HEAD`, and from the index.
    pub committed: Vec<Change>,
    pub staged: Vec<Change>,
    /// For each file in the commit: from the base to `HEAD`, from the delivery to the commit, and the commit's diff.
    pub lines: BTreeMap<RepoPath, [LineMap; 3]>,
    /// What the user should know afterwards, a sentence each.
    pub notes: Vec<String>,
    /// The files whose change does not apply. With any, the rest of the plan is of no use.
    pub conflicts: Vec<String>,
}

impl CommitPlan {
    pub fn conflict_error(self) -> Error {
        let names = first_lines(self.conflicts, 1_000).join(", ");
        Error::refused(format!("the approved change does not apply to HEAD, in {names}")).hint(
            "Those lines were changed by a later commit, or rest on other uncommitted work. Commit that first, \
             or commit with git: `ovr report --format commit` prints the message.",
        )
    }
}

impl ApprovedRepository<'_> {
    /// `submodules` has the commits that were just made in those, by their paths in the review.
    pub fn plan(&self, committer: &Committer, submodules: &BTreeMap<RepoPath, Oid>) -> Result<CommitPlan> {
        let head = self.objects.tree_of(committer.head)?;
        let follows_delivery = match self.head_at_delivery {
            Some(then) => self.worktree.merge_base(then, committer.head.as_slice())? == Some(then),
            None => true,
        };
        let mut plan = CommitPlan::default();
        for item in &self.items {
            let mut versions = self.versions(item)?;
            if let Some(&commit) = submodules.get(&self.path.join(item.path.as_bytes())) {
                versions.delivered = Some(Entry::object(Mode::Submodule, commit));
            }
            let is_unregistered = item.review.is_none()
                && versions.delivered.as_ref().is_some_and(|entry| entry.mode == Mode::Submodule)
                && self.find(&head, item)?.1.or(self.find(committer.index(), item)?.1).is_none();
            if is_unregistered {
                continue;
            }
            let file = ApprovedFile::new(self.objects, versions, item.review, self.read_on_disk(&item.path))?;
            if !self.add_file(&mut plan, item, &file, (&head, follows_delivery), committer.index())? {
                plan.conflicts.push(self.path.join(item.path.as_bytes()).to_string());
            }
        }
        if plan.committed.is_empty() || !plan.conflicts.is_empty() {
            return Ok(plan);
        }
        for change in plan.committed.iter().filter(|change| committer.may_differ(&change.path)) {
            if self.is_edited_on_disk(change)? {
                return Ok(plan);
            }
        }
        Err(self.not_on_disk())
    }

    fn read_on_disk(&self, path: &RepoPath) -> Vec<u8> {
        let file = self.worktree.root.join(path.as_path());
        file.is_file().then(|| std::fs::read(file).ok()).flatten().unwrap_or_default()
    }

    /// Whether the file on disk differs from `HEAD` at a place that `change` changes. It may have been edited further there.
    fn is_edited_on_disk(&self, change: &Change) -> Result<bool> {
        let (old, new) = (self.objects.load(change.old.as_ref())?, self.objects.load(change.new.as_ref())?);
        let approved = diff::runs(old.text(), new.text())?;
        if approved.is_empty() || old.mode != new.mode {
            return Ok(true);
        }
        let on_disk = diff::runs(old.text(), &self.read_on_disk(&change.path))?;
        let is_touched = |run: &Run| {
            let next = on_disk.get(on_disk.partition_point(|edit| edit.old.end < run.old.start));
            next.is_some_and(|edit| edit.old.start <= run.old.end)
        };
        Ok(approved.iter().any(is_touched))
    }

    /// A commit would leave the working tree looking as if it undid the change.
    fn not_on_disk(&self) -> Error {
        let branch =
            self.branch.as_ref().map(|name| format!(" It was delivered on {name}.")).unwrap_or_default();
        Error::refused(format!(
            "neither HEAD nor the files in {} have the approved change",
            self.worktree.root.display()
        ))
        .hint(format!(
            "It may be committed on another branch already, or stashed, renamed or reverted.{branch}"
        ))
    }

    /// The name under which `tree` has the file, and the file.
    fn find<'a>(&self, tree: &Tree, item: &'a Item<'_>) -> Result<(&'a RepoPath, FileEntry)> {
        for name in [&item.path].into_iter().chain(&item.old_path) {
            if let found @ Some(_) = self.objects.entry(tree, name)? {
                return Ok((name, found));
            }
        }
        Ok((&item.path, None))
    }

    fn versions(&self, item: &Item<'_>) -> Result<Versions> {
        let entry = |tree: &Tree| self.find(tree, item).map(|(_, entry)| entry);
        Ok(Versions {
            base: entry(&self.base)?,
            clean_base: entry(&self.clean_base)?,
            delivered: entry(&self.delivered)?,
            committed: entry(&self.committed)?,
        })
    }

    /// The file as a commit at the moment of the delivery would have had it; `None` if the change does not apply.
    pub(super) fn applied_to_delivery(&self, item: &Item<'_>) -> Result<Option<FileEntry>> {
        let file = ApprovedFile::new(self.objects, self.versions(item)?, item.review, Vec::new())?;
        file.apply_to(&file.versions.committed, true)
    }

    /// False if the file's change does not apply.
    fn add_file(
        &self,
        plan: &mut CommitPlan,
        item: &Item<'_>,
        file: &ApprovedFile<'_>,
        (head, follows_delivery): (&Tree, bool),
        index: &Tree,
    ) -> Result<bool> {
        let (name, before) = self.find(head, item)?;
        let Some(after) = file.apply_to(&before, follows_delivery)? else { return Ok(false) };
        let owns_name = item.review.is_none_or(|review| review.coverage.lineless != Some(State::OtherTicket));
        let new_name = if owns_name { &item.path } else { name };
        let mut wanted = vec![(new_name, after.clone())];
        if let Some(old_name) = item.old_path.as_ref().filter(|_| owns_name) {
            // With both names in `HEAD`, the new one must be the work's and not somebody else's file.
            let left = self.objects.entry(head, old_name)?;
            let was_copied = self.objects.entry(&self.committed, &item.path)?.is_some()
                && file.alike(&left, &self.objects.entry(&self.committed, old_name)?)?;
            if left.is_some() && name != old_name && !was_copied {
                return Ok(false);
            }
            wanted.push((old_name, None));
        }
        let committed = self.changes_from(head, wanted)?;
        if committed.is_empty() {
            return Ok(true);
        }
        plan.committed.extend(committed);
        let text = |entry: &FileEntry| self.objects.load(entry.as_ref()).map(|file| file.into_text());
        let (old, new, versions) = (text(&before)?, text(&after)?, &file.versions);
        let maps = [
            LineMap::between(&text(&versions.base)?, &old)?,
            LineMap::between(&text(&versions.delivered)?, &new)?,
            LineMap::between(&old, &new)?,
        ];
        plan.lines.insert(self.path.join(item.path.as_bytes()), maps);

        let (staged_name, staged) = self.find(index, item)?;
        let restaged =
            self.restage(plan, (staged_name, &staged), file, [&before, &after], follows_delivery)?;
        let mut wanted = vec![(if owns_name { new_name } else { staged_name }, restaged)];
        for old_name in item.old_path.iter().filter(|_| owns_name) {
            // Edits that are staged under the old name follow the file, unless the new name is staged too.
            let is_as_in_head =
                file.alike(&self.objects.entry(index, old_name)?, &self.objects.entry(head, old_name)?)?;
            wanted.extend((staged_name == old_name || is_as_in_head).then_some((old_name, None)));
        }
        plan.staged.extend(self.changes_from(index, wanted)?);
        Ok(true)
    }

    /// The index's entry once the commit has changed the file from `before` to `after`.
    fn restage(
        &self,
        plan: &mut CommitPlan,
        (name, staged): (&RepoPath, &FileEntry),
        file: &ApprovedFile<'_>,
        [before, after]: [&FileEntry; 2],
        follows_delivery: bool,
    ) -> Result<FileEntry> {
        let is_delivered_submodule = staged.as_ref().is_some_and(|entry| entry.mode == Mode::Submodule)
            && file.alike(staged, &self.objects.entry(&self.delivered, name)?)?;
        if file.alike(staged, before)?
            || staged.is_none() && !file.on_disk.is_empty()
            || is_delivered_submodule
        {
            return Ok(after.clone());
        }
        let is_draft = self.is_draft(name, staged, file)?;
        // The index may be the last place that has an edit of a file which the agent deleted.
        if after.is_none() && !is_draft {
            return Ok(staged.clone());
        }
        if !is_draft && let Some(merged) = file.apply_to(staged, follows_delivery)? {
            return Ok(merged);
        }
        if let Some(merged) = file.merge([before, staged, after], Winner::Neither)? {
            return Ok(merged);
        }
        if let Some(draft) = staged.as_ref().filter(|_| is_draft) {
            let id = self.objects.id_of(draft)?;
            plan.notes.push(format!(
                "The commit replaces a draft of {name} that was staged. `git show {id}` prints it."
            ));
        }
        let winner = if is_draft { Winner::Ours } else { Winner::Theirs };
        Ok(file.merge([before, staged, after], winner)?.unwrap_or_else(|| staged.clone()))
    }

    /// Whether it was staged during the work, and then edited further before the delivery.
    fn is_draft(&self, name: &RepoPath, staged: &FileEntry, file: &ApprovedFile<'_>) -> Result<bool> {
        Ok(self.staged_during_work.get(name) == Some(&self.objects.fingerprint(staged.as_ref())?)
            && !file.alike(staged, &file.versions.base)?)
    }

    fn changes_from(&self, tree: &Tree, wanted: Vec<(&RepoPath, FileEntry)>) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (path, new) in wanted {
            let old = self.objects.entry(tree, path)?;
            if !self.objects.alike(old.as_ref(), new.as_ref())? {
                changes.push(Change { path: path.clone(), old_path: None, old, new });
            }
        }
        Ok(changes)
    }
}
