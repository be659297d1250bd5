//! Whether every change between the two ends of a range was approved.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::lookup::{Edit, Project, earlier_names};
use crate::diff::Lines;
use crate::error::{Error, Result};
use crate::git::{Change, Objects, Oid, Worktree};
use crate::model::{RepoPath, TicketId, VerdictId, words};
use crate::patch::{Origin, Replay};
use crate::review::Reviewer;
use crate::store::ApprovedFile;

/// How many of a file's approvals are searched for a rename.
const MOST_RENAMES: usize = 50;

#[derive(Debug, Default, Serialize)]
pub struct Verification {
    pub approved: bool,
    /// `None` for a commit without a parent.
    pub base: Option<String>,
    pub head: String,
    /// How many changed.
    pub files: usize,
    /// Those whose approvals account for some of the change.
    pub tickets: Vec<ApprovedTicket>,
    pub unapproved: Vec<Unapproved>,
    pub notices: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ApprovedTicket {
    pub id: TicketId,
    pub short_id: String,
    pub title: String,
    pub reviewer: String,
    /// The files in which some of its approved hunks are not at the end of the range.
    pub missing: Vec<RepoPath>,
}

#[derive(Debug, Serialize)]
pub struct Unapproved {
    pub path: RepoPath,
    pub kind: UnapprovedKind,
    /// From 1: in the base for a removed line, and else in the head. `None` for a change without lines.
    pub line: Option<usize>,
    /// The line, or what changed.
    pub text: String,
}

words!(UnapprovedKind, "kind of change" {
    Added = "added",
    Removed = "removed",
    /// Approved lines are missing above this one, from a hunk that is otherwise there.
    LeftOut = "left-out",
    Renamed = "renamed",
    Mode = "mode",
    /// Of a binary file, a link, a submodule or an empty file.
    Content = "content",
});

struct Verifier<'a> {
    project: Project<'a>,
    base: Option<Oid>,
    /// All the names of the changed files.
    paths: Vec<RepoPath>,
    /// The names of the files of each approval that were applied, each with the name that it has now.
    used: BTreeMap<VerdictId, BTreeMap<RepoPath, RepoPath>>,
    found: Verification,
}

impl Reviewer {
    pub fn verify(&self, worktree: &Worktree, range: &str) -> Result<Verification> {
        let objects = Objects::open(Some(worktree), None);
        let (base, head) = ends(worktree, &objects, range)?;
        let project = Project::new(self, worktree, &objects)?;
        let mut notices = self.record_earlier_approvals(&project.vaults)?;
        if !worktree.merge_heads()?.is_empty() {
            notices.push("A merge is in progress. It is in no commit yet, so it was not verified.".into());
        }
        let trees = [objects.tree_of(base)?, objects.tree_of(Some(head))?];
        let changes = objects.pair_renames(objects.changes_in_places(&trees[0], &trees[1])?.0)?;
        let paths = changes.iter().flat_map(Change::names).cloned().collect();
        let (files, head) = (changes.len(), head.to_string());
        let found =
            Verification { base: base.map(|id| id.to_string()), head, files, notices, ..Default::default() };
        let mut verifier = Verifier { project, base, paths, used: BTreeMap::new(), found };
        for change in verifier.pair_approved_renames(changes)? {
            let edit = verifier.project.edit(&trees, change.names().cloned().collect())?;
            verifier.verify_file(&change, &edit)?;
        }
        let Verifier { project, used, mut found, .. } = verifier;
        for (id, names) in used {
            let (approval, files) =
                self.store.read(|db| Ok((db.approval(&id)?, db.files_of_approval(&id, u32::MAX)?)))?;
            let verdicts = self.store.read(|db| db.verdicts(&approval.ticket_id))?;
            let verdict = verdicts.into_iter().find(|verdict| verdict.id == id).unwrap_or_default();
            let warning = verdict.shell_warning();
            found.notices.extend(warning.map(|warning| format!("{}: {warning}", approval.short_id)));
            let mut missing = Vec::new();
            for file in files.iter().filter(|it| !it.follows_round && project.vaults.contains(&it.project)) {
                let now = file.names().chain(names.get(&file.path)).cloned().collect();
                let shares = project.shares(file, &project.edit(&trees, now)?)?;
                missing.extend(shares.iter().any(|share| share.found == 0).then(|| file.path.clone()));
            }
            let (id, short_id, title) = (approval.ticket_id, approval.short_id, approval.title);
            found.tickets.push(ApprovedTicket { id, short_id, title, reviewer: verdict.reviewer, missing });
        }
        found.tickets.sort_by_key(|ticket| (ticket.short_id.len(), ticket.short_id.clone()));
        Ok(Verification { approved: found.unapproved.is_empty(), ..found })
    }
}

