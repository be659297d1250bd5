//! Which changed files a rationale's `file_path` means.

use std::cell::{LazyCell, OnceCell};
use std::path::Path;

use foldhash::{HashMap, HashMapExt};
use unicode_normalization::UnicodeNormalization;

use super::input::{CheckpointTrees, WorktreeRoot};
use crate::error::Result;
use crate::git::{Change, Objects, Tree};
use crate::model::{RecordedRationale, RepoPath, words};

words!(OrphanReason, "reason" {
    Unchanged = "unchanged",
    Missing = "missing",
    /// It could mean several changed files.
    Ambiguous = "ambiguous",
    /// It names the root, or a folder that is not new.
    Folder = "folder",
});

/// A rationale that is about no changed file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Orphan {
    /// An index into the review's rationales.
    pub rationale: usize,
    pub reason: OrphanReason,
    /// The files that an ambiguous one could mean.
    pub candidates: Vec<RepoPath>,
}

impl Orphan {
    /// What is wrong with it, to follow its label. It holds untrusted text.
    pub fn problem(&self) -> String {
        match self.reason {
            OrphanReason::Unchanged => "names a file that did not change".into(),
            OrphanReason::Missing => "names a file that does not exist".into(),
            OrphanReason::Folder => "names a folder that is not new".into(),
            OrphanReason::Ambiguous => {
                let names: Vec<String> = self.candidates.iter().map(RepoPath::to_string).collect();
                format!("could mean {}; an absolute path would tell", names.join(" or "))
            }
        }
    }
}

/// What a rationale's `file_path` turned out to mean.
pub enum ResolvedPath {
    File(RepoPath),
    /// A new folder, and the files in it.
    Folder(RepoPath, Vec<RepoPath>),
    Orphan(OrphanReason, Vec<RepoPath>),
}

pub struct PathResolver<'a> {
    objects: &'a Objects,
    trees: [&'a Tree; 2],
    root: &'a WorktreeRoot,
    /// Each changed file's present name, by each of its names as a rationale spells them.
    changed: HashMap<String, &'a RepoPath>,
    by_base_name: OnceCell<Spellings<'a>>,
}

/// The `folded` names of the changed files, each with its file, by base name.
type Spellings<'a> = HashMap<String, Vec<(String, &'a RepoPath)>>;

