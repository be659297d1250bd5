//! A delivery's change, repository by repository, with all that it takes to commit exactly that.

mod file;
mod plan;

use std::collections::BTreeMap;

pub use plan::CommitPlan;

use super::compare::{DeliveredPlace, LoadedComparison};
use crate::assess::{Assessment, FileReview};
use crate::coverage::State;
use crate::error::Result;
use crate::git::{ChangedPlace, Mode, Objects, Oid, Tree, Worktree, oid, unless_missing};
use crate::model::{RepoPath, Uncaptured};

/// The trees are as in `file::Versions`.
pub struct ApprovedRepository<'a> {
    /// The folder under which the review shows its files.
    pub path: RepoPath,
    pub worktree: Worktree,
    pub objects: &'a Objects,
    head_at_delivery: Option<Oid>,
    branch: Option<String>,
    base: Tree,
    clean_base: Tree,
    delivered: Tree,
    committed: Tree,
    /// As `Capture::staged`.
    staged_during_work: BTreeMap<RepoPath, String>,
    items: Vec<Item<'a>>,
}

/// A file or a submodule, by its names in its own repository.
struct Item<'a> {
    path: RepoPath,
    old_path: Option<RepoPath>,
    review: Option<&'a FileReview>,
}

#[derive(Default)]
pub struct ApprovedWork<'a> {
    /// A submodule comes before the repository around it.
    pub repositories: Vec<ApprovedRepository<'a>>,
    /// The places that are other worktrees or branches, or are gone.
    pub elsewhere: Vec<RepoPath>,
}

impl LoadedComparison {
    /// `assessment` is of this comparison, which shows a delivery.
    pub fn approved_work<'a>(&'a self, assessment: &'a Assessment) -> Result<ApprovedWork<'a>> {
        let (mut work, mut submodules) = (ApprovedWork::default(), Vec::new());
        for place in &self.deliveries {
            let outer = ApprovedRepository::of_delivery(place)?;
            for inner in outer.objects.changes_in_places(&outer.base, &outer.delivered)?.1 {
                let path = place.name.join(inner.path.as_bytes());
                submodules.extend(inner.commits.iter().any(Option::is_some).then(|| path.clone()));
                match outer.submodule(&inner)? {
                    Some(repository) => work.repositories.push(repository),
                    None => work.elsewhere.push(path),
                }
            }
            work.repositories.push(outer);
        }
        work.repositories.sort_by(|one, other| other.path.cmp(&one.path));
        for file in assessment.files.iter().filter(|file| !is_only_anothers(file)) {
            work.add(&file.path, Some(file));
        }
        // What is only put back on disk has no diff, and yet the commits have a change that the delivery lacks.
        let put_back = self.not_captured.iter().filter(|missed| missed.reason == Uncaptured::PutBack);
        for path in put_back.map(|missed| &missed.path).chain(&submodules) {
            if self.find(path).is_none() {
                work.add(path, None);
            }
        }
        // A submodule that the work removed has no files to commit.
        let was_removed = |path: &RepoPath| self.file_on_disk(path).is_some_and(|folder| !folder.exists());
        work.elsewhere.retain(|path| !(submodules.contains(path) && was_removed(path)));
        Ok(work)
    }
}

/// Formatting has no owner, so it goes with the ticket that has a rationale for the file.
fn is_only_anothers(file: &FileReview) -> bool {
    let coverage = &file.coverage;
    coverage.state == State::OtherTicket && coverage.cards.is_empty()
        || coverage.lineless == Some(State::OtherTicket) && file.runs.is_empty()
}

