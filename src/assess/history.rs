//! A ticket's checkpoints and rationales, and the comparisons between them and with the working tree.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::comparison::Material;
use super::elsewhere::Elsewhere;
use super::manifest::Extent;
use super::moment::{Moment, Standing};
use super::since::{Delivered, later_changes_unknown};
use super::testimony::Testimony;
use super::work::Work;
use super::{Comparison, Scope};
use crate::error::{Error, Result};
use crate::git::{Objects, Oid, Tree, Vault, Worktree, unless_missing};
use crate::model::{Checkpoint, Rationales, RecordedRationale, RepoPath};
use crate::store::Store;

pub(super) type PathTest = Arc<dyn Fn(&RepoPath) -> bool + Send + Sync>;

/// What a ticket's comparisons are made from.
#[derive(Clone)]
pub(super) struct History {
    pub store: Arc<Store>,
    /// Oldest first.
    pub checkpoints: Vec<Checkpoint>,
    /// One without a checkpoint counts as made on the tree under review if `unpinned_are_current`, else on none.
    pub rationales: Rationales,
    pub unpinned_are_current: bool,
    pub leave_out: PathTest,
    pub worktree: Option<Worktree>,
    /// Why there is no `worktree`, if git could not open it.
    pub trouble: Option<Error>,
    /// The commit that stands for the working tree, where the branch is checked out nowhere.
    pub tip: Option<Oid>,
    pub objects: Arc<Objects>,
}

/// The two sides of a comparison, and the part of the history that lies between them.
pub(super) struct Stretch {
    pub old: Tree,
    pub new: Tree,
    /// The checkpoint at which it starts, if it is only a part of the work.
    pub after: Option<usize>,
    /// The checkpoint at which it ends; `None` for the working tree.
    pub until: Option<usize>,
}

impl History {
    /// Without a `worktree`, it is the one of the last checkpoint, if that is still there.
    pub fn new(
        store: &Arc<Store>,
        checkpoints: Vec<Checkpoint>,
        rationales: Rationales,
        worktree: Option<Worktree>,
    ) -> Self {
        let found = match (worktree, checkpoints.last()) {
            (None, Some(last)) => Worktree::of_capture(&last.capture, store.folder()),
            (worktree, _) => Ok(worktree),
        };
        // A delivery needs only the vault, so it is shown even then.
        match found {
            Ok(worktree) => Self::with(store, checkpoints, rationales, worktree),
            Err(error) => Self { trouble: Some(error), ..Self::with(store, checkpoints, rationales, None) },
        }
    }

    pub fn with(
        store: &Arc<Store>,
        checkpoints: Vec<Checkpoint>,
        rationales: Rationales,
        worktree: Option<Worktree>,
    ) -> Self {
        let vault = checkpoints.last().map(|last| Vault::of_capture(&last.capture, store.folder()));
        let objects = Arc::new(Objects::open(worktree.as_ref(), vault.as_ref()));
        Self {
            store: store.clone(),
            checkpoints,
            rationales,
            unpinned_are_current: false,
            leave_out: Arc::new(|_| false),
            worktree,
            trouble: None,
            tip: None,
            objects,
        }
    }

    /// `delivered` is the checkpoint of the delivery in question; without one, it is `live`.
    pub fn compare(
        &self,
        scope: &Scope,
        delivered: Option<&str>,
        live: impl FnOnce() -> Result<Comparison>,
    ) -> Result<Comparison> {
        match (scope, delivered.map(|id| self.position(id)).transpose()?) {
            (Scope::Between { from, to }, _) => self.between(self.position(from)?, self.position(to)?),
            (Scope::Live, _) | (_, None) => Ok(Comparison { extent: Extent::WholeTicket, ..live()? }),
            (Scope::SinceDelivery, Some(index)) => Delivered::new(self.clone(), index).comparison(true),
            (Scope::Current | Scope::Delivered, Some(index)) => {
                let mut comparison = Comparison { extent: Extent::WholeTicket, ..self.at(index)? };
                match self.worktree {
                    Some(_) => comparison.delivered = Some(Delivered::new(self.clone(), index)),
                    None => {
                        let Error { cause, hint, .. } = self.lost();
                        let notice =
                            format!("Later changes are unknown: {cause}. {}", hint.unwrap_or_default());
                        comparison.notices.push(notice.trim_end().to_owned());
                        // A checkout that is still there may have changed.
                        comparison.unknown = self.trouble.as_ref().map(later_changes_unknown);
                    }
                }
                Ok(comparison)
            }
        }
    }

