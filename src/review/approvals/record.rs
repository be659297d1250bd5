//! Writes down what an approval covered, while its checkpoints are still there.

use std::path::Path;
use std::sync::Arc;

use super::record_file::approved;
use crate::assess::{Assessment, Comparison};
use crate::error::{Kind, Result};
use crate::git::{Worktree, oid, unless_missing};
use crate::history::{Scope, side_worktree_paths};
use crate::model::spelling::unspelt;
use crate::model::{Checkpoint, CheckpointKind, RepoPath, TicketDetail, TicketId, Verdict, VerdictId};
use crate::parallel;
use crate::patch::{LineHash, Patch};
use crate::review::{Local, ReadTickets, Reviewer};
use crate::store::{Approval, ApprovedFile, ApprovedRationale};

/// A delivery as an approval covers it.
pub(super) struct Record {
    pub approval: Approval,
    rationales: Vec<ApprovedRationale>,
    pub files: Vec<(ApprovedFile, Vec<LineHash>)>,
}

impl Reviewer {
    /// `listed` is the assessment of the newest delivery of `shown`.
    pub(in crate::review) fn record(
        &self,
        shown: &TicketDetail,
        id: &VerdictId,
        listed: &Assessment,
    ) -> Result<()> {
        let Record { approval, rationales, mut files } = self.record_of(shown, id, listed)?;
        // The earlier round may be committed by now, so that only the difference is still to land.
        let earlier = self.store.read(|db| match db.newest_approval(&approval.ticket_id)? {
            Some(earlier) if earlier.round < approval.round => {
                db.files_of_approval(&earlier.verdict_id, u32::MAX)
            }
            _ => Ok(Vec::new()),
        })?;
        for then in earlier {
            let is_same = |(now, _): &&(ApprovedFile, _)| {
                (&now.project, &now.path, &now.patch.old) == (&then.project, &then.path, &then.patch.old)
            };
            let Some((now, _)) = files.iter().find(is_same).filter(|_| !then.follows_round) else { continue };
            let patch = Patch::between(then.patch.new, now.patch.new.clone())?;
            if patch.parts() == 0 {
                continue;
            }
            files.push((
                ApprovedFile { patch, old_path: None, follows_round: true, ..now.clone() },
                Vec::new(),
            ));
        }
        self.store.write(|db| db.add_approval(&approval, &rationales, &files))
    }

    /// Records the approvals that have no record yet, of the projects with these `vaults`.
    /// Returns a sentence for each that cannot be recorded now.
    pub(super) fn record_earlier_approvals(&self, vaults: &[String]) -> Result<Vec<String>> {
        let mut notices = Vec::new();
        for (ticket_id, verdict_id) in self.read_store(|db| db.approvals_to_record(vaults))? {
            if let Err(error) = self.record_earlier(&ticket_id, &verdict_id) {
                let ticket = self.store.read(|db| db.find_ticket(&ticket_id));
                notices.push(match ticket {
                    Ok(ticket) => format!("What was approved on {} is not known: {error}", ticket.short_id),
                    Err(_) => {
                        "An earlier approval on a server is not known. Run this once with --overlord.".into()
                    }
                });
            }
        }
        notices.dedup();
        Ok(notices)
    }

    /// Records those of a ticket's approvals that have no record yet.
    pub fn record_approvals_of(&self, ticket_id: &TicketId) -> Result<()> {
        let unrecorded = self.read_store(|db| db.approvals_to_record_of(ticket_id))?;
        unrecorded.iter().try_for_each(|id| self.record_earlier(ticket_id, id))
    }

    fn record_earlier(&self, ticket_id: &TicketId, id: &VerdictId) -> Result<()> {
        let local = Local { store: Arc::clone(&self.store) };
        let (source, mut shown): (&dyn ReadTickets, _) = match local.reload(ticket_id) {
            Err(error) if error.kind == Kind::NotFound => (&*self.source, self.source.reload(ticket_id)?),
            found => (&local, found?),
        };
        let verdict = shown.verdicts.iter().find(|verdict| verdict.id == *id).cloned().unwrap_or_default();
        let Verdict { delivery_id, tree, .. } = verdict;
        let round = shown.deliveries.iter().position(|delivery| delivery.id == delivery_id);
        shown.deliveries.truncate(round.map_or(0, |index| index + 1));
        let comparison = source.comparison(&shown, &Scope::Delivered)?;
        // Its checkpoints were pruned, or a server shows a later delivery: nothing is known to be approved.
        let listed = match tree.is_some() && comparison.head == tree {
            true => Assessment::new(Arc::clone(&comparison), parallel::cores(), &|_, _| true)?,
            false => Assessment::default(),
        };
        self.record(&shown, id, &listed)
    }