impl<'a> PathResolver<'a> {
    pub fn new(
        objects: &'a Objects,
        trees: [&'a Tree; 2],
        changes: &'a [Change],
        root: &'a WorktreeRoot,
    ) -> Self {
        let names = |change: &'a Change| change.names().map(|name| (name.to_string(), &change.path));
        let mut changed = HashMap::with_capacity(changes.len());
        changed.extend(changes.iter().flat_map(names));
        Self { objects, trees, root, changed, by_base_name: OnceCell::new() }
    }

    /// Renames a checkpoint's files as incoming commits have since. Returns each one's name then and now.
    pub(super) fn follow_renames(&self, then: &mut CheckpointTrees) -> Result<Vec<(RepoPath, RepoPath)>> {
        let (objects, [old, new]) = (self.objects, self.trees);
        let (mut candidates, mut renamed) = (Vec::new(), Vec::new());
        // Much may have come in, and only a file that the work changed, then and now, can matter.
        for change in if then.base == *old { Vec::new() } else { objects.changes(&then.base, old)? } {
            let matters = match (&change.old, &change.new) {
                (was @ Some(_), None) => *was != objects.entry(&then.tree, &change.path)?,
                (None, now @ Some(_)) => *now != objects.entry(new, &change.path)?,
                _ => false,
            };
            candidates.extend(matters.then_some(change));
        }
        for Change { path, old_path, .. } in objects.pair_renames(candidates)? {
            let Some(from) = old_path else { continue };
            for tree in [&mut then.base, &mut then.tree].into_iter().chain(&mut then.head) {
                if objects.entry(tree, &path)?.is_none() {
                    tree.set(path.clone(), objects.entry(tree, &from)?);
                    tree.set(from.clone(), None);
                }
            }
            renamed.push((from, path));
        }
        renamed.extend(self.follow_merges(then)?);
        Ok(renamed)
    }

    /// Moves the files of a side worktree into the checkpoint's own tree, where they have been merged since.
    fn follow_merges(&self, then: &mut CheckpointTrees) -> Result<Vec<(RepoPath, RepoPath)>> {
        let (objects, mut moved) = (self.objects, Vec::new());
        for (place, new) in then.tree.places().clone() {
            let is_side_worktree = objects.entry(&then.tree, &place)?.is_none();
            let Some(old) = then.base.places().get(&place).filter(|_| is_side_worktree).cloned() else {
                continue;
            };
            for Change { path, old, new, .. } in objects.changes(&old, &new)? {
                let from = place.join(path.as_bytes());
                let is_merged = !self.changed.contains_key(&from.to_string())
                    && self.changed.contains_key(&path.to_string());
                // The checkpoint's other rationales may be about its own version of the file.
                if is_merged && objects.entry(&then.base, &path)? == objects.entry(&then.tree, &path)? {
                    then.base.set(path.clone(), old);
                    then.tree.set(path.clone(), new);
                    moved.push((from, path));
                }
            }
        }
        Ok(moved)
    }

    /// `renamed` has the files that were renamed after the rationale, each with its name then and now.
    pub fn resolve(
        &self,
        recorded: &RecordedRationale,
        renamed: &[(RepoPath, RepoPath)],
    ) -> Result<ResolvedPath> {
        let readings =
            LazyCell::new(|| readings_of(&tidy(&recorded.rationale.file_path), &recorded.folder, self.root));
        let meant = renamed.iter().filter(|(then, _)| readings.contains(&then.to_string()));
        if let Some(found) = one_of(meant.filter_map(|(_, now)| self.changed.get(&now.to_string()).copied()))
        {
            return Ok(found);
        }
        Ok(match self.resolve_exactly(recorded)? {
            missing @ ResolvedPath::Orphan(OrphanReason::Missing, _) => {
                self.guess(&readings).unwrap_or(missing)
            }
            resolved => resolved,
        })
    }

    /// Without guessing, for a rationale that was written about another set of changes.
    pub fn resolve_exactly(&self, recorded: &RecordedRationale) -> Result<ResolvedPath> {
        let written = &recorded.rationale.file_path;
        for spelling in std::iter::once(written.clone()).chain(std::iter::once_with(|| tidy(written))) {
            let readings = readings_of(&spelling, &recorded.folder, self.root);
            if let Some(found) = one_of(readings.iter().filter_map(|name| self.changed.get(name).copied())) {
                return Ok(found);
            }
            // A path that exists is never taken for a misspelling of a changed file.
            for name in &readings {
                if let Some(found) = self.existing_path(name)? {
                    return Ok(found);
                }
            }
        }
        Ok(ResolvedPath::Orphan(OrphanReason::Missing, Vec::new()))
    }

    /// Another letter case, the end of a path, or a path with a diff's prefix or the root's name before it.
    fn guess(&self, readings: &[String]) -> Option<ResolvedPath> {
        let base_name = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
        let by_base_name = self.by_base_name.get_or_init(|| {
            let mut index = Spellings::default();
            for (name, &path) in &self.changed {
                let name = folded(name);
                index.entry(base_name(&name)).or_default().push((name, path));
            }
            index
        });
        let root_name = self.root.folder.as_deref().and_then(Path::file_name).unwrap_or_default();
        let root_name = folded(&root_name.to_string_lossy());
        let means = |reading: &str, name: &str| {
            name.strip_suffix(reading).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
                || reading
                    .split_once('/')
                    .is_some_and(|(first, rest)| rest == name && ["a", "b", &root_name].contains(&first))
        };
        one_of(readings.iter().map(|reading| folded(reading)).flat_map(|reading| {
            let namesakes = by_base_name.get(&base_name(&reading)).into_iter().flatten();
            namesakes.filter(move |(name, _)| means(&reading, name)).map(|&(_, path)| path)
        }))
    }

    fn existing_path(&self, name: &str) -> Result<Option<ResolvedPath>> {
        let [old, new] = self.trees;
        let path = RepoPath::from(name);
        let orphan = |reason| Some(ResolvedPath::Orphan(reason, Vec::new()));
        // A rationale may name a place, as it names a submodule whose lines cannot be shown.
        let is_place = self.objects.is_place(old, &path)? || self.objects.is_place(new, &path)?;
        let is_changed_place = is_place && self.changed.values().any(|file| file.is_within(&path));
        Ok(if is_place && !is_changed_place {
            orphan(OrphanReason::Unchanged)
        } else if !is_place && (name.is_empty() || self.objects.has_folder_in_places(old, &path)?) {
            orphan(OrphanReason::Folder)
        } else if !is_place && self.objects.entry_in_places(new, &path)?.is_some() {
            orphan(OrphanReason::Unchanged)
        } else if !is_place && !self.objects.has_folder_in_places(new, &path)? {
            None
        } else {
            let within = sorted(self.changed.values().copied().filter(|file| file.is_within(&path)));
            (!within.is_empty()).then_some(ResolvedPath::Folder(path, within))
        })
    }
}

/// In one letter case, and with accents composed: macOS hands names out decomposed.
fn folded(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}

fn sorted<'a>(files: impl Iterator<Item = &'a RepoPath>) -> Vec<RepoPath> {
    let mut files = Vec::from_iter(files.cloned());
    files.sort();
    files.dedup();
    files
}