    fn position(&self, id: &str) -> Result<usize> {
        let found = self.checkpoints.iter().position(|each| each.id == id);
        found.ok_or_else(|| {
            Error::not_found(format!("the ticket has no checkpoint `{id}`")).hint("It may have been pruned.")
        })
    }

    fn lost(&self) -> Error {
        let last = self.checkpoints.last().map(|last| &last.capture);
        let folder = last.map(|last| last.worktree.clone()).unwrap_or_default();
        let gone = || Error::not_found(format!("the checkout at {} is gone", folder.display()));
        self.trouble.clone().unwrap_or_else(gone)
    }

    pub fn worktree(&self) -> Result<&Worktree> {
        self.worktree.as_ref().ok_or_else(|| {
            let lost = self.lost();
            Error { hint: lost.hint.or_else(|| Some("Its deliveries can still be reviewed.".into())), ..lost }
        })
    }

    pub fn trees(&self, checkpoint: &Checkpoint) -> Result<[Tree; 2]> {
        let tree = |id: &str| self.objects.tree_named(Some(id));
        Ok([tree(&checkpoint.capture.base)?, tree(&checkpoint.capture.git_commit_id)?])
    }

    /// The whole work, up to a checkpoint.
    pub fn at(&self, index: usize) -> Result<Comparison> {
        self.up_to(index, self.trees(&self.checkpoints[index])?)
    }

    fn up_to(&self, index: usize, [old, new]: [Tree; 2]) -> Result<Comparison> {
        let capture = &self.checkpoints[index].capture;
        let mut comparison = self.build(Stretch { old, new, after: None, until: Some(index) })?;
        comparison.base = Some(capture.base.clone());
        comparison.head = Some(capture.git_commit_id.clone());
        comparison.not_captured =
            capture.not_captured.iter().filter(|each| !(self.leave_out)(&each.path)).cloned().collect();
        comparison.notices.extend(Elsewhere::of(capture).notices());
        comparison.notices.extend(capture.called_from.iter().map(|folder| {
            format!(
                "The agent called from {folder}, outside this worktree. What it changed there is not shown."
            )
        }));
        Ok(comparison)
    }

    /// As `at`, for one file.
    pub fn one_file_at(&self, checkpoint_id: &str, path: &RepoPath) -> Result<Comparison> {
        let index = self.position(checkpoint_id)?;
        let [old, whole] = self.trees(&self.checkpoints[index])?;
        let mut new = old.clone();
        new.set(path.clone(), self.objects.entry(&whole, path)?);
        self.up_to(index, [old, new])
    }

    pub fn live(&self) -> Result<Comparison> {
        self.of_work(Work::since(&self.checkpoints, self.worktree()?, &self.objects, self.store.folder())?)
    }

    pub fn of_work(&self, work: Work) -> Result<Comparison> {
        let (old, elsewhere) = (self.objects.tree_of(Some(work.base))?, work.elsewhere());
        let mut comparison = self.build(Stretch { old, new: work.scan.tree, after: None, until: None })?;
        comparison.base = Some(work.base.to_string());
        comparison.not_captured =
            work.not_captured.into_iter().filter(|each| !(self.leave_out)(&each.path)).collect();
        comparison.notices.extend(elsewhere.notices());
        Ok(comparison)
    }

    fn between(&self, from: usize, to: usize) -> Result<Comparison> {
        let [from_base, old] = self.trees(&self.checkpoints[from])?;
        let [to_base, new] = self.trees(&self.checkpoints[to])?;
        // What came in between the two is nobody's work here.
        let old = unless_missing(self.objects.replay(&old, &from_base, &to_base))?.unwrap_or(old);
        let mut comparison = self.build(Stretch { old, new, after: Some(from), until: Some(to) })?;
        [comparison.base, comparison.head] =
            [from, to].map(|index| Some(self.checkpoints[index].capture.git_commit_id.clone()));
        Ok(comparison)
    }

