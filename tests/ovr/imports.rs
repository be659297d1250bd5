//! The rules for imports in `src/`, which `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A module imports only from rows below its own.
const ROWS: &[&[&str]] = &[
    &["cli"],
    &["console", "agents", "http", "demo"],
    &["review", "protocol"],
    &["history"],
    &["store", "overlord", "workflow", "assess"],
    &["attribution", "coverage", "flags", "patch"],
    &["git", "formatting", "symbols"],
    &["model", "diff"],
    &["config"],
    &["text", "parallel", "tls"],
    &["error"],
];

/// A path from the crate's root, such as `["git", "run"]`.
type Name = Vec<String>;

/// The code of each file, by its module's name, without comment lines and unit tests.
struct Sources(BTreeMap<Name, String>);

impl Sources {
    /// `files` have paths from `src/`.
    fn new(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let mut sources = BTreeMap::new();
        for (path, text) in files {
            let parts = path.as_ref().trim_end_matches(".rs").split('/');
            let name: Name = parts.filter(|part| *part != "mod").map(String::from).collect();
            let code = text.as_ref().split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
            if name != ["main"] && !name.contains(&"tests".to_owned()) {
                sources.insert(name, lines.collect::<Vec<_>>().join("\n"));
            }
        }
        Self(sources)
    }

    fn of_this_crate() -> Self {
        let root = std::env::var("CARGO_MANIFEST_DIR").unwrap_or_else(|_| env!("CARGO_MANIFEST_DIR").into());
        let src = Path::new(&root).join("src");
        let files = ignore::WalkBuilder::new(&src).standard_filters(false).build().map(Result::unwrap);
        let sources = Self::new(files.filter_map(|file| {
            let path =
                file.path().strip_prefix(&src).unwrap().to_str().filter(|path| path.ends_with(".rs"))?;
            Some((path.to_owned(), std::fs::read_to_string(file.path()).unwrap()))
        }));
        assert!(sources.0.len() > 100, "{} lacks the sources", src.display());
        sources
    }

    /// The paths into this crate that `code` names, where `code` is part of `module`.
    fn paths(&self, module: &Name, code: &str) -> Vec<Name> {
        let absolute = |path: Name| {
            let ups = path.iter().take_while(|part| *part == "super").count();
            match path.first()?.as_str() {
                "crate" => Some(path[1..].to_vec()),
                "self" => Some([module, &path[1..]].concat()),
                "super" => Some([&module[..module.len().checked_sub(ups)?], &path[ups..]].concat()),
                _ => {
                    self.0.contains_key(&[module, &path[..1]].concat()).then(|| [&module[..], &path].concat())
                }
            }
        };
        written_paths(code).into_iter().filter_map(absolute).collect()
    }

    /// The file that defines what `path` names. A re-export is followed to its source.
    fn file_of(&self, path: &[String]) -> Option<Name> {
        let (module, code) =
            (1..=path.len()).rev().find_map(|length| self.0.get_key_value(&path[..length]))?;
        let statements = code.split(';').map(str::trim_start);
        let uses = statements.filter(|each| each.split_whitespace().take(2).any(|word| word == "use"));
        let mut imported = uses.flat_map(|statement| self.paths(module, statement));
        match imported.find(|source| source.last() == path.get(module.len()) && source != path) {
            Some(source) => self.file_of(&source),
            None => Some(module.clone()),
        }
    }

    fn upward_imports(&self) -> BTreeSet<String> {
        let row = |name: &str| ROWS.iter().position(|row| row.contains(&name));
        let mut faults = BTreeSet::new();
        for (file, code) in &self.0 {
            if row(&file[0]).is_none() {
                faults.insert(format!("{} is in no row", file[0]));
            }
            for target in self.paths(file, code).iter().filter_map(|path| path.first()) {
                if *target != file[0] && row(target) <= row(&file[0]) {
                    faults.insert(format!("{} imports {target}", file.join("/")));
                }
            }
        }
        faults
    }

    /// Pairs of files that import each other. A `mod.rs` and the files below it may: it holds what they share.
    fn circles(&self) -> Vec<String> {
        let mut imports = BTreeSet::new();
        for (file, code) in &self.0 {
            let targets = self.paths(file, code).into_iter().filter_map(|path| self.file_of(&path));
            imports.extend(targets.map(|target| (file.clone(), target)));
        }
        let pairs = imports.iter().filter(|(one, other)| one < other && !other.starts_with(one));
        let mutual = pairs.filter(|(one, other)| imports.contains(&(other.clone(), one.clone())));
        mutual.map(|(one, other)| format!("{} and {}", one.join("/"), other.join("/"))).collect()
    }
}

/// Each `a::b` in `code`, with `a::{b, c::d}` as two paths.
fn written_paths(code: &str) -> Vec<Name> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut paths, mut path, mut groups) = (Vec::new(), Name::new(), Vec::<Name>::new());
    let code = code.replace("::", "·");
    for piece in code.split_inclusive(|letter| !is_word(letter)) {
        let word = piece.trim_end_matches(|letter| !is_word(letter));
        path.extend((!word.is_empty()).then(|| word.to_owned()));
        match &piece[word.len()..] {
            "·" => {}
            "{" if word.is_empty() && !path.is_empty() => groups.push(path.clone()),
            end => {
                paths.extend((path.len() > 1 && !word.is_empty()).then(|| path.clone()));
                if end == "}" {
                    groups.pop();
                }
                path = groups.last().cloned().unwrap_or_default();
            }
        }
    }
    paths
}

#[test]
fn modules_import_only_from_rows_below() {
    assert_eq!(Sources::of_this_crate().upward_imports(), BTreeSet::new());
}

#[test]
fn no_two_files_import_each_other() {
    assert_eq!(Sources::of_this_crate().circles(), [""; 0]);
}

#[test]
fn a_planted_upward_or_sideways_import_is_found() {
    let sources = Sources::new([
        ("cli/mod.rs", "use crate::{git::Tree, store};"),
        ("git/run.rs", "use crate::{\n    error::{Error, Result},\n    store::Store,\n};"),
        ("git/mod.rs", "// crate::cli\nfn f() { super::formatting::only_layout(); }"),
        ("model/path.rs", "fn f() -> String { crate::console::name() }"),
        ("extra.rs", ""),
    ]);
    assert_eq!(
        Vec::from_iter(sources.upward_imports()),
        [
            "extra is in no row",
            "git imports formatting",
            "git/run imports store",
            "model/path imports console"
        ]
    );
}

#[test]
fn a_planted_circle_is_found_even_through_a_re_export() {
    let sources = Sources::new([
        ("git/mod.rs", "mod a;\npub use a::A;\npub use b::{B, Other};\npub struct Shared;"),
        ("git/a.rs", "use super::{B, Shared};"),
        ("git/b.rs", "use crate::git::A;"),
        ("git/c.rs", "use super::A;\nuse super::d::D;"),
        ("git/d.rs", "fn f() { super::c::g() }"),
    ]);
    assert_eq!(sources.circles(), ["git/a and git/b", "git/c and git/d"]);
}