fn one_of<'a>(files: impl Iterator<Item = &'a RepoPath>) -> Option<ResolvedPath> {
    let mut files = sorted(files);
    match files.len() {
        0 | 1 => files.pop().map(ResolvedPath::File),
        _ => Some(ResolvedPath::Orphan(OrphanReason::Ambiguous, files)),
    }
}

/// Without what agents put around a path: quotes, `file://`, backslashes, a line number.
pub fn tidy(written: &str) -> String {
    let bare = written.trim().trim_matches(['`', '"', '\'']);
    let bare = bare.strip_prefix("file://").unwrap_or(bare);
    let is_place =
        |end: &str| !end.is_empty() && end.bytes().all(|byte| byte.is_ascii_digit() || b":-".contains(&byte));
    bare.split_once(':').filter(|(_, end)| is_place(end)).map_or(bare, |(path, _)| path).replace('\\', "/")
}

/// The paths from the root that `spelling` can stand for, when it is written in `folder`.
fn readings_of(
    spelling: &str,
    folder: &str,
    WorktreeRoot { folder: root, aliases }: &WorktreeRoot,
) -> Vec<String> {
    let from_caller = [folder, "/", spelling].concat();
    let readings = if spelling.starts_with('/') {
        let within = || Path::new(spelling).strip_prefix(root.as_ref()?).ok()?.to_str();
        Vec::from_iter(within().map(str::to_owned).or_else(|| aliases.get(spelling).cloned()))
    } else if spelling.starts_with("../") {
        // It may go out of the root and come back in.
        let back_in = || {
            let root = normal(root.as_ref()?.to_str()?)? + "/";
            Some(normal(&format!("{root}{from_caller}"))?.strip_prefix(&root)?.to_owned())
        };
        vec![back_in().unwrap_or(from_caller)]
    } else if folder.is_empty() {
        vec![from_caller]
    } else {
        vec![spelling.to_owned(), from_caller]
    };
    readings.iter().filter_map(|reading| normal(reading)).collect()
}

/// `None` if it leaves the root.
fn normal(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_leaves_the_root() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..3000 {
            let pieces = ["/", "\\", "..", ".", "a", "é", ":", "1", "`", "file://", " ", "\0"];
            let written: String =
                (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let aliases = [(tidy(&written), tidy(&written))].into();
            let root = WorktreeRoot { folder: Some("/no/such/root".into()), aliases };
            for path in readings_of(&tidy(&written), "web", &root) {
                assert!(!path.starts_with('/') && !path.split('/').any(|part| part == ".."), "{written:?}");
            }
        }
    }
}
