//! Pairs deleted files with added ones, by git's measure: at least half of the content is shared.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use super::{Change, Mode, Objects, Tree, unless_missing};
use crate::error::Result;
use crate::model::RepoPath;

/// Past this many pairs, as in git, only exact renames are found.
const MOST_PAIRS: usize = 1_000_000;

/// How many bytes of a file lie in each distinct chunk: a line, or 64 bytes of a long one.
struct ChunkCounts {
    bytes_by_hash: Vec<(u64, usize)>,
    size: usize,
}

impl ChunkCounts {
    fn of(content: &[u8]) -> Self {
        let mut counted: HashMap<u64, usize> = HashMap::new();
        for chunk in content.split_inclusive(|&byte| byte == b'\n').flat_map(|line| line.chunks(64)) {
            let bare = chunk.strip_suffix(b"\r\n").or(chunk.strip_suffix(b"\n"));
            let mut hasher = DefaultHasher::new();
            hasher.write(bare.unwrap_or(chunk));
            *counted.entry(hasher.finish() ^ u64::from(bare.is_some())).or_default() +=
                bare.map_or(chunk.len(), |bare| bare.len() + 1);
        }
        let mut bytes_by_hash: Vec<_> = counted.into_iter().collect();
        bytes_by_hash.sort_unstable();
        Self { bytes_by_hash, size: content.len() }
    }

    /// In thousandths of the larger; `None` below half.
    fn similarity(&self, other: &Self) -> Option<usize> {
        let larger = self.size.max(other.size);
        if larger == 0 || self.size.min(other.size) * 2 < larger {
            return None;
        }
        let mut theirs = other.bytes_by_hash.iter().peekable();
        let shared = self.bytes_by_hash.iter().map(|&(hash, bytes)| {
            while theirs.next_if(|other| other.0 < hash).is_some() {}
            theirs.next_if(|other| other.0 == hash).map_or(0, |other| other.1.min(bytes))
        });
        Some(shared.sum::<usize>() * 1000 / larger).filter(|&similarity| similarity >= 500)
    }
}

impl Objects {
    pub fn pair_renames(&self, mut changes: Vec<Change>) -> Result<Vec<Change>> {
        let only = |wanted: fn(&Change) -> bool| -> Vec<usize> {
            (0..changes.len()).filter(|&index| wanted(&changes[index])).collect()
        };
        let (mut deleted, mut added) =
            (only(|change| change.new.is_none()), only(|change| change.old.is_none()));
        let mut gone = vec![false; changes.len()];
        for find in [Self::exact_pairs, Self::similar_pairs] {
            if deleted.is_empty() || added.is_empty() {
                break;
            }
            let mut pairs = find(self, &changes, &deleted, &added)?;
            let same_name =
                |from: usize, to: usize| changes[from].path.base_name() == changes[to].path.base_name();
            pairs.sort_by_key(|&(similarity, from, to)| {
                (std::cmp::Reverse((similarity, same_name(from, to))), to, from)
            });
            for (_, from, to) in pairs {
                if !gone[from] && changes[to].old.is_none() {
                    gone[from] = true;
                    changes[to].old = changes[from].old.clone();
                    changes[to].old_path = Some(changes[from].path.clone());
                }
            }
            deleted.retain(|&index| !gone[index]);
            added.retain(|&index| changes[index].old.is_none());
        }
        Ok(changes.into_iter().zip(gone).filter(|(_, gone)| !gone).map(|(change, _)| change).collect())
    }

    /// If only the first tree has `path`: the name under which the second has that file.
    pub fn other_name(&self, [one, other]: [&Tree; 2], path: &RepoPath) -> Result<Option<RepoPath>> {
        if self.entry(one, path)?.is_none() || self.entry(other, path)?.is_some() {
            return Ok(None);
        }
        let changes = self.changes(one, other).and_then(|changes| self.pair_renames(changes));
        let mut changes = unless_missing(changes)?.into_iter().flatten();
        Ok(changes.find(|change| change.old_path.as_ref() == Some(path)).map(|change| change.path))
    }

    fn exact_pairs(
        &self,
        changes: &[Change],
        deleted: &[usize],
        added: &[usize],
    ) -> Result<Vec<(usize, usize, usize)>> {
        let mut by_content: HashMap<_, Vec<usize>> = HashMap::new();
        for (&index, entry) in deleted.iter().filter_map(|index| Some((index, changes[*index].old.as_ref()?)))
        {
            by_content.entry((entry.mode == Mode::Link, self.id_of(entry)?)).or_default().push(index);
        }
        let mut pairs = Vec::new();
        for (&to, entry) in added.iter().filter_map(|index| Some((index, changes[*index].new.as_ref()?))) {
            let sources = by_content.get(&(entry.mode == Mode::Link, self.id_of(entry)?));
            pairs.extend(
                sources.into_iter().flatten().take(MOST_PAIRS / added.len()).map(|&from| (1000, from, to)),
            );
        }
        Ok(pairs)
    }

    fn similar_pairs(
        &self,
        changes: &[Change],
        deleted: &[usize],
        added: &[usize],
    ) -> Result<Vec<(usize, usize, usize)>> {
        if deleted.len() * added.len() > MOST_PAIRS {
            return Ok(Vec::new());
        }
        let chunks = |index: usize| -> Result<ChunkCounts> {
            let entry = changes[index].old.as_ref().or(changes[index].new.as_ref());
            Ok(ChunkCounts::of(&self.load(entry.filter(|entry| entry.mode.is_file()))?.bytes))
        };
        let sources: Vec<ChunkCounts> = deleted.iter().map(|&index| chunks(index)).collect::<Result<_>>()?;
        let found =
            crate::parallel::map(added.len(), crate::parallel::cores().min(added.len() / 16), |slot| {
                let target = chunks(added[slot])?;
                let alike = deleted
                    .iter()
                    .zip(&sources)
                    .filter_map(|(&from, source)| Some((source.similarity(&target)?, from, added[slot])));
                Ok(alike.collect::<Vec<_>>())
            })?;
        Ok(found.concat())
    }
}
