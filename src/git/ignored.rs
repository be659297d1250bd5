//! Paths that the rules from before the work would not have ignored.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Objects, Scan, Tree};
use crate::error::Result;
use crate::model::{NotCaptured, Preexisting, RepoPath, Uncaptured};

const RULES: &[u8] = b".gitignore";

/// Tools leave one of these in a folder that they make ignore itself.
const TOOL_MARKS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "husky.sh"];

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

    /// `None` if no rule speaks of `path`, which is relative to their folder.
    fn ignore(&self, path: &Path, is_folder: bool) -> Option<bool> {
        let matcher = self.matcher.get_or_init(|| {
            let mut builder = GitignoreBuilder::new(".");
            self.text
                .trim_start_matches('\u{FEFF}')
                .lines()
                .for_each(|line| _ = builder.add_line(None, line));
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        });
        let found = matcher.matched(path, is_folder);
        (!found.is_none()).then(|| found.is_ignore())
    }
}

impl Scan {
    /// The rules that no tree holds: the exclude files, and `.gitignore` files that are themselves ignored.
    pub(super) fn unversioned_rules(&self) -> Preexisting {
        let files = self.ignored.iter().filter(|path| path.base_name() == RULES);
        Preexisting {
            excludes: self.excludes(),
            ignore_files: files.map(|path| (path.clone(), read(&self.root.join(path.as_path())))).collect(),
            ..Preexisting::default()
        }
    }

    fn excludes(&self) -> String {
        self.exclude_files.iter().map(|file| read(file) + "\n").collect()
    }

    fn is_a_tools(&self, folder: &Path) -> bool {
        !folder.as_os_str().is_empty()
            && TOOL_MARKS.iter().any(|mark| self.root.join(folder).join(mark).exists())
    }

    /// With nothing known from `before`, the exclude files and tools' own folders count as old.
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
        let now = self.excludes();
        let excludes = Rules::new(before.map_or(&now, |before| &before.excludes).clone(), &now);
        let mut rules: HashMap<PathBuf, Rules> = HashMap::new();
        for path in self.ignored.iter().filter(|path| !self.untracked.contains(path)) {
            let folders: Vec<&Path> = path.as_path().ancestors().skip(1).collect();
            for &folder in folders.iter().filter(|&&folder| !rules.contains_key(folder)).collect::<Vec<_>>() {
                let file = RepoPath::from(folder).join(RULES);
                let now = read(&self.root.join(file.as_path()));
                let then = match (objects.entry(base, &file)?, before) {
                    (Some(entry), _) => {
                        String::from_utf8_lossy(&objects.load(Some(&entry))?.bytes).into_owned()
                    }
                    (None, Some(before)) => before.ignore_files.get(&file).cloned().unwrap_or_default(),
                    (None, None) if self.is_a_tools(folder) => now.clone(),
                    (None, None) => String::new(),
                };
                rules.insert(folder.to_owned(), Rules::new(then, &now));
            }
            let changed = excludes.changed || folders.iter().any(|&folder| rules[folder].changed);
            let was_ignored = |part: &Path| {
                let is_folder = part != path.as_path() || path.as_bytes().ends_with(b"/");
                let mut nearest_first = part.ancestors().skip(1);
                nearest_first
                    .find_map(|folder| rules[folder].ignore(part.strip_prefix(folder).ok()?, is_folder))
                    .or_else(|| excludes.ignore(part.components().as_path(), is_folder))
                    .unwrap_or(false)
            };
            if changed && !path.as_path().ancestors().filter(|part| part.parent().is_some()).any(was_ignored)
            {
                let whole = folders.first().filter(|folder| self.is_a_tools(folder));
                let path = whole.map_or_else(|| path.clone(), |&folder| RepoPath::from(folder).join(b""));
                hidden.push(NotCaptured { path, reason: Uncaptured::Ignored });
            }
        }
        Ok(hidden)
    }
}

fn read(file: &Path) -> String {
    let bytes = if file.is_file() { std::fs::read(file).unwrap_or_default() } else { Vec::new() };
    String::from_utf8_lossy(&bytes).into_owned()
}
