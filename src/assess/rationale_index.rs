//! Rationales by file, each with the trees of the checkpoint at which it was recorded.

use std::collections::HashMap;

use super::input::{CheckpointTrees, RecordedIn};
use super::resolve::{Orphan, PathResolver, ResolvedPath};
use crate::coverage::{
    self, Claim, Extent, FileAtCheckpoint, FileCoverage, FileDiff, Header, LinelessChanges,
};
use crate::error::Result;
use crate::git::{Change, Entry, FileContent, Objects, Tree, unless_missing};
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
    /// An index into the review's rationales; meaningless on another ticket.
    rationale: usize,
    extent: Extent,
}

impl RationaleIndex {
    /// Finds each rationale's files. Those that have none are returned as orphans.
    pub fn resolve(
        resolver: &PathResolver<'_>,
        mut checkpoints: Vec<CheckpointTrees>,
        own: &[RecordedRationale],
    ) -> Result<(Self, Vec<Orphan>)> {
        let (mut by_file, mut orphans) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (checkpoint, trees) in checkpoints.iter_mut().enumerate() {
            let is_whole = trees.recorded_in == RecordedIn::WholeWork;
            // Without the objects to tell, a renamed file's rationales are orphans, and that is a gap.
            let renamed = unless_missing(is_whole.then(|| resolver.follow_renames(trees)).transpose())?;
            let renamed = renamed.flatten().unwrap_or_default();
            let header = |hunk| {
                let header = Header::of(hunk)?;
                let drop_old = trees.recorded_in == RecordedIn::ShownRound && header.new.is_some();
                Some(Header { old: header.old.filter(|_| !drop_old), ..header })
            };
            for &rationale in &trees.rationales {
                let (recorded, resolved) = match &trees.recorded_in {
                    RecordedIn::OtherTicket(_, all) => {
                        (&all[rationale], resolver.resolve_exactly(&all[rationale])?)
                    }
                    _ => (&own[rationale], resolver.resolve(&own[rationale], &renamed)?),
                };
                let (files, extent) = match (resolved, &recorded.rationale.hunks[..]) {
                    (ResolvedPath::File(file), []) => (vec![file], Extent::File),
                    (ResolvedPath::File(file), hunks) => {
                        (vec![file], Extent::Hunks(hunks.iter().map(header).collect()))
                    }
                    (ResolvedPath::Folder(_, files), _) => (files, Extent::Folder),
                    (ResolvedPath::Orphan(reason, candidates), _) => {
                        orphans.extend(is_whole.then_some(Orphan { rationale, reason, candidates }));
                        continue;
                    }
                };
                let claim = FileClaim { checkpoint, rationale, extent };
                files.into_iter().for_each(|file| by_file.entry(file).or_default().push(claim.clone()));
            }
        }
        orphans.sort_by_key(|orphan| orphan.rationale);
        Ok((Self { checkpoints, by_file }, orphans))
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

    /// The short ids of the other tickets that have rationales for the file.
    pub fn others_about(&self, path: &RepoPath) -> impl Iterator<Item = &str> {
        self.claims(path).iter().filter_map(|claim| self.other_ticket(claim))
    }

    /// Changes since a rationale that a diff of the two sides cannot show: the mode of a new file, and whether
    /// an empty file exists.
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
                (Some(then), None, Some(now)) => parts.mode |= then.mode != now,
                (Some(then), Some(old), None) if then != *old => {
                    parts.content |= objects.load(Some(&then))?.bytes.is_empty()
                }
                (None, Some(_), Some(_)) => parts.content |= new.bytes.is_empty(),
                _ => {}
            }
        }
        Ok(parts)
    }

    pub fn cover(
        &self,
        objects: &Objects,
        change: &Change,
        subject: &FileDiff<'_>,
        sides: [&FileContent; 2],
    ) -> Result<FileCoverage> {
        let groups = self.claims(&change.path).chunk_by(|one, other| one.checkpoint == other.checkpoint);
        let mut versions = FileVersions { objects, change, sides, others: Vec::new() };
        let mut found = Vec::new();
        for group in groups {
            let trees = &self.checkpoints[group[0].checkpoint];
            let (base, tree) = (versions.find(&trees.base)?, versions.find(&trees.tree)?);
            let has_headers = group.iter().any(|claim| matches!(claim.extent, Extent::Hunks(_)));
            // `HEAD` is only a fallback for a header's old numbers, and `git gc` may have dropped it.
            let head = match &trees.head {
                Some(head) if has_headers => unless_missing(versions.find(head))?,
                _ => None,
            };
            found.push((group, base, tree, head));
        }
        let has_lines = sides.iter().all(|side| side.is_text()) || !subject.runs.is_empty();
        let text = |version: &FileVersion| if has_lines { versions.get(version).text() } else { &[] };
        let at_checkpoints = found.iter().map(|(group, base, tree, head)| {
            let (before, then, now) = (versions.get(base), versions.get(tree), sides[1]);
            let kind = |file: &FileContent| file.mode.map(|mode| mode.is_file());
            let same = |a: &FileContent, b: &FileContent| a.bytes == b.bytes && kind(a) == kind(b);
            let foreign = self.other_ticket(&group[0]).is_some();
            FileAtCheckpoint {
                base: text(base),
                text: text(tree),
                head: head.as_ref().map(text),
                shows: LinelessChanges {
                    name: tree.has_new_name && !base.has_new_name,
                    mode: then.mode == now.mode && before.mode != now.mode,
                    content: subject.lineless.content
                        && same(then, now)
                        && !same(before, now)
                        && (foreign || same(before, sides[0])),
                },
                foreign,
                claims: group
                    .iter()
                    .map(|it| Claim { rationale: it.rationale, extent: &it.extent })
                    .collect(),
            }
        });
        let mut coverage = coverage::cover(subject, &at_checkpoints.collect::<Vec<_>>())?;
        // A rationale from an earlier round gets a card only where it has lines in this one.
        let is_earlier =
            |claim: &&FileClaim| self.checkpoints[claim.checkpoint].recorded_in == RecordedIn::EarlierRound;
        for earlier in self.claims(&change.path).iter().filter(is_earlier) {
            coverage.cards.retain(|card| card.span.is_some() || card.rationale != earlier.rationale);
        }
        Ok(coverage)
    }
}