impl<'a> ApprovedWork<'a> {
    fn add(&mut self, path: &RepoPath, review: Option<&'a FileReview>) {
        let old_path = review.and_then(|file| file.old_path.as_ref());
        let holder = |path: &RepoPath| {
            let is_below = |folder: &RepoPath| path != folder && path.is_within(folder);
            let found = self.repositories.iter().position(|repository| is_below(&repository.path))?;
            let inner = self.repositories[found].name_of(path)?;
            (!self.elsewhere.iter().any(is_below)).then_some((found, inner))
        };
        let items = match (holder(path), old_path.and_then(holder)) {
            (Some((at, path)), Some((from, old))) if at == from => vec![(at, path, Some(old), review)],
            (Some((at, path)), None) if old_path.is_none() => vec![(at, path, None, review)],
            // A file that moved between repositories is added in one and deleted in the other.
            (new, old) => new.into_iter().chain(old).map(|(at, path)| (at, path, None, None)).collect(),
        };
        for (at, path, old_path, review) in items {
            self.repositories[at].items.push(Item { path, old_path, review });
        }
    }
}

impl<'a> ApprovedRepository<'a> {
    fn of_delivery(DeliveredPlace { name, history, checkpoint }: &'a DeliveredPlace) -> Result<Self> {
        let (objects, capture) = (&*history.objects, &history.checkpoints[*checkpoint].capture);
        let [base, delivered] = history.trees(*checkpoint)?;
        let (mut clean_base, mut staged_during_work) = (base.clone(), capture.staged.clone());
        // A mission's base is a commit, so its review has any earlier edits in it.
        if history.overlord.is_none() {
            let (baseline, [_, at_baseline]) = (&history.checkpoints[0].capture, history.trees(0)?);
            clean_base =
                objects.replay(&objects.tree_named(baseline.head_sha.as_deref())?, &at_baseline, &base)?;
            staged_during_work.retain(|path, staged| baseline.staged.get(path) != Some(staged));
        }
        let head_at_delivery = capture.head_sha.as_deref().map(oid).transpose()?;
        Ok(Self {
            path: name.clone(),
            worktree: history.worktree()?.clone(),
            objects,
            head_at_delivery,
            branch: capture.branch.clone(),
            committed: unless_missing(objects.tree_of(head_at_delivery))?
                .unwrap_or_else(|| clean_base.clone()),
            base,
            clean_base,
            delivered,
            staged_during_work,
            items: Vec::new(),
        })
    }

    /// `None` if `place` is another worktree or branch, or is no longer there.
    fn submodule(&self, place: &ChangedPlace) -> Result<Option<Self>> {
        let ChangedPlace { path, trees: [base, delivered], commits: [at_baseline, head_at_delivery] } =
            place.clone();
        let found = Worktree::at(&self.worktree.root.join(path.as_path()))?;
        let Some(worktree) = found.filter(|_| head_at_delivery.is_some()) else { return Ok(None) };
        self.objects.add_repository(&worktree);
        Ok(Some(Self {
            path: self.path.join(path.as_bytes()),
            worktree,
            objects: self.objects,
            head_at_delivery,
            branch: None,
            clean_base: self.objects.tree_of(at_baseline)?,
            committed: self.objects.tree_of(head_at_delivery)?,
            base,
            delivered,
            staged_during_work: BTreeMap::new(),
            items: Vec::new(),
        }))
    }

    /// Whether the commit `head` is the one at the delivery plus the approved change, and no more.
    /// Only then may the repository around it point there.
    pub fn holds_only_the_delivery(&self, head: Oid) -> Result<bool> {
        let mut wanted = self.committed.clone();
        for item in &self.items {
            let Some(entry) = self.applied_to_delivery(item)? else { return Ok(false) };
            item.old_path.iter().for_each(|old| wanted.set(old.clone(), None));
            wanted.set(item.path.clone(), entry);
        }
        let differing = self.objects.changes(&wanted, &self.objects.tree_of(Some(head))?)?;
        // A submodule of its own has had this check already.
        Ok(differing.iter().all(|change| change.new.as_ref().is_some_and(|new| new.mode == Mode::Submodule)))
    }

    /// Its own name for a path of the review.
    pub fn name_of(&self, path: &RepoPath) -> Option<RepoPath> {
        path.as_path().strip_prefix(self.path.as_path()).ok().map(RepoPath::from)
    }
}