/// The commit at which the range forks off, and its last.
fn ends(worktree: &Worktree, objects: &Objects, range: &str) -> Result<(Option<Oid>, Oid)> {
    const UNSHALLOW: &str = "If this is a shallow clone, run `git fetch --unshallow`.";
    let end = |name: &str| worktree.resolve(if name.is_empty() { "HEAD" } else { name });
    if let Some((left, right)) = range.split_once("...").or_else(|| range.split_once("..")) {
        let (left, head) = (end(left)?, end(right)?);
        let none =
            || Error::invalid(format!("the two ends of `{range}` have no common ancestor")).hint(UNSHALLOW);
        return Ok((Some(worktree.merge_base(left, &[head])?.ok_or_else(none)?), head));
    }
    let head = end(range.strip_suffix("^!").ok_or_else(|| {
        Error::invalid(format!("`{range}` is no range"))
            .hint("Give one such as origin/main..HEAD, or 'HEAD^!' for one commit.")
    })?)?;
    if worktree.is_cut_off_at(head)? {
        return Err(Error::invalid(format!("this clone lacks the commit before `{range}`")).hint(UNSHALLOW));
    }
    Ok((objects.commit(head)?.parents.first().copied(), head))
}

impl Verifier<'_> {
    /// The names that approved renames gave the file `from`, one after the other.
    fn approved_names(&self, from: &RepoPath) -> Result<Vec<(RepoPath, ApprovedFile)>> {
        let (mut names, mut pending) = (Vec::<(RepoPath, ApprovedFile)>::new(), vec![from.clone()]);
        while let Some(name) = pending.pop() {
            for file in self.project.files_named(&name, MOST_RENAMES)? {
                if file.old_path.as_ref() == Some(&name) && names.iter().all(|(known, _)| *known != file.path)
                {
                    pending.push(file.path.clone());
                    names.push((file.path.clone(), file));
                }
            }
        }
        Ok(names)
    }

    /// A file that was renamed and then rewritten shares too little with itself for git to pair it.
    fn pair_approved_renames(&self, changes: Vec<Change>) -> Result<Vec<Change>> {
        let (deleted, mut changes): (Vec<_>, Vec<_>) = changes.into_iter().partition(|it| it.new.is_none());
        for gone in deleted {
            let names = self.approved_names(&gone.path)?;
            let is_it = |it: &&mut Change| it.old.is_none() && names.iter().any(|(name, _)| *name == it.path);
            match changes.iter_mut().find(is_it) {
                Some(added) => (added.old, added.old_path) = (gone.old, Some(gone.path)),
                None => changes.push(gone),
            }
        }
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(changes)
    }

    fn verify_file(&mut self, change: &Change, edit: &Edit<'_>) -> Result<()> {
        let mut files = self.project.candidates(edit)?;
        // Of two copies of a renamed file, only one is that file.
        files.retain(|file| {
            let is_used = self.used.get(&file.verdict_id).is_some_and(|used| used.contains_key(&file.path));
            !is_used || file.names().any(|name| edit.names.contains(name))
        });
        let replay = self.replay(&files, edit)?;
        let mut applied = Vec::from_iter(replay.applied.iter().map(|&(index, _)| &files[index]));
        let names = change.old_path.as_ref().map(|from| self.approved_names(from)).transpose()?;
        let rename = names.iter().flatten().find(|(name, _)| *name == change.path);
        let elsewhere = applied.iter().map(|file| &file.path).find(|path| **path != change.path);
        let path = &change.path;
        match (change.old_path.as_ref(), rename) {
            (_, Some((_, file))) => applied.push(file),
            (Some(from), None) if applied.is_empty() => {
                let (path, text) = (path.clone(), format!("from {from}"));
                self.found.unapproved.push(Unapproved {
                    path,
                    kind: UnapprovedKind::Renamed,
                    line: None,
                    text,
                });
            }
            (from, None) => self.found.notices.extend(
                from.or(elsewhere).map(|from| format!("{path} was {from} when its changes were approved.")),
            ),
        }
        for file in applied {
            self.used.entry(file.verdict_id.clone()).or_default().insert(file.path.clone(), path.clone());
        }
        self.name_left_over(change, edit, &replay)
    }

    /// The nearest replay that uses no part which had landed before the range.
    fn replay(&self, files: &[ApprovedFile], edit: &Edit<'_>) -> Result<Replay> {
        let patches = Vec::from_iter(files.iter().map(|file| &file.patch));
        let (mut barred, mut checked) = (HashSet::new(), HashSet::new());
        loop {
            let replay = Replay::nearest([&edit.change.old, &edit.change.new], &patches, &barred)?;
            for &(index, _) in replay.applied.iter().filter(|(index, _)| checked.insert(*index)) {
                let (file, names) = (&files[index], earlier_names(&files[index], edit));
                let paths = if names == edit.names { &self.paths } else { &names };
                let earlier = self.project.commits_since(file, self.base.as_slice(), paths)?;
                let made = self.project.made_in(file, edit, &earlier)?;
                barred.extend((0..made.len()).filter(|&part| made[part]).map(|part| (index, part)));
            }
            if !replay.applied.iter().any(|part| barred.contains(part)) {
                return Ok(replay);
            }
        }
    }

    fn name_left_over(&mut self, change: &Change, edit: &Edit<'_>, replay: &Replay) -> Result<()> {
        use UnapprovedKind::*;
        let (result, target) = (&replay.result, &edit.change.new);
        if result == target {
            return Ok(());
        }
        let [old, new] = [&change.old, &change.new].map(|entry| self.project.objects.load(entry.as_ref()));
        let (old, new, count) = (old?, new?, self.found.unapproved.len());
        let mut name = |kind, line: Option<usize>, text: String| {
            let (path, line) = (change.path.clone(), line.map(|line| line + 1));
            self.found.unapproved.push(Unapproved { path, kind, line, text });
        };
        let (old_lines, new_lines) = (Lines::new(old.text()), Lines::new(new.text()));
        let quote =
            |line: &[u8]| String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(line)).into_owned();
        for run in replay.left_over.iter().filter(|_| result.is_text && target.is_text) {
            let mut left_out = 0;
            for origin in &replay.origins[run.old.clone()] {
                match *origin {
                    Origin::Before(line) => name(Removed, Some(line), quote(old_lines.line(line))),
                    Origin::Added { .. } => left_out += 1,
                }
            }
            if left_out > 0 && run.new.is_empty() {
                name(LeftOut, Some(run.new.start), crate::text::count(left_out, "approved line"));
            }
            run.new.clone().for_each(|line| name(Added, Some(line), quote(new_lines.line(line))));
        }
        if result.mode != target.mode && result.exists() && target.exists() {
            name(Mode, None, format!("{} → {}", result.mode, target.mode));
        }
        let has_no_lines = !(result.is_text && target.is_text || replay.left_over.is_empty());
        if has_no_lines || self.found.unapproved.len() == count {
            let text = if target.exists() { new.summary() } else { format!("deleted {}", old.summary()) };
            self.found.unapproved.push(Unapproved {
                path: change.path.clone(),
                kind: Content,
                line: None,
                text,
            });
        }
        Ok(())
    }
}
