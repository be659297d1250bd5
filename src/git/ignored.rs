//! Finds paths that are ignored now but were not when the work began, since a new rule can hide a change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::disk::optional_text;
use super::{Objects, Scan, Tree};
use crate::error::Result;
use crate::model::{NotCaptured, Preexisting, RepoPath, Uncaptured};

const RULES: &[u8] = b".gitignore";

/// A tool that writes its own `.gitignore` into a folder, as for a cache, also leaves one of these there.
/// The last is jj's.
const TOOL_MARKER_FILES: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "husky.sh", "working_copy/checkout"];

/// One folder's rules as they were.
struct Rules {
    text: String,
    changed: bool,
    matcher: std::cell::OnceCell<Gitignore>,
}

impl Rules {
    fn new(then: String, now: &str) -> Self {
        Self { changed: then != now, text: then, matcher: std::cell::OnceCell::new() }
    }

    /// `None` if no rule matches `path`, which is relative to their folder.
    fn ignore(&self, path: &Path, is_folder: bool) -> Option<bool> {
        let matcher = self.matcher.get_or_init(|| {
            let mut builder = GitignoreBuilder::new(".");
            let lines = self.text.trim_start_matches('\u{FEFF}').lines();
            lines.for_each(|line| _ = builder.add_line(None, line));
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        });
        let found = matcher.matched(path, is_folder);
        (!found.is_none()).then(|| found.is_ignore())
    }
}

impl Scan {
    /// The rules that no tree holds: the exclude files, and `.gitignore` files that are themselves ignored.
    pub(super) fn unversioned_rules(&self) -> Result<Preexisting> {
        let files = self.ignored.iter().filter(|path| path.base_name() == RULES);
        let with_text = |path: &RepoPath| Ok((path.clone(), optional_text(&self.root.join(path.as_path()))?));
        Ok(Preexisting {
            excludes: self.excludes()?,
            ignore_files: files.map(with_text).collect::<Result<_>>()?,
            ..Preexisting::default()
        })
    }

    fn excludes(&self) -> Result<String> {
        self.exclude_files.iter().map(|file| Ok(optional_text(file)? + "\n")).collect()
    }

    /// The paths that a new rule hides. Without `before`, the exclude files and tools' own rules count as old.
    pub fn newly_ignored(
        &self,
        objects: &Objects,
        base: &Tree,
        before: Option<&Preexisting>,
    ) -> Result<Vec<NotCaptured>> {
        let mut hidden = Vec::new();
        if self.ignored.is_empty() {
            return Ok(hidden);
        }
        let mut rules = OldRules::new(&self.root, objects, base, before, &self.excludes()?);
        for path in self.ignored.iter().filter(|path| !self.untracked.contains(path)) {
            if rules.changed_for(path)? && !rules.ignore(path)? {
                let whole = path.as_path().parent().filter(|folder| is_tool_folder(&self.root, folder));
                let path = whole.map_or_else(|| path.clone(), |folder| RepoPath::from(folder).join(b""));
                hidden.push(NotCaptured { path, reason: Uncaptured::Ignored });
            }
        }
        Ok(hidden)
    }
}

/// The ignore rules as they were when `tree` was the working tree.
pub(super) struct OldRules<'a> {
    root: &'a Path,
    objects: &'a Objects,
    tree: &'a Tree,
    before: Option<&'a Preexisting>,
    excludes: Rules,
    by_folder: HashMap<PathBuf, Rules>,
}

impl<'a> OldRules<'a> {
    pub fn new(
        root: &'a Path,
        objects: &'a Objects,
        tree: &'a Tree,
        before: Option<&'a Preexisting>,
        excludes_now: &str,
    ) -> Self {
        let excludes =
            Rules::new(before.map_or(excludes_now, |before| &before.excludes).to_owned(), excludes_now);
        Self { root, objects, tree, before, excludes, by_folder: HashMap::new() }
    }

    /// Reads the rules that bear on `path`, and says whether they are different now.
    fn changed_for(&mut self, path: &RepoPath) -> Result<bool> {
        let mut changed = self.excludes.changed;
        for folder in path.as_path().ancestors().skip(1) {
            if !self.by_folder.contains_key(folder) {
                let file = RepoPath::from(folder).join(RULES);
                let now = optional_text(&self.root.join(file.as_path()))?;
                let then = match (self.objects.entry(self.tree, &file)?, self.before) {
                    (Some(entry), _) => {
                        String::from_utf8_lossy(&self.objects.load(Some(&entry))?.bytes).into_owned()
                    }
                    (None, Some(before)) => before.ignore_files.get(&file).cloned().unwrap_or_default(),
                    (None, None) if is_tool_folder(self.root, folder) => now.clone(),
                    (None, None) => String::new(),
                };
                self.by_folder.insert(folder.to_owned(), Rules::new(then, &now));
            }
            changed |= self.by_folder[folder].changed;
        }
        Ok(changed)
    }

    /// A folder's `path` ends in `/`.
    pub fn ignore(&mut self, path: &RepoPath) -> Result<bool> {
        self.changed_for(path)?;
        let is_ignored = |part: &Path| {
            let is_folder = part != path.as_path() || path.as_bytes().ends_with(b"/");
            let mut nearest_first = part.ancestors().skip(1);
            nearest_first
                .find_map(|folder| self.by_folder[folder].ignore(part.strip_prefix(folder).ok()?, is_folder))
                .or_else(|| self.excludes.ignore(part.components().as_path(), is_folder))
                .unwrap_or(false)
        };
        Ok(path.as_path().ancestors().filter(|part| part.parent().is_some()).any(is_ignored))
    }
}

fn is_tool_folder(root: &Path, folder: &Path) -> bool {
    !folder.as_os_str().is_empty()
        && TOOL_MARKER_FILES.iter().any(|mark| root.join(folder).join(mark).exists())
}
