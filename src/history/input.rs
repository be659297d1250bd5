//! Builds the input of `assess` for a part of a ticket's history. Nothing recorded after its end gets in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::carried::Group;
use super::commits::commit_notices;
use super::current_work::CurrentWork;
use super::ticket_history::TicketHistory;
use crate::assess::{CheckpointTrees, Input, Place, RecordedIn, WorktreeRoot, tidy};
use crate::error::Result;
use crate::git::{Tree, unless_missing};
use crate::model::{Capture, CheckpointKind, Rationales, RecordedRationale};
use crate::text;

impl TicketHistory {
    /// All of the work up to checkpoint `index`.
    pub fn input_at(&self, index: usize) -> Result<Input> {
        self.whole_work(&self.checkpoints[index].capture, self.trees(index)?, Some(index))
    }

    /// All of the work up to now.
    pub fn live_input(&self, work: CurrentWork) -> Result<Input> {
        self.whole_work(&work.capture, [work.base, work.scan.tree], None)
    }

    pub fn whole_work(&self, capture: &Capture, [old, new]: [Tree; 2], end: Option<usize>) -> Result<Input> {
        let (base, head) = (Some(capture.base.clone()), end.map(|_| capture.git_commit_id.clone()));
        let (not_captured, stamps) = (capture.not_captured.clone(), capture.stamps.clone());
        let mut notices = notices(capture);
        notices.extend(self.branches_not_shown(capture, end).into_iter().map(|branch| {
            format!("The agent also committed on {branch}. What is not merged from there is not shown.")
        }));
        self.input(
            Place { old, new, base, head, not_captured, stamps, notices, ..Place::default() },
            None,
            end,
        )
    }

