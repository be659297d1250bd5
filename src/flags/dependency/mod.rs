//! New dependencies, other sources and install scripts. Each ecosystem's file lists what one side declares.

mod cargo;
mod declared;
mod javascript;
mod others;
mod python;

use std::collections::{HashMap, HashSet};

use declared::{Declared, Entry, Reader, Role};

use super::document::ChangedLines;
use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::Dependency;

/// The files, their ecosystem and their reader.
const FORMATS: &[(&str, &str, Reader)] = &[
    ("package.json pnpm-workspace.yaml", "npm", javascript::manifest),
    ("package-lock.json npm-shrinkwrap.json", "npm", javascript::npm_lock),
    ("pnpm-lock.yaml", "npm", javascript::pnpm_lock),
    ("yarn.lock", "npm", javascript::yarn_lock),
    (
        ".npmrc .yarnrc .yarnrc.yml bunfig.toml pip.conf pip.ini uv.toml",
        "settings",
        others::registry_settings,
    ),
    ("cargo.toml", "cargo", cargo::manifest),
    ("cargo.lock", "cargo", cargo::lock),
    (".cargo/config.toml .cargo/config", "cargo", cargo::config),
    ("pyproject.toml pipfile setup.cfg", "python", python::manifest),
    (
        "requirements*.txt *requirements.txt requirements*.in requirements/*.txt",
        "python",
        python::requirements,
    ),
    ("setup.py", "python", python::setup_script),
    ("poetry.lock uv.lock pdm.lock pipfile.lock", "python", python::lock),
    ("go.mod go.work", "go", others::go_module),
    ("pom.xml", "maven", others::maven),
    ("*.gradle *.gradle.kts", "maven", others::gradle),
    ("*.versions.toml", "maven", others::gradle_catalog),
    ("gemfile *.gemspec", "ruby", others::gemfile),
    ("gemfile.lock", "ruby", others::gemfile_lock),
    ("vcpkg.json", "c", others::vcpkg),
    ("conanfile.txt conanfile.py", "c", others::conan),
    ("cmakelists.txt *.cmake .gitmodules", "c", others::fetched_sources),
];

/// A lock file's finding names this many of its new packages.
const LOCKED_SHOWN: usize = 3;

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    if file.is_added
        && file.rule_path.is("build.rs extconf.rb binding.gyp")
        && !file.rule_path.is("src/ fixture")
    {
        found.add(Finding::of_file(Dependency, "adds a script that runs on install").named(file.names()));
    }
    let format = FORMATS.iter().find(|(files, ..)| file.rule_path.is(files));
    let Some(&(_, ecosystem, reader)) = format.filter(|_| !file.rule_path.is("fixture")) else { return };
    let read = |side| Declared::read(&file.rule_path, file.text(side), reader);
    let (old, new) = (read(Side::Old), read(Side::New));
    found.by_patterns |= old.is_none() || new.is_none();
    let (Some(old), Some(new)) = (old, new) else {
        let detail = "does not parse, so what it adds is unknown";
        return found
            .findings
            .extend((!file.is_deleted).then(|| Finding::of_file(Dependency, detail).named(file.names())));
    };
    let fingerprint = |it: &Entry| [Finding::fingerprint(ecosystem, format!("{it:?}").as_bytes())];
    let (before, now) =
        (HashSet::<&Entry>::from_iter(&old.entries), HashSet::<&Entry>::from_iter(&new.entries));
    before.difference(&now).for_each(|gone| found.add_counterpart(Dependency, fingerprint(gone)));

    // A manifest's change accounts for the packages that come with it in the lock file.
    let manifest_changed = [Finding::fingerprint("manifest", ecosystem.as_bytes())];
    if new.entries.iter().any(|it| it.role == Role::Package) && old.versions != new.versions {
        found.add_counterpart(Dependency, manifest_changed);
    }
    let is_package = |it: &&Entry| matches!(it.role, Role::Package | Role::Locked);
    let known = HashSet::<&str>::from_iter(old.entries.iter().filter(is_package).map(|it| it.name.as_str()));
    let (lines, usual, mut locked) = (ChangedLines::of(file, Side::New), usual_source(&old), Vec::new());
    let mut seen = HashSet::new();
    for entry in new.entries.iter().filter(|it| !before.contains(it) && seen.insert(*it)) {
        let (Entry { role, name, source, .. }, is_known) = (entry, known.contains(entry.name.as_str()));
        let from = if source.is_empty() { "the public registry" } else { source };
        let detail = match role {
            Role::Locked if !is_known && (source.is_empty() || source == usual) => {
                locked.push(name.as_str());
                continue;
            }
            Role::Package | Role::Locked if is_known => {
                // It only moved between the direct and the indirect ones.
                if old.entries.iter().any(|it| it.name == *name && it.source == *source) {
                    continue;
                }
                format!("takes {name} from {from}")
            }
            Role::Package if source.is_empty() => format!("adds {name}"),
            Role::Package | Role::Locked => format!("adds {name} from {from}"),
            Role::Override if source.is_empty() => format!("overrides {name}"),
            Role::Override => format!("overrides {name} with {from}"),
            Role::Registry => format!("takes packages from {from}"),
            Role::Script => format!("runs a script on install: {name}"),
        };
        let (host, short) = (source.split('/').next().unwrap_or_default(), entry.short_name());
        // As a key first, since a script may use the same name.
        let key = format!("\"{name}\":");
        let tries: [&[&str]; 5] = [&[name, host], &[host], &[&key], &[name], &[short]];
        let place = tries.iter().filter(|words| !words.contains(&"")).find_map(|words| lines.with(words));
        // To name a package that was there already does not tell that it now comes from elsewhere.
        let names = if is_known && !host.is_empty() && *role == Role::Locked {
            vec![host]
        } else {
            vec![name, short, host]
        };
        let finding = Finding { place, ..Finding::of_file(Dependency, detail) }.named(names);
        found.add(finding.with_content(entry.content.as_str()).unless_moved(fingerprint(entry)));
    }
    if let Some(first) = locked.first() {
        let more = locked.len().checked_sub(LOCKED_SHOWN + 1).map(|more| format!(" and {} more", more + 1));
        let shown = locked[..locked.len().min(LOCKED_SHOWN)].join(", ");
        let finding = Finding::of_file(Dependency, format!("locks {shown}{}", more.unwrap_or_default()));
        let finding = Finding { place: lines.with(&[first]), ..finding }.with_content(locked.join(" "));
        found.add(finding.named(locked).named(file.names()).unless_moved(manifest_changed));
    }
}

/// Where most of a lock file's packages come from, such as a company's mirror.
fn usual_source(lock: &Declared) -> &str {
    let mut counts = HashMap::<&str, usize>::new();
    lock.entries
        .iter()
        .filter(|it| it.role == Role::Locked)
        .for_each(|it| *counts.entry(&it.source).or_default() += 1);
    let all: usize = counts.values().sum();
    counts.into_iter().find(|(_, count)| count * 2 > all).map_or("", |(source, _)| source)
}