    pub(super) fn record_of(
        &self,
        shown: &TicketDetail,
        id: &VerdictId,
        listed: &Assessment,
    ) -> Result<Record> {
        let (ticket, all) = (&shown.ticket, &listed.comparison);
        let checkpoints = self.store.read(|db| db.checkpoints(&ticket.id))?;
        let (verdict_id, ticket_id, round) = (id.clone(), ticket.id.clone(), shown.deliveries.len());
        let (short_id, title) = (ticket.short_id.clone(), ticket.title.clone());
        let approval = Approval { verdict_id, ticket_id, short_id, title, round, ..Approval::default() };
        let rationales = all.rationales.iter().map(|each| {
            let it = each.rationale.clone();
            ApprovedRationale { label: it.label, summary: it.summary, why: it.why, impact: it.impact }
        });
        let mut record = Record { approval, rationales: rationales.collect(), files: Vec::new() };
        let joined = all.joined.iter().map(|place| (&place.name, &place.comparison));
        let root = RepoPath::default();
        for (name, one) in joined.chain(all.joined.is_empty().then_some((&root, all))) {
            let is_shown = |each: &Checkpoint| Some(&each.capture.git_commit_id) == one.head.as_ref();
            let Some(last) = checkpoints.iter().rposition(is_shown) else { continue };
            record.add_place(name, one, &checkpoints[..=last], listed, self.store.folder())?;
        }
        Ok(record)
    }
}

impl Record {
    /// `one` is the comparison of the place `name`, and its delivery is the last of `checkpoints`.
    fn add_place(
        &mut self,
        name: &RepoPath,
        one: &Comparison,
        checkpoints: &[Checkpoint],
        listed: &Assessment,
        data_folder: &Path,
    ) -> Result<()> {
        let (Some(first), Some(last)) = (checkpoints.first(), checkpoints.last()) else { return Ok(()) };
        let capture = &last.capture;
        let start = match first.kind {
            CheckpointKind::Baseline => first.capture.head_sha.clone(),
            _ => Some(capture.base.clone()),
        };
        let (objects, _) = one.trees();
        for commit in checkpoints.iter().flat_map(|each| &each.capture.own_commits) {
            self.approval.own_commits.extend(unless_missing(objects.commit_key(oid(commit)?))?);
        }
        self.approval.folders.push(capture.worktree.as_path().into());
        self.approval.folders.extend(objects.main_worktree().map(RepoPath::from));
        let project = capture.vault.trim_end_matches("-sha256");
        let sides = checkpoints.iter().flat_map(|each| &each.capture.side_worktrees).cloned().map(unspelt);
        let sides = side_worktree_paths(&capture.worktree, sides.collect());
        // A place's files land in its own repository, under their own names.
        let mut places = Vec::new();
        for path in &one.places {
            let folder = sides.get(path).cloned().unwrap_or_else(|| capture.worktree.join(path.as_path()));
            let inner = Worktree::at(&folder)?.map(|inner| inner.vault_names(data_folder)).transpose()?;
            let is_side = sides.contains_key(path) || path.as_bytes().starts_with(b"@");
            places.extend(
                inner.map(|mut names| names.remove(0)).or(is_side.then(|| project.into())).zip(Some(path)),
            );
        }
        let files = listed.files.iter().enumerate();
        let in_place = Vec::from_iter(files.filter(|(_, file)| file.path.is_within(name)));
        let threads = parallel::cores().min(in_place.len() / 16);
        let files = parallel::map(in_place.len(), threads, |at| {
            let (index, file) = in_place[at];
            approved(file, &listed.comparison.contents(index)?)
        })?;
        for (file, keys) in files.into_iter().flatten() {
            let (verdict_id, start) = (self.approval.verdict_id.clone(), start.clone());
            let file = below(&ApprovedFile { verdict_id, start, ..file }, name, project);
            let place = places.iter().rfind(|(_, path)| file.path.is_within(path) && file.path != **path);
            self.files.extend(place.map(|(inner, path)| (below(&file, path, inner), keys.clone())));
            // A submodule's files also land in the outer repository, by a change of its commit id.
            if place.is_none_or(|(inner, _)| inner != project) {
                self.files.push((file, keys));
            }
        }
        Ok(())
    }
}

/// The file with its names from `folder`, which is the root of `project`.
fn below(file: &ApprovedFile, folder: &RepoPath, project: &str) -> ApprovedFile {
    let name =
        |path: &RepoPath| path.as_path().strip_prefix(folder.as_path()).map_or(path.clone(), Into::into);
    let (path, old_path) = (name(&file.path), file.old_path.as_ref().map(name));
    ApprovedFile { path, old_path, project: project.into(), ..file.clone() }
}
