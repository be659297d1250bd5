//! Rationales by file, each with the trees of the checkpoint at which it was recorded.

use foldhash::{HashMap, HashMapExt};

use super::between_turns::BetweenTurns;
use super::carried::Carried;
use super::input::{CheckpointTrees, RecordedIn};
use super::resolve::{Orphan, PathResolver, ResolvedPath};
use super::versions::{FileVersion, FileVersions, same_content};
use crate::coverage::{
    self, Claim, Extent, FileAtCheckpoint, FileBetweenTurns, FileCoverage, FileDiff, Header, LinelessChanges,
};
use crate::error::Result;
use crate::git::{Change, FileContent, Objects, unless_missing};
use crate::model::{RecordedRationale, RepoPath};

#[derive(Clone, Default)]
pub(super) struct RationaleIndex {
    checkpoints: Vec<CheckpointTrees>,
    /// Each list is in the order of the checkpoints.
    by_file: HashMap<RepoPath, Vec<FileClaim>>,
}

/// What one rationale claims of one file.
#[derive(Clone)]
struct FileClaim {
    checkpoint: usize,
    /// An index into the review's rationales, or into the other ticket's.
    rationale: usize,
    /// `None` for the rationale's hunks. The list of files does not wait for their headers to be read.
    extent: Option<Extent>,
}

impl RationaleIndex {
    /// Finds each rationale's files. Those that have none are returned as orphans.
    pub fn resolve(
        resolver: &PathResolver<'_>,
        mut checkpoints: Vec<CheckpointTrees>,
        own: &[RecordedRationale],
    ) -> Result<(Self, Vec<Orphan>)> {
        let (mut by_file, mut orphans) = (HashMap::<_, Vec<FileClaim>>::with_capacity(own.len()), Vec::new());
        for (checkpoint, trees) in checkpoints.iter_mut().enumerate() {
            let is_whole = trees.recorded_in == RecordedIn::WholeWork;
            // Without the objects to tell, a renamed file's rationales are orphans, and that is a gap.
            let renamed = unless_missing(is_whole.then(|| resolver.follow_renames(trees)).transpose())?;
            let renamed = renamed.flatten().unwrap_or_default();
            for &rationale in &trees.rationales {
                let (recorded, resolved) = match &trees.recorded_in {
                    RecordedIn::OtherTicket(_, all) => {
                        (&all[rationale], resolver.resolve_exactly(&all[rationale])?)
                    }
                    _ => (&own[rationale], resolver.resolve(&own[rationale], &renamed)?),
                };
                let (files, extent) = match (resolved, &recorded.rationale.hunks[..]) {
                    (ResolvedPath::File(file), []) => (vec![file], Some(Extent::File)),
                    (ResolvedPath::File(file), _) => (vec![file], None),
                    (ResolvedPath::Folder(_, files), _) => (files, Some(Extent::Folder)),
                    (ResolvedPath::Orphan(reason, candidates), _) => {
                        orphans.extend(is_whole.then_some(Orphan { rationale, reason, candidates }));
                        continue;
                    }
                };
                let number = trees.carried.as_ref().and_then(|carried| carried.numbers.get(&rationale));
                let extent = number.map(|&number| Extent::Carried(number)).or(extent);
                let claim = FileClaim { checkpoint, rationale, extent };
                for file in files {
                    // Most files have one claim, and thousands of lists with room for four add up.
                    by_file.entry(file).or_insert_with(|| Vec::with_capacity(1)).push(claim.clone());
                }
            }
        }
        for (checkpoint, trees) in checkpoints.iter().enumerate() {
            let Some(Carried { file, numbers }) = &trees.carried else { continue };
            let is_own =
                |claim: &&mut FileClaim| checkpoints[claim.checkpoint].recorded_in == RecordedIn::WholeWork;
            let Some(claims) = by_file.get_mut(&file.path) else { continue };
            // For this file, a folder's rationale is carried too.
            for claim in claims.iter_mut().filter(is_own) {
                if let Some(&number) = numbers.get(&claim.rationale) {
                    (claim.checkpoint, claim.extent) = (checkpoint, Some(Extent::Carried(number)));
                }
            }
            claims.sort_by_key(|claim| claim.checkpoint);
        }
        orphans.sort_by_key(|orphan| orphan.rationale);
        Ok((Self { checkpoints, by_file }, orphans))
    }

    pub fn checkpoints(&self) -> &[CheckpointTrees] {
        &self.checkpoints
    }

    fn claims(&self, path: &RepoPath) -> &[FileClaim] {
        self.by_file.get(path).map_or(&[], Vec::as_slice)
    }

    fn other_ticket(&self, claim: &FileClaim) -> Option<&str> {
        let RecordedIn::OtherTicket(name, _) = &self.checkpoints[claim.checkpoint].recorded_in else {
            return None;
        };
        Some(name)
    }

    fn own_claims(&self, path: &RepoPath) -> impl Iterator<Item = &FileClaim> {
        self.claims(path).iter().filter(|claim| self.other_ticket(claim).is_none())
    }

    /// The first of this ticket's rationales that names the file.
    pub fn first_about(&self, path: &RepoPath) -> Option<usize> {
        self.own_claims(path).map(|claim| claim.rationale).min()
    }

    /// This ticket's rationales about the file, those of the newest checkpoint first. An earlier round's are left out.
    pub fn newest_about(&self, path: &RepoPath) -> Vec<usize> {
        let is_current =
            |claim: &&FileClaim| self.checkpoints[claim.checkpoint].recorded_in != RecordedIn::EarlierRound;
        let mut claims = Vec::from_iter(self.own_claims(path).filter(is_current));
        claims.sort_by_key(|claim| (std::cmp::Reverse(claim.checkpoint), claim.rationale));
        claims.into_iter().map(|claim| claim.rationale).collect()
    }

