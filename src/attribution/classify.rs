//! Decides which commits are incoming: those that came from a remote, existed before the baseline, or belong to
//! another ticket. `@{u}` cannot tell, since it includes the agent's pushed work.

use std::collections::{HashMap, HashSet};

use super::copies::{edits_of, has_changes, is_copy};
use super::first_seen::{FirstSeen, first_seen};
use super::other_worktrees::commits_of_others;
use super::reflog::{self, CommitSource, HeadMove, ReflogEntry};
use super::rewind::{RemoteRewind, remote_rewind};
use super::start::{OtherTickets, WorkStart};
use crate::error::Result;
use crate::git::{Change, Commit, Objects, Oid, Worktree, unless_missing};
use crate::model::Doubt;

/// How many commits that `HEAD` lacks are compared with the incoming ones, to find copies.
const MOST_DROPPED: usize = 30;
/// How many own commits have their edits looked for inside incoming commits.
const MOST_RECENT_OWN: usize = 200;

/// The commits since the work began. All but the `incoming` ones are reviewed.
#[derive(Default)]
pub struct ClassifiedCommits {
    /// The commits whose changes the work started with.
    pub(super) start: Vec<Oid>,
    /// Parents first, as are `own` and `uncertain`.
    pub(super) commits: Vec<Commit>,
    pub own: Vec<Oid>,
    /// Without merges, which seldom have lines of their own.
    pub uncertain: Vec<(Oid, Doubt)>,
    pub incoming: HashSet<Oid>,
    /// The likeliest first. An incoming commit, such as a squash, may hold the edits of these.
    pub(super) recent_own: Vec<Oid>,
    pub(super) rewind: Option<RemoteRewind>,
    /// The fork and tip of each branch from before the baseline that was merged, and then rebased or squashed.
    pub(super) rewritten: Vec<(Oid, Oid)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Own,
    Uncertain(Doubt),
    Incoming,
}

/// Classifies the commits from `start` to `head`, and those of a merge in progress.
pub fn classify_commits(
    worktree: &Worktree,
    objects: &Objects,
    start: &WorkStart,
    head: Option<Oid>,
    other_tickets: impl FnOnce() -> Result<OtherTickets>,
) -> Result<ClassifiedCommits> {
    let merging = worktree.merge_heads()?;
    let mut result = ClassifiedCommits::default();
    let Some(head) = head.filter(|&head| Some(head) != start.head || !merging.is_empty()) else {
        return Ok(result);
    };
    let heads = [&[head], &merging[..]].concat();
    // If `git gc` has dropped the starting commit, nothing counts as incoming.
    let mut commits = worktree.commits(&heads, start.head.as_slice())?.unwrap_or_default();
    result.start.extend(start.head);
    // A merge that was given up since is not among them.
    let is_still_merged = |id: &&Oid| commits.iter().any(|commit| commit.id == **id);
    result.start.extend(start.merge_heads.iter().filter(is_still_merged));
    if result.start.len() > start.head.iter().len() {
        commits = worktree.commits(&heads, &result.start)?.unwrap_or_default();
    }
    let (log, since) = (reflog::of_head(worktree)?, start.baseline.at.as_second());
    let created = || log.iter().filter(|entry| entry.head_move() == HeadMove::Created);
    let mut classes: HashMap<Oid, Class> =
        start.uncertain.iter().map(|(&id, &doubt)| (id, Class::Uncertain(doubt))).collect();
    // One of the baseline's own second may be older than it.
    let made_since = created().filter(|entry| entry.second > since).map(|entry| entry.id);
    classes.extend(made_since.chain(start.own.iter().copied()).map(|id| (id, Class::Own)));

    // A reflog that lacks either end was expired or is turned off, so it may lack own commits too.
    let is_logged = |id: Oid| log.iter().any(|entry| entry.id == id);
    let dropped = dropped_commits(worktree, start, &heads, &commits, &log)?;
    let is_any_incoming_possible =
        commits.iter().chain(&dropped).any(|commit| !classes.contains_key(&commit.id));
    if is_logged(head) && start.head.is_none_or(is_logged) && is_any_incoming_possible {
        let logs = reflog::of_all_refs(worktree, if start.baseline.has_all_tips { since } else { 0 })?;
        let tips = Vec::from_iter(heads.iter().copied().chain(dropped.iter().map(|commit| commit.id)));
        let seen = first_seen(worktree, start, &tips, &logs)?;
        let young = created().filter(|entry| seen.sources.contains_key(&entry.id));
        classes.extend(young.map(|entry| (entry.id, Class::Own)));
        let of_others = commits_of_others(worktree, start, &other_tickets()?, &seen.arrivals)?;
        let evidence = Evidence { worktree, objects, start, heads, commits: &commits, logs, seen, of_others };
        result.recent_own = evidence.recent_work(&log, &classes);
        evidence.classify(&result.recent_own, &mut classes)?;
        evidence.add_rewritten(&dropped, &classes, &mut result)?;
        result.rewind = remote_rewind(worktree, &evidence.logs, start, head)?;
    } else {
        classes.extend(created().map(|entry| (entry.id, Class::Own)));
    }
    for Commit { id, parents } in &commits {
        match classes.get(id).copied().unwrap_or(Class::Uncertain(Doubt::NoRecord)) {
            Class::Own => result.own.push(*id),
            Class::Uncertain(doubt) => result.uncertain.extend((parents.len() < 2).then_some((*id, doubt))),
            Class::Incoming => _ = result.incoming.insert(*id),
        }
    }
    Ok(ClassifiedCommits { commits, ..result })
}