/// One file as several trees have it, each content read once.
struct FileVersions<'a> {
    objects: &'a Objects,
    change: &'a Change,
    sides: [&'a FileContent; 2],
    others: Vec<(Option<Entry>, FileContent)>,
}

struct FileVersion {
    /// 0 and 1 are the sides under review; the others follow.
    slot: usize,
    /// It is there under its present name, and no longer under the old one.
    has_new_name: bool,
}

impl FileVersions<'_> {
    fn find(&mut self, tree: &Tree) -> Result<FileVersion> {
        let by_old_name =
            self.change.old_path.as_ref().map_or(Ok(None), |at| self.objects.entry_in_places(tree, at))?;
        let by_new_name = self.objects.entry_in_places(tree, &self.change.path)?;
        let has_new_name = by_new_name.is_some() && by_old_name.is_none();
        let entry = by_new_name.or(by_old_name);
        let others = self.others.iter().map(|(entry, _)| entry);
        let sides = [&self.change.old, &self.change.new];
        if let Some(slot) = sides.into_iter().chain(others).position(|known| *known == entry) {
            return Ok(FileVersion { slot, has_new_name });
        }
        let loaded = self.objects.load(entry.as_ref())?;
        self.others.push((entry, loaded));
        Ok(FileVersion { slot: self.others.len() + 1, has_new_name })
    }

    fn get(&self, version: &FileVersion) -> &FileContent {
        self.sides.get(version.slot).copied().unwrap_or_else(|| &self.others[version.slot - 2].1)
    }
}