    /// Those with commits of the work at an earlier checkpoint. Only hooks make such a branch a place.
    fn branches_not_shown<'a>(&'a self, capture: &Capture, end: Option<usize>) -> BTreeSet<&'a String> {
        let earlier = || self.checkpoints.iter().take(end.unwrap_or(usize::MAX)).map(|each| &each.capture);
        let is_shown = |branch: &String| {
            capture.branch.as_ref() == Some(branch)
                || earlier().any(|each| each.side_branches.contains(branch))
        };
        let began_on = earlier().next().and_then(|first| first.branch.as_ref());
        let with_commits =
            earlier().filter(|each| !each.own_commits.is_empty()).flat_map(|each| &each.branch);
        with_commits.filter(|&branch| Some(branch) != began_on && !is_shown(branch)).collect()
    }

    pub fn input_between(&self, from: usize, to: usize) -> Result<Input> {
        let [old, new] = self.trees_between(from, to)?;
        let [base, head] = [from, to].map(|at| Some(self.checkpoints[at].capture.git_commit_id.clone()));
        let mut input =
            self.input(Place { old, new, base, head, ..Place::default() }, Some(from), Some(to))?;
        let not_captured = self.checkpoints[to].capture.not_captured.clone();
        let ([base, _], new) = (self.trees(to)?, input.place.new.clone());
        let whole = Place { new, not_captured, ..Place::default() };
        input.place.sent_back = self.send_backs(&whole, &base, &input.rationales, Some(to))?;
        let before = self.store.read(|db| db.claims_at(Some(&self.checkpoints[from].id)))?;
        let is_widened =
            |now: &RecordedRationale| before.differ_for(now) && before.restore(now.clone()) != *now;
        input.place.widened =
            (0..input.rationales.len()).filter(|&at| is_widened(&input.rationales[at])).collect();
        Ok(input)
    }

    /// The trees of two checkpoints. Commits that came in between the two are not the work, so both have them.
    fn trees_between(&self, from: usize, to: usize) -> Result<[Tree; 2]> {
        let ([from_base, old], [to_base, new]) = (self.trees(from)?, self.trees(to)?);
        Ok([unless_missing(self.objects.replay(&old, &from_base, &to_base))?.unwrap_or(old), new])
    }

    /// For each prompt after checkpoint `start` that found the tree changed, the trees before and after.
    fn between_turns(&self, start: Option<usize>, end: Option<usize>) -> Result<Vec<[Tree; 2]>> {
        let kind = |index: usize| self.checkpoints[index].kind;
        let within = start.map_or(0, |start| start + 1)..end.map_or(self.checkpoints.len(), |end| end + 1);
        let with_stop = |prompt| Some(((0..prompt).rfind(|&at| kind(at) != CheckpointKind::Safety)?, prompt));
        let prompts = within.filter(|&at| kind(at) == CheckpointKind::Prompt).filter_map(with_stop);
        prompts.map(|(stop, prompt)| self.trees_between(stop, prompt)).collect()
    }

    /// Adds rationales and their checkpoints to the trees of `place`. `start` and `end` are the checkpoints of
    /// its two sides; without them, those are the ticket's base and the working tree.
    pub fn input(&self, mut place: Place, start: Option<usize>, end: Option<usize>) -> Result<Input> {
        if let Some(overlord) = &self.overlord {
            let changes = self.objects.changes(&place.old, &place.new)?;
            for hidden in changes.into_iter().filter(|change| (overlord.leave_out)(&change.path)) {
                place.new.set(hidden.path, hidden.old);
            }
            place.not_captured.retain(|each| !(overlord.leave_out)(&each.path));
            place.listed = overlord.listed.iter().cloned().collect();
        }
        place.between_turns = self.between_turns(start, end)?;
        let (rationales, mut groups) = self.rationales_until(end)?;
        if start.is_none() {
            place.sent_back = self.send_backs(&place, &place.old, &rationales, end)?;
        }
        // Claims are carried against a local ticket's base, which is not a mission's.
        if start.is_none() && self.overlord.is_none() {
            groups = self.with_carried(groups, &rationales, end)?;
        }
        let mut by_time = Vec::new();
        for Group { checkpoint: at, rationales, carried } in groups {
            // An Overlord server pins no rationales, so they count as made on the tree under review.
            // A local one without a checkpoint explains nothing.
            let unpinned = if self.overlord.is_some() { &place.new } else { &place.old };
            let mut trees = match at {
                Some(at) => self.checkpoint_trees(&self.checkpoints[at].capture)?,
                None => {
                    CheckpointTrees { base: place.old.clone(), tree: unpinned.clone(), ..Default::default() }
                }
            };
            if at.is_some() && at <= start {
                trees.recorded_in = RecordedIn::EarlierRound;
            } else if start.is_some() {
                (trees.base, trees.recorded_in) = (place.old.clone(), RecordedIn::ShownRound);
            }
            let time = at.map(|at| self.checkpoints[at].created_at);
            by_time.push((time, CheckpointTrees { rationales, carried, ..trees }));
        }
        let id = |index: usize| self.checkpoints.get(index).map(|each| &each.id);
        let mut others =
            self.store.read(|db| db.others_rationales(id(start.unwrap_or(0)), end.and_then(id)))?;
        // A mission's history includes the local tickets that hooks made for it.
        others.retain(|other| {
            let pinned = other.rationales.first().and_then(|first| first.checkpoint_id.as_ref());
            self.overlord.is_none() || self.checkpoints.iter().all(|own| Some(&own.id) != pinned)
        });
        let worktree = self.worktree().ok().map(|worktree| &*worktree.root);
        let folder = worktree.or(self.checkpoints.last().map(|last| &*last.capture.worktree));
        place.root = root(folder, rationales.iter().chain(others.iter().flat_map(|other| &other.rationales)));
        for other in others {
            // One whose trees are gone explains nothing.
            let Some(trees) = unless_missing(self.checkpoint_trees(&other.capture))? else { continue };
            let rationales = (0..other.rationales.len()).collect();
            let recorded_in = RecordedIn::OtherTicket(other.short_id, other.rationales);
            let at = by_time.iter().position(|(time, _)| *time > Some(other.captured_at));
            let trees = CheckpointTrees { rationales, recorded_in, ..trees };
            by_time.insert(at.unwrap_or(by_time.len()), (Some(other.captured_at), trees));
        }
        place.checkpoints.extend(by_time.into_iter().map(|(_, trees)| trees));
        place.objects = self.objects.clone();
        Ok(Input { place, rationales, manifests: Vec::new() })
    }

    /// The rationales as they were at checkpoint `end`, and their indexes by the checkpoint that each is pinned to.
    fn rationales_until(&self, end: Option<usize>) -> Result<(Rationales, Vec<Group>)> {
        let positions: HashMap<_, _> = self.checkpoints.iter().map(|each| &each.id).zip(0..).collect();
        let pinned = |each: &RecordedRationale| positions.get(each.checkpoint_id.as_ref()?).copied();
        let mut rationales = self.rationales.clone();
        if let Some((end, last)) = end.map(|end| (end, &self.checkpoints[end])) {
            let in_time = |each: &RecordedRationale| match pinned(each) {
                Some(at) => at <= end,
                None => self.overlord.is_some() || each.created_at <= last.created_at,
            };
            let claims = self.store.read(|db| db.claims_at(Some(&last.id)))?;
            // There may be thousands, so they are copied only if they differ.
            if !rationales.iter().all(|each| in_time(each) && !claims.differ_for(each)) {
                let kept = rationales.iter().filter(|each| in_time(each));
                rationales = kept.map(|each| claims.restore(each.clone())).collect();
            }
        }
        let mut by_checkpoint = BTreeMap::<_, Vec<usize>>::new();
        (0..rationales.len())
            .for_each(|at| by_checkpoint.entry(pinned(&rationales[at])).or_default().push(at));
        let group = |(checkpoint, rationales)| Group { checkpoint, rationales, carried: None };
        Ok((rationales, by_checkpoint.into_iter().map(group).collect()))
    }

    fn checkpoint_trees(&self, capture: &Capture) -> Result<CheckpointTrees> {
        let [base, tree] = self.objects.trees_of(capture)?;
        let head = capture.head_sha.as_deref().map(|head| self.objects.tree_named(Some(head))).transpose();
        Ok(CheckpointTrees { base, tree, head: unless_missing(head)?.flatten(), ..Default::default() })
    }
}