/// The commits that `HEAD` made or merged since `start`, and no longer has. Children come first.
fn dropped_commits(
    worktree: &Worktree,
    start: &WorkStart,
    heads: &[Oid],
    kept: &[Commit],
    log: &[ReflogEntry],
) -> Result<Vec<Commit>> {
    let kept: HashSet<Oid> = kept.iter().map(|commit| commit.id).chain(start.head).collect();
    let moves = log.iter().filter(|entry| entry.second >= start.at.as_second());
    let moves = moves.filter(|entry| entry.head_move() != HeadMove::Visited && !kept.contains(&entry.id));
    match Vec::from_iter(moves.map(|entry| entry.id)) {
        tips if tips.is_empty() => Ok(Vec::new()),
        tips => worktree.known_commits(&["--topo-order"], &tips, &[heads, start.head.as_slice()].concat()),
    }
}

/// All that is known of the commits that `HEAD`'s reflog does not account for.
struct Evidence<'a> {
    worktree: &'a Worktree,
    objects: &'a Objects,
    start: &'a WorkStart,
    /// `HEAD`, and then what it is merging.
    heads: Vec<Oid>,
    commits: &'a [Commit],
    logs: Vec<ReflogEntry>,
    seen: FirstSeen,
    of_others: Vec<Oid>,
}

