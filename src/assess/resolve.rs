//! Which changed files a rationale's `file_path` means.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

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
    /// What is wrong with it, to follow its label. It holds foreign text.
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

pub(super) enum Resolved {
    File(RepoPath),
    /// A new folder, and the files in it.
    Folder(RepoPath, Vec<RepoPath>),
    Orphan(OrphanReason, Vec<RepoPath>),
}

pub(super) struct Resolver<'a> {
    objects: &'a Objects,
    trees: [&'a Tree; 2],
    root: Option<&'a Path>,
    /// Each changed file's present name, by each of its names as a rationale spells them.
    changed: HashMap<String, &'a RepoPath>,
    by_base_name: OnceCell<Spellings<'a>>,
}

/// Folded names, each with its file, by their last part.
type Spellings<'a> = HashMap<String, Vec<(String, &'a RepoPath)>>;

impl<'a> Resolver<'a> {
    pub fn new(
        objects: &'a Objects,
        trees: [&'a Tree; 2],
        changes: &'a [Change],
        root: Option<&'a Path>,
    ) -> Self {
        let names = |change: &'a Change| change.names().map(|name| (name.to_string(), &change.path));
        Self {
            objects,
            trees,
            root,
            changed: changes.iter().flat_map(names).collect(),
            by_base_name: OnceCell::new(),
        }
    }

    pub fn resolve(&self, recorded: &RecordedRationale) -> Result<Resolved> {
        Ok(match self.resolve_exactly(recorded)? {
            missing @ Resolved::Orphan(OrphanReason::Missing, _) => self.guess(recorded).unwrap_or(missing),
            resolved => resolved,
        })
    }

    /// For a rationale that is older than some renames, each a file's name then and now.
    pub fn resolve_after(
        &self,
        renamed: &[(RepoPath, RepoPath)],
        recorded: &RecordedRationale,
    ) -> Result<Resolved> {
        if !renamed.is_empty() {
            let readings = readings_of(&tidy(&recorded.rationale.file_path), &recorded.folder, self.root);
            let meant = renamed.iter().filter(|(then, _)| readings.contains(&then.to_string()));
            if let Some(found) =
                one_of(meant.filter_map(|(_, now)| self.changed.get(&now.to_string()).copied()))
            {
                return Ok(found);
            }
        }
        self.resolve(recorded)
    }

    /// Without guessing, for a rationale that was written about another set of changes.
    pub fn resolve_exactly(&self, recorded: &RecordedRationale) -> Result<Resolved> {
        let written = &recorded.rationale.file_path;
        for tidied in [false, true] {
            let spelling = if tidied { tidy(written) } else { written.clone() };
            let readings = readings_of(&spelling, &recorded.folder, self.root);
            if let Some(found) = one_of(readings.iter().filter_map(|name| self.changed.get(name).copied())) {
                return Ok(found);
            }
            // A name that is right as it stands is not a misspelling of another.
            for name in &readings {
                if let Some(found) = self.as_it_stands(name)? {
                    return Ok(found);
                }
            }
        }
        Ok(Resolved::Orphan(OrphanReason::Missing, Vec::new()))
    }

    /// Another letter case, the end of a path, or a path with a diff's prefix or the root's name before it.
    fn guess(&self, recorded: &RecordedRationale) -> Option<Resolved> {
        let base_name = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
        let by_base_name = self.by_base_name.get_or_init(|| {
            let mut index = Spellings::new();
            for (name, &path) in &self.changed {
                let name = folded(name);
                index.entry(base_name(&name)).or_default().push((name, path));
            }
            index
        });
        let root_name = folded(&self.root.and_then(Path::file_name).unwrap_or_default().to_string_lossy());
        let means = |reading: &str, name: &str| {
            name.strip_suffix(reading).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
                || reading
                    .split_once('/')
                    .is_some_and(|(first, rest)| rest == name && ["a", "b", &root_name].contains(&first))
        };
        let readings = readings_of(&tidy(&recorded.rationale.file_path), &recorded.folder, self.root);
        one_of(readings.iter().map(|reading| folded(reading)).flat_map(|reading| {
            let namesakes = by_base_name.get(&base_name(&reading)).into_iter().flatten();
            namesakes.filter(move |(name, _)| means(&reading, name)).map(|&(_, path)| path)
        }))
    }

    fn as_it_stands(&self, name: &str) -> Result<Option<Resolved>> {
        let [old, new] = self.trees;
        let path = RepoPath::from(name);
        let orphan = |reason| Some(Resolved::Orphan(reason, Vec::new()));
        Ok(if name.is_empty() || self.objects.has_folder(old, &path)? {
            orphan(OrphanReason::Folder)
        } else if self.objects.entry(new, &path)?.is_some() {
            orphan(OrphanReason::Unchanged)
        } else if !self.objects.has_folder(new, &path)? {
            None
        } else {
            let mut within: Vec<RepoPath> = self
                .changed
                .values()
                .filter(|file| file.is_within(&path))
                .map(|&file| file.clone())
                .collect();
            within.sort();
            within.dedup();
            (!within.is_empty()).then_some(Resolved::Folder(path, within))
        })
    }
}

/// The path that a rationale names, if its spelling can be read in one way only.
pub(super) fn only_reading(recorded: &RecordedRationale, root: &Path) -> Option<RepoPath> {
    let readings = readings_of(&recorded.rationale.file_path, &recorded.folder, Some(root));
    let first = readings.first().filter(|first| readings.iter().all(|other| other == *first))?;
    Some(first.as_str().into())
}

/// In one letter case, and with accents composed: macOS hands names out decomposed.
fn folded(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}

fn one_of<'a>(files: impl Iterator<Item = &'a RepoPath>) -> Option<Resolved> {
    let mut files: Vec<RepoPath> = files.cloned().collect();
    files.sort();
    files.dedup();
    match files.len() {
        0 | 1 => files.pop().map(Resolved::File),
        _ => Some(Resolved::Orphan(OrphanReason::Ambiguous, files)),
    }
}