/// Looks up on disk what the rationales' absolute paths outside `folder` mean, since `assess` may not.
pub(super) fn root<'a>(
    folder: Option<&Path>,
    all: impl IntoIterator<Item = &'a RecordedRationale>,
) -> WorktreeRoot {
    let alias = |spelling: String| {
        let path = Some(Path::new(&spelling)).filter(|path| path.is_absolute())?;
        // The root may have been reached through a link. The file itself may be a link, or gone.
        let mut real = path.ancestors().skip(1).filter_map(|above| {
            let real = above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?);
            Some(real.strip_prefix(folder?).ok()?.to_str()?.to_owned())
        });
        let meant = real.next().or_else(|| (!path.exists() || spelling == "/").then(|| spelling.clone()))?;
        Some((spelling, meant))
    };
    let is_outside = |path: &&String| folder.is_none_or(|folder| !Path::new(path).starts_with(folder));
    let written = all.into_iter().map(|each| &each.rationale.file_path).filter(is_outside);
    let aliases = written.flat_map(|path| [path.clone(), tidy(path)]).filter_map(alias).collect();
    WorktreeRoot { folder: folder.map(Path::to_owned), aliases }
}

/// Tells the reviewer of commits and changes that the diff does not show as the work.
fn notices(capture: &Capture) -> Vec<String> {
    let mut notices = commit_notices(capture);
    if capture.commits_left_behind > 0 {
        notices.push(format!(
            "This branch lacks {} of the one on which the work began. What they changed shows as undone.",
            text::count(capture.commits_left_behind, "commit")
        ));
    }
    notices.extend(capture.called_from.iter().map(|folder| {
        format!("The agent called from {folder}, outside this worktree. What it changed there is not shown.")
    }));
    notices
}