impl Evidence<'_> {
    /// The commits that may be the work's, whether or not `HEAD` has them. Those that were pushed come first.
    fn recent_work(&self, head_log: &[ReflogEntry], classes: &HashMap<Oid, Class>) -> Vec<Oid> {
        let mut logs =
            Vec::from_iter(self.logs.iter().filter(|each| each.is_push() || each.created_its_commit()));
        logs.sort_by_key(|entry| (!entry.is_push(), entry.reference != "HEAD", -entry.second));
        let logged = logs.into_iter().chain(head_log).map(|entry| entry.id);
        let is_local = |id: &Oid| self.seen.sources.get(id).is_some_and(|source| !source.is_remote());
        let mut listed = HashSet::new();
        logged
            .chain(self.commits.iter().rev().map(|commit| commit.id))
            .filter(|id| is_local(id) && (classes.contains_key(id) || !self.of_others.contains(id)))
            .chain(self.start.own.iter().rev().chain(self.start.uncertain.keys()).copied())
            .filter(|&id| listed.insert(id))
            .take(MOST_RECENT_OWN)
            .collect()
    }

    /// Gives a class to each commit that has none.
    fn classify(&self, recent_work: &[Oid], classes: &mut HashMap<Oid, Class>) -> Result<()> {
        let (own, uncertain): (Vec<Oid>, Vec<Oid>) =
            recent_work.iter().partition(|&id| classes.get(id) == Some(&Class::Own));
        let (own_edits, uncertain_edits) = (self.dropped_edits(&own)?, self.dropped_edits(&uncertain)?);
        let (since, without) = (self.start.baseline.at, self.start.head.as_slice());
        let by_user = self.worktree.commits_by_user(&self.heads, without, since)?;
        let may_have_lost_a_push = self.worktree.remote_branches_came_or_went(since);
        let mut others_edits = None;
        for commit in self.commits {
            if classes.contains_key(&commit.id) {
                continue;
            }
            let mut class = match self.seen.sources.get(&commit.id).copied() {
                None => Class::Incoming,
                _ if is_copy(self.objects, commit, &own_edits)? => Class::Own,
                _ if self.of_others.contains(&commit.id) => Class::Incoming,
                Some(CommitSource::Created | CommitSource::Pushed) => Class::Uncertain(Doubt::MadeNearby),
                Some(CommitSource::Unknown) => Class::Uncertain(Doubt::NoRecord),
                _ if is_copy(self.objects, commit, &uncertain_edits)? => Class::Uncertain(Doubt::MadeNearby),
                // Had it been pushed from here, the reflog of a remote branch would say so.
                Some(CommitSource::Fetched) if !may_have_lost_a_push => Class::Incoming,
                _ if by_user.contains(&commit.id) => Class::Uncertain(Doubt::SameAuthor),
                _ => Class::Incoming,
            };
            if let Class::Uncertain(_) = class {
                let edits = match &others_edits {
                    Some(edits) => edits,
                    None => others_edits.insert(self.dropped_edits(&self.of_others)?),
                };
                if is_copy(self.objects, commit, edits)? && !is_copy(self.objects, commit, &uncertain_edits)?
                {
                    class = Class::Incoming;
                }
            }
            classes.insert(commit.id, class);
        }
        Ok(())
    }

    /// A dropped commit from before the baseline stays incoming while `HEAD` has all the changes of its branch.
    /// The base gets the original, so whatever else the rewrite changed is reviewed.
    fn add_rewritten(
        &self,
        dropped: &[Commit],
        classes: &HashMap<Oid, Class>,
        result: &mut ClassifiedCommits,
    ) -> Result<()> {
        let is_old = |id: &Oid| !self.seen.sources.contains_key(id) && !classes.contains_key(id);
        let kept = [&self.heads[..], self.start.head.as_slice()].concat();
        for tip in dropped.iter().map(|commit| commit.id).filter(is_old).take(MOST_DROPPED) {
            if !result.incoming.contains(&tip)
                && let Some(fork) = self.worktree.merge_base(tip, &kept)?
                && unless_missing(has_changes(self.objects, self.heads[0], fork, tip))? == Some(true)
            {
                let branch = self.worktree.known_commits(&[], &[tip], &kept)?;
                result.incoming.extend(branch.iter().map(|commit| commit.id));
                result.rewritten.push((fork, tip));
            }
        }
        Ok(())
    }

    /// The edits of the first of `ids` that `HEAD` lacks.
    fn dropped_edits(&self, ids: &[Oid]) -> Result<Vec<Vec<Change>>> {
        let is_dropped =
            |id: &Oid| Some(*id) != self.start.head && self.commits.iter().all(|kept| kept.id != *id);
        let dropped = Vec::from_iter(ids.iter().copied().filter(is_dropped).take(MOST_DROPPED));
        edits_of(self.worktree, self.objects, &dropped, self.heads[0])
    }
}
