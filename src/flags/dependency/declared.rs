//! What one side of a manifest or a lock file declares.

use serde_json::Value;

use crate::flags::document;
use crate::flags::rules::RulePath;

const PUBLIC_REGISTRIES: &str = "registry.npmjs.org registry.yarnpkg.com index.crates.io pypi.org pypi.python.org \
    files.pythonhosted.org rubygems.org repo.maven.apache.org repo1.maven.org plugins.gradle.org \
    github.com/rust-lang/crates.io-index";

/// Adds what a file declares. `None` if it does not parse.
pub type Reader = fn(&Manifest<'_>, &mut Declared) -> Option<()>;

pub struct Manifest<'a> {
    pub path: &'a RulePath,
    pub text: &'a str,
}

impl Manifest<'_> {
    pub fn document(&self) -> Option<Value> {
        document::parse(self.path, self.text)
    }

    /// For formats that are lines: each without its comment and the space around it.
    pub fn lines(&self, comment: &str) -> impl Iterator<Item = &str> {
        self.text.lines().flat_map(|line| line.split('\r')).map(move |line| {
            let starts_comment = |&(at, _): &(usize, &str)| at == 0 || line[..at].ends_with([' ', '\t']);
            line[..line.match_indices(comment).find(starts_comment).map_or(line.len(), |(at, _)| at)].trim()
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Somebody asked for it by name.
    Package,
    /// A tool resolved it.
    Locked,
    Override,
    Registry,
    Script,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub role: Role,
    pub name: String,
    /// Empty for the public registry. It holds no password, version or commit.
    pub source: String,
    /// A script's command. It is never shown.
    pub content: String,
}

impl Entry {
    /// `cobra` for `github.com/spf13/cobra`, and `guava` for `com.google.guava:guava`.
    pub fn short_name(&self) -> &str {
        self.name.rsplit(['/', ':']).next().unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Declared {
    pub entries: Vec<Entry>,
    /// Each package with its version, to tell whether any changed.
    pub versions: Vec<String>,
}

impl Declared {
    pub fn read(path: &RulePath, bytes: &[u8], reader: Reader) -> Option<Self> {
        let (text, mut declared) = (crate::text::decode(bytes).ok()?, Self::default());
        if !text.trim().is_empty() {
            reader(&Manifest { path, text: &text }, &mut declared)?;
        }
        Some(declared)
    }

    pub fn add(&mut self, role: Role, name: &str, source: String) {
        if !(role == Role::Registry && source.is_empty()) {
            self.entries.push(Entry { role, name: name.to_owned(), source, content: String::new() });
        }
    }

    pub fn package(&mut self, name: &str, version: impl std::fmt::Display, source: String) {
        self.versions.push(format!("{name} {version}"));
        self.add(Role::Package, name, source);
    }

    pub fn registry(&mut self, address: &str) {
        self.add(Role::Registry, "", host(address));
    }

    pub fn script(&mut self, name: &str, command: &str) {
        let (name, source, content) = (name.to_owned(), String::new(), command.to_owned());
        self.entries.push(Entry { role: Role::Script, name, source, content });
    }
}

/// A repository or an archive, without what may be secret or changes with each version.
pub fn location(address: &str) -> String {
    let Some((_, rest)) = address.split_once("://").or(address.strip_prefix("git@").map(|rest| ("", rest)))
    else {
        return address.split(['#', '?']).next().unwrap_or_default().to_owned();
    };
    let rest = rest.split(['#', '?']).next().unwrap_or_default();
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = authority.rsplit('@').next().unwrap_or_default();
    // On a forge, the owner and the repository.
    let path = path.split('@').next().unwrap_or_default().split('/').filter(|part| !part.is_empty()).take(2);
    let place = Vec::from_iter([host].into_iter().chain(path)).join("/").trim_end_matches(".git").to_owned();
    if is_public(&place) || is_public(host) { String::new() } else { place }
}

/// A registry, whose paths differ for each package. It is empty for a public one.
pub fn host(address: &str) -> String {
    let place = location(address);
    if address.contains("://") { place.split('/').next().unwrap_or_default().to_owned() } else { place }
}

fn is_public(place: &str) -> bool {
    PUBLIC_REGISTRIES.split_whitespace().any(|public| public == place)
}

/// The source in a table such as `{ git = "…" }`, which Cargo and Python's tools write alike.
pub fn source_in(table: &Value) -> String {
    let of = |keys: &[&str]| keys.iter().find_map(|key| table[*key].as_str());
    let registry = || of(&["registry", "index", "source"]).filter(|name| *name != "pypi").map(host);
    of(&["git", "url", "path", "file", "directory"]).map(location).or_else(registry).unwrap_or_default()
}
