//! The manifests of Go, Java, Ruby and C, and the settings that name a registry.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::declared::{Declared, Manifest, Role, host, location};
use crate::flags::document::{entries, items};
use crate::flags::rules::regex;

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| regex(r#"((?:[a-z+]+://|git@)[^\s"')]+)"#));
static GRADLE_PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"\b(?:\w*(?:[iI]mplementation|[aA]pi|Only|Processor)|classpath|compile|testCompile|kapt|ksp)\b[\s(]*(?:\w+\()?(?:["']([\w.-]+):([\w.-]+)|group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+))|\bid[ (]+["']([\w.-]+)["']\)? +version"#,
    )
});
static GRADLE_REPOSITORY: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"\bmaven\s*(?:\(|\{[^}]*?\b(?:url|setUrl))[^"'\n]*["']([a-z]+://[^"']+)"#));
static GEM: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?:^gem|\.add_\w*dependency)[ (]+["']([\w.-]+)"#));
static GEM_SOURCE: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"\b(?:git|github|path|source)(?::|\s*=>|\s|\()\s*["']([^"']+)"#));
static CONAN: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?:^|["'])([a-z][\w.+-]*)/[\d\[]"#));

/// The groups that took part in each match.
fn groups(pattern: &Regex, text: &str) -> Vec<Vec<String>> {
    let texts = |groups: regex::bytes::Captures<'_>| {
        groups
            .iter()
            .skip(1)
            .flatten()
            .map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
            .collect()
    };
    pattern.captures_iter(text.as_bytes()).map(texts).collect()
}

fn first_group(pattern: &Regex, text: &str) -> Option<String> {
    groups(pattern, text).into_iter().flatten().next()
}

pub fn registry_settings(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let addresses = file.lines("#").filter(|line| !line.starts_with(';') && !line.contains("proxy"));
    addresses.filter_map(|line| first_group(&ADDRESS, line)).for_each(|address| declared.registry(&address));
    Some(())
}

pub fn go_module(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    // A new major version is the same module.
    let module = |path: &str| {
        let major = path.rsplit_once("/v").filter(|(_, number)| number.parse::<u32>().is_ok());
        major.map_or(path, |(module, _)| module).to_owned()
    };
    let mut block = None;
    for line in file.text.lines() {
        let code = line.split("//").next().unwrap_or_default();
        let words = Vec::from_iter(block.into_iter().chain(code.split_whitespace()));
        match words[..] {
            [verb, "("] => block = Some(verb),
            [_, ")"] => block = None,
            ["require", path, _] if line.contains("// indirect") => {
                declared.add(Role::Locked, &module(path), String::new())
            }
            ["require", path, version] => declared.package(&module(path), version, String::new()),
            ["replace", path, "=>", to, ..] | ["replace", path, _, "=>", to, ..] => {
                declared.add(Role::Override, &module(path), module(to));
            }
            _ => {}
        }
    }
    Some(())
}

pub fn maven(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let document = roxmltree::Document::parse(file.text).ok()?;
    for node in document.descendants() {
        let field = |name: &str| {
            node.children()
                .find(|it| it.tag_name().name() == name)
                .and_then(|it| it.text())
                .unwrap_or_default()
                .trim()
        };
        let is_within = |name: &str| node.ancestors().any(|it| it.tag_name().name() == name);
        match node.tag_name().name() {
            "dependency" | "plugin" | "extension" if !field("artifactId").is_empty() => {
                let name = format!("{}:{}", field("groupId"), field("artifactId"));
                declared.package(
                    name.trim_start_matches(':'),
                    field("version"),
                    field("systemPath").to_owned(),
                );
            }
            "repository" | "pluginRepository" if !is_within("distributionManagement") => {
                declared.registry(field("url"))
            }
            _ => {}
        }
    }
    Some(())
}

/// It is a program, so this sees only what it spells out.
pub fn gradle(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let code = Vec::from_iter(file.lines("//")).join("\n");
    groups(&GRADLE_PACKAGE, &code)
        .iter()
        .for_each(|parts| declared.package(&parts.join(":"), "", String::new()));
    groups(&GRADLE_REPOSITORY, &code).iter().flatten().for_each(|address| declared.registry(address));
    Some(())
}

pub fn gradle_catalog(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let root = file.document()?;
    for (alias, wanted) in entries(&root["libraries"]).chain(entries(&root["plugins"])) {
        let name = [wanted, &wanted["module"], &wanted["id"], &wanted["name"]]
            .into_iter()
            .find_map(|it| it.as_str());
        let name =
            Vec::from_iter(name.unwrap_or(alias).split(':').filter(|it| !it.starts_with(char::is_numeric)));
        declared.package(&name.join(":"), wanted, String::new());
    }
    Some(())
}

pub fn gemfile(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    for line in file.lines("#") {
        match (first_group(&GEM, line), first_group(&GEM_SOURCE, line)) {
            (Some(name), source) => declared.package(&name, line, location(&source.unwrap_or_default())),
            (None, Some(source)) => declared.add(Role::Registry, "", location(&source)),
            (None, None) if line.contains(".extensions") => declared.script("extensions", line),
            (None, None) => {}
        }
    }
    Some(())
}

pub fn gemfile_lock(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let (mut section, mut remote) = ("", "");
    for line in file.text.lines() {
        match (line.len() - line.trim_start().len(), line.trim()) {
            (0, name) => section = name,
            (2, field) => remote = field.strip_prefix("remote: ").unwrap_or(remote),
            (4, gem) if remote != "." => {
                let source = if section == "GEM" { host(remote) } else { location(remote) };
                declared.add(Role::Locked, gem.split(' ').next().unwrap_or_default(), source);
            }
            _ => {}
        }
    }
    Some(())
}

pub fn vcpkg(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    for wanted in items(&file.document()?["dependencies"]) {
        declared.package(wanted.as_str().or(wanted["name"].as_str())?, wanted, String::new());
    }
    Some(())
}

pub fn conan(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let names = file.lines("#").flat_map(|line| groups(&CONAN, line)).flatten();
    names.for_each(|name| declared.package(&name, "", String::new()));
    Some(())
}

/// CMake's `FetchContent` and `ExternalProject`, and git's submodules.
pub fn fetched_sources(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let is_key = |word: &str| matches!(word, "GIT_REPOSITORY" | "URL" | "url");
    let lines = file.lines("#").filter(|line| line.split([' ', '\t', '(', '=']).any(is_key));
    for place in lines.filter_map(|line| first_group(&ADDRESS, line)).map(|address| location(&address)) {
        declared.package(place.rsplit('/').next().unwrap_or_default(), "", place.clone());
    }
    Some(())
}