    pub fn build(&self, stretch: Stretch) -> Result<Comparison> {
        let Stretch { old, new, after, until } = stretch;
        let positions: HashMap<&str, usize> =
            self.checkpoints.iter().enumerate().map(|(index, each)| (&*each.id, index)).collect();
        let pinned =
            |recorded: &RecordedRationale| positions.get(recorded.checkpoint_id.as_deref()?).copied();
        let in_time =
            |recorded: &&RecordedRationale| pinned(recorded).zip(until).is_none_or(|(at, until)| at <= until);
        let rationales = match self.rationales.iter().filter(in_time).count() {
            all if all == self.rationales.len() => Arc::clone(&self.rationales),
            _ => self.rationales.iter().filter(in_time).cloned().collect(),
        };
        let used: Vec<Option<usize>> =
            rationales.iter().map(pinned).collect::<BTreeSet<_>>().into_iter().collect();
        let mut moments = Vec::new();
        for &at in &used {
            let mut moment = match at {
                Some(at) => self.moment(&self.checkpoints[at], Standing::Own)?,
                None => Moment {
                    base: old.clone(),
                    tree: if self.unpinned_are_current { &new } else { &old }.clone(),
                    ..Moment::default()
                },
            };
            match after {
                Some(after) if at.is_some_and(|at| at <= after) => moment.standing = Standing::Earlier,
                Some(_) => (moment.base, moment.standing) = (old.clone(), Standing::InRound),
                // Without the objects to tell, its rationales are orphans, and that is a gap.
                None => _ = unless_missing(moment.follow_renames(&self.objects, [&old, &new]))?,
            }
            moments.push(moment);
        }
        if let Some(start) = self.checkpoints.get(after.unwrap_or(0)) {
            moments.extend(self.other_tickets(start)?);
        }
        let moment_of =
            rationales.iter().map(|recorded| used.partition_point(|&at| at < pinned(recorded))).collect();
        let folder = self.worktree.as_ref().map(|worktree| worktree.root.clone());
        let folder = folder.or_else(|| Some(self.checkpoints.last()?.capture.worktree.clone()));
        let testimony = Testimony::new(moments, moment_of);
        let material = Material { objects: self.objects.clone(), folder, old, new, rationales, testimony };
        let mut comparison = Comparison::new(material, |path| !(self.leave_out)(path))?;
        let others: BTreeSet<&str> = comparison
            .outline
            .iter()
            .flat_map(|file| comparison.testimony.others_about(&file.path))
            .collect();
        if !others.is_empty() {
            let others = others.into_iter().collect::<Vec<_>>().join(", ");
            comparison.notices.push(format!(
                "This worktree was shared with {others}; changes explained there are marked other-ticket."
            ));
        }
        Ok(comparison)
    }

    fn moment(&self, checkpoint: &Checkpoint, standing: Standing) -> Result<Moment> {
        let [base, tree] = self.trees(checkpoint)?;
        let head = checkpoint.capture.head_sha.as_deref().map(|head| self.objects.tree_named(Some(head)));
        let head = unless_missing(head.transpose())?.flatten();
        Ok(Moment { base, tree, head, standing, renamed: Vec::new() })
    }

    /// Where other tickets in this worktree recorded rationales, after `start`.
    fn other_tickets(&self, start: &Checkpoint) -> Result<Vec<Moment>> {
        let (later, tickets) = self.store.read(|db| {
            let later = db.others_checkpoints_since(&start.id)?;
            let ids: BTreeSet<String> = later.iter().map(|(ticket_id, _)| ticket_id.clone()).collect();
            let tickets = ids
                .into_iter()
                .map(|id| Ok((id.clone(), (db.find_ticket(&id)?.short_id, db.rationales(&id)?))));
            Ok((later, tickets.collect::<Result<HashMap<_, _>>>()?))
        })?;
        let moment = |(ticket_id, checkpoint): &(String, Checkpoint)| {
            let (name, all) = tickets.get(ticket_id)?;
            let here = all
                .iter()
                .filter(|each| each.checkpoint_id.as_ref() == Some(&checkpoint.id))
                .cloned()
                .collect();
            // One whose trees are gone explains nothing.
            unless_missing(self.moment(checkpoint, Standing::OtherTicket(name.clone(), here))).transpose()
        };
        later.iter().filter_map(moment).collect()
    }
}