/// Without what agents put around a path: quotes, `file://`, backslashes, a line number.
fn tidy(written: &str) -> String {
    let bare = written.trim().trim_matches(['`', '"', '\'']);
    let bare = bare.strip_prefix("file://").unwrap_or(bare);
    let is_place =
        |end: &str| !end.is_empty() && end.bytes().all(|byte| byte.is_ascii_digit() || b":-".contains(&byte));
    bare.split_once(':').filter(|(_, end)| is_place(end)).map_or(bare, |(path, _)| path).replace('\\', "/")
}

/// The paths from the root that `spelling` can stand for, when it is written in `folder`.
fn readings_of(spelling: &str, folder: &str, root: Option<&Path>) -> Vec<String> {
    let from_caller = format!("{folder}/{spelling}");
    let readings = if spelling.starts_with('/') {
        let path = Path::new(spelling);
        let within = |path: &Path| Some(path.strip_prefix(root?).ok()?.to_str()?.to_owned());
        // The root may have been reached through a link. The file itself may be a link, or gone.
        let real = |folder: &Path| within(&folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
        let from_root = || (!path.exists() || spelling == "/").then(|| spelling.to_owned());
        within(path)
            .or_else(|| path.ancestors().skip(1).find_map(real))
            .or_else(from_root)
            .into_iter()
            .collect()
    } else if spelling.starts_with("../") {
        // It may go out of the root and come back in.
        let back_in = || {
            Some(
                normal(&format!("{}/{from_caller}", root?.to_str()?))?
                    .strip_prefix(&(normal(root?.to_str()?)? + "/"))?
                    .to_owned(),
            )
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
            for reading in readings_of(&tidy(&written), "web", Some(Path::new("/no/such/root"))) {
                assert!(
                    !reading.starts_with('/') && !reading.split('/').any(|part| part == ".."),
                    "{written:?}"
                );
            }
        }
    }
}
