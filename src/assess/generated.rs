//! Which files count as generated, and so start folded. The change under review has no say in that.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::error::Result;
use crate::git::{Change, FileContent, Objects, Tree, unless_missing};
use crate::model::RepoPath;

const LOCK_FILES: &str = "bun.lock bun.lockb cargo.lock composer.lock deno.lock flake.lock gemfile.lock go.sum \
    gradle.lockfile mix.lock npm-shrinkwrap.json package-lock.json package.resolved packages.lock.json pdm.lock \
    pipfile.lock pixi.lock pnpm-lock.yaml podfile.lock poetry.lock pubspec.lock uv.lock yarn.lock";
const ENDINGS: &[&str] = &[
    ".lock",
    ".lockb",
    ".lockfile",
    ".min.js",
    ".min.css",
    ".js.map",
    ".css.map",
    ".pb.go",
    "_pb2.py",
    ".g.dart",
];
const FOLDERS: &[&str] = &["generated", "__generated__", "node_modules", "vendor", "dist"];

pub(super) fn is_lock_file(path: &RepoPath) -> bool {
    static KNOWN: LazyLock<Vec<&str>> = LazyLock::new(|| LOCK_FILES.split(' ').collect());
    let name = path.base_name();
    KNOWN.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(name))
}

pub(super) fn has_generated_name(path: &RepoPath) -> bool {
    let path = String::from_utf8_lossy(path.as_bytes()).to_lowercase();
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.contains(".generated.")
        || folder.split('/').any(|part| FOLDERS.contains(&part))
}

/// Whether the first lines carry one of the usual marks of a code generator.
fn has_generated_header(text: &[u8]) -> bool {
    let head = &text[..text.len().min(200)];
    let has = |mark: &str| memchr::memmem::find(head, mark.as_bytes()).is_some();
    has(concat!("@", "generated")) || has("Code generated") && has("DO NOT EDIT")
}

/// What the base says is generated.
#[derive(Clone, Default)]
pub(super) struct GeneratedInBase {
    /// The `linguist-generated` patterns of each folder's `.gitattributes`, read on first use.
    attributes: Arc<Mutex<HashMap<RepoPath, Gitignore>>>,
}

impl GeneratedInBase {
    pub fn includes(
        &self,
        objects: &Objects,
        base: &Tree,
        change: &Change,
        [old, new]: [&FileContent; 2],
    ) -> Result<bool> {
        if is_lock_file(&change.path) {
            return Ok(true);
        }
        // The change chose the name and the header of a new or renamed file.
        if old.mode.is_none() || change.old_path.is_some() {
            return Ok(false);
        }
        let keeps_header =
            has_generated_header(old.text()) && (new.mode.is_none() || has_generated_header(new.text()));
        let attribute = self.attribute(objects, base, &change.path)?;
        Ok(attribute.unwrap_or_else(|| keeps_header || has_generated_name(&change.path)))
    }

    /// The nearest `.gitattributes` that speaks of the file decides.
    fn attribute(&self, objects: &Objects, base: &Tree, path: &RepoPath) -> Result<Option<bool>> {
        let mut known = self.attributes.lock().unwrap_or_else(PoisonError::into_inner);
        let path = path.as_bytes();
        let splits = memchr::memrchr_iter(b'/', path).map(|slash| (&path[..slash], &path[slash + 1..]));
        for (folder, below) in splits.chain([(&path[..0], path)]) {
            let folder = RepoPath::from(folder);
            if !known.contains_key(&folder) {
                let entry = objects.entry_in_places(base, &folder.join(b".gitattributes"));
                let file = unless_missing(entry.and_then(|entry| objects.load(entry.as_ref())))?;
                known.insert(folder.clone(), patterns(file.unwrap_or_default().text()));
            }
            let found = known[&folder].matched(RepoPath::from(below).as_path(), false);
            if !found.is_none() {
                return Ok(Some(found.is_ignore()));
            }
        }
        Ok(None)
    }
}

/// Attribute files share their patterns with ignore files, so unsetting the attribute becomes a `!` rule.
fn patterns(attributes: &[u8]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in crate::text::decode(attributes).unwrap_or_default().lines() {
        let mut words = line.split_whitespace();
        let Some(pattern) = words.next().filter(|word| !word.starts_with(['#', '!'])) else { continue };
        for word in words {
            let sign = match word {
                "linguist-generated" | "linguist-generated=true" => "",
                "-linguist-generated" | "!linguist-generated" | "linguist-generated=false" => "!",
                _ => continue,
            };
            // git too skips a pattern that it cannot read.
            _ = builder.add_line(None, &format!("{sign}{pattern}"));
        }
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