    /// The short ids of the other tickets that have rationales for the file.
    pub fn others_about(&self, path: &RepoPath) -> impl Iterator<Item = &str> {
        self.claims(path).iter().filter_map(|claim| self.other_ticket(claim))
    }

    /// Changes since a rationale that a diff of the two sides cannot show: the mode and encoding of a new file, and
    /// whether an empty file exists.
    pub fn unseen_parts(
        &self,
        objects: &Objects,
        change: &Change,
        new: &FileContent,
    ) -> Result<LinelessChanges> {
        let mut parts = LinelessChanges::default();
        for claim in self.own_claims(&change.path).filter(|_| change.old_path.is_none()) {
            let then = objects.entry_in_places(&self.checkpoints[claim.checkpoint].tree, &change.path)?;
            match (then, &change.old, new.mode) {
                (Some(then), None, Some(now)) => {
                    parts.mode |= then.mode != now;
                    parts.content |= new.conversion().is_some()
                        && new.is_stored_unlike(&objects.load_converted(&change.path, Some(&then))?);
                }
                (Some(then), Some(old), None) if then != *old => {
                    parts.content |= objects.load(Some(&then))?.bytes.is_empty()
                }
                (None, Some(_), Some(_)) => parts.content |= new.bytes.is_empty(),
                _ => {}
            }
        }
        Ok(parts)
    }

    fn extent(&self, claim: &FileClaim, own: &[RecordedRationale]) -> Extent {
        let recorded_in = &self.checkpoints[claim.checkpoint].recorded_in;
        let all = if let RecordedIn::OtherTicket(_, all) = recorded_in { all } else { own };
        let header = |hunk| {
            let header = Header::of(hunk)?;
            let drop_old = *recorded_in == RecordedIn::ShownRound && header.new.is_some();
            Some(Header { old: header.old.filter(|_| !drop_old), ..header })
        };
        let hunks = || Extent::Hunks(all[claim.rationale].rationale.hunks.iter().map(header).collect());
        claim.extent.clone().unwrap_or_else(hunks)
    }

    pub fn cover(
        &self,
        objects: &Objects,
        own: &[RecordedRationale],
        change: &Change,
        subject: &FileDiff<'_>,
        sides: [&FileContent; 2],
        between_turns: &BetweenTurns,
    ) -> Result<FileCoverage> {
        let groups = self.claims(&change.path).chunk_by(|one, other| one.checkpoint == other.checkpoint);
        let mut versions = FileVersions::new(objects, change, sides);
        let mut found = Vec::new();
        for group in groups {
            let trees = &self.checkpoints[group[0].checkpoint];
            let (base, tree) = (versions.find(&trees.base)?, versions.find(&trees.tree)?);
            let has_headers = group.iter().any(|claim| claim.extent.is_none());
            // `HEAD` is only a fallback for a header's old numbers, and `git gc` may have dropped it.
            let head = match &trees.head {
                Some(head) if has_headers => unless_missing(versions.find(head))?,
                _ => None,
            };
            let extents = Vec::from_iter(group.iter().map(|claim| self.extent(claim, own)));
            found.push((group, extents, base, tree, head));
        }
        let mut edited = Vec::new();
        for [before, after] in between_turns.about(change) {
            edited.push([versions.find(before)?, versions.find(after)?]);
        }
        let has_lines = sides.iter().all(|side| side.is_text()) || !subject.runs.is_empty();
        let text = |version: &FileVersion| if has_lines { versions.get(version).text() } else { &[] };
        let at_checkpoints = found.iter().map(|(group, extents, base, tree, head)| {
            let (before, then, now) = (versions.get(base), versions.get(tree), sides[1]);
            let foreign = self.other_ticket(&group[0]).is_some();
            FileAtCheckpoint {
                base: text(base),
                text: text(tree),
                head: head.as_ref().map(text),
                shows: LinelessChanges {
                    name: tree.has_new_name && !base.has_new_name,
                    mode: then.mode == now.mode && before.mode != now.mode,
                    content: subject.lineless.content
                        && same_content(then, now)
                        && !same_content(before, now)
                        && (foreign || same_content(before, sides[0])),
                },
                foreign,
                carried: self.checkpoints[group[0].checkpoint].carried.as_ref().map(|it| &it.file.claims),
                claims: (group.iter().zip(extents))
                    .map(|(it, extent)| Claim { rationale: it.rationale, extent })
                    .collect(),
            }
        });
        let edited = edited.iter().map(|[before, after]| {
            let (was, then, now) = (versions.get(before), versions.get(after), sides[1]);
            let changed = LinelessChanges {
                name: after.has_new_name && !before.has_new_name,
                mode: then.mode == now.mode && was.mode != now.mode,
                content: same_content(then, now) && !same_content(was, now),
            };
            FileBetweenTurns { before: text(before), after: text(after), changed }
        });
        let mut coverage =
            coverage::cover(subject, &Vec::from_iter(at_checkpoints), &Vec::from_iter(edited))?;
        // A rationale from an earlier round gets a card only where it has lines in this one.
        let is_earlier =
            |claim: &&FileClaim| self.checkpoints[claim.checkpoint].recorded_in == RecordedIn::EarlierRound;
        for earlier in self.claims(&change.path).iter().filter(is_earlier) {
            coverage.cards.retain(|card| card.span.is_some() || card.rationale != earlier.rationale);
        }
        Ok(coverage)
    }
}
