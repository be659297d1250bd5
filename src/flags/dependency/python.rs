//! The manifests and lock files of pip, Poetry, uv, PDM and Pipenv.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use super::declared::{Declared, Manifest, Role, host, location, source_in};
use crate::flags::document::{entries, items, leaves};
use crate::flags::rules::regex;

const INDEX_OPTIONS: [&str; 5] = ["-i", "--index-url", "--extra-index-url", "-f", "--find-links"];

static LISTS: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?i)\w*requires?\w*\s*=\s*(?:\[(?:"[^"]*"|'[^']*'|[^\]"'])*\]|\{[^}]*\})"#));
static STRINGS: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?:"([^"]*)"|'([^']*)')(\s*:)?"#));

pub fn manifest(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let root = file.document()?;
    let (tool, poetry) = (&root["tool"], &root["tool"]["poetry"]);
    let lists = [
        &root["project"]["dependencies"],
        &root["project"]["optional-dependencies"],
        &root["dependency-groups"],
        &root["build-system"]["requires"],
        &tool["uv"]["dev-dependencies"],
        &tool["pdm"]["dev-dependencies"],
        &root["options"]["install_requires"],
        &root["options.extras_require"],
    ];
    for (_, wanted) in lists.into_iter().flat_map(leaves).filter(|(keys, _)| !keys.contains(&"include-group"))
    {
        requirement(&wanted, declared);
    }
    let tables =
        [&poetry["dependencies"], &poetry["dev-dependencies"], &root["packages"], &root["dev-packages"]];
    let groups = entries(&poetry["group"]).map(|(_, group)| &group["dependencies"]);
    for (name, wanted) in
        tables.into_iter().chain(groups).flat_map(entries).filter(|(name, _)| *name != "python")
    {
        declared.package(&normal(name), wanted, source_in(wanted));
    }
    for (name, wanted) in entries(&tool["uv"]["sources"]).filter(|(_, it)| it["workspace"] != true) {
        declared.add(Role::Override, &normal(name), source_in(wanted));
    }
    for wanted in items(&tool["uv"]["override-dependencies"]).filter_map(Value::as_str) {
        declared.add(Role::Override, &normal(name_in(wanted)), String::new());
    }
    let indexes = [&poetry["source"], &tool["uv"]["index"], &tool["pdm"]["source"], &root["source"]];
    let addresses = indexes.into_iter().flat_map(items).map(|index| &index["url"]);
    for (_, address) in
        addresses.chain([&tool["uv"]["index-url"], &tool["uv"]["extra-index-url"]]).flat_map(leaves)
    {
        declared.registry(&address);
    }
    Some(())
}

pub fn requirements(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    for line in file.lines("#") {
        match line.split_once([' ', '=']).map(|(option, value)| (option, value.trim())) {
            Some((option, address)) if INDEX_OPTIONS.contains(&option) => declared.registry(address),
            Some(("-e" | "--editable", wanted)) => requirement(wanted, declared),
            _ => requirement(line, declared),
        }
    }
    Some(())
}

/// It is a program, so this sees only the lists that it spells out.
pub fn setup_script(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let code = Vec::from_iter(file.lines("#")).join("\n");
    for string in LISTS.find_iter(code.as_bytes()).flat_map(|list| STRINGS.captures_iter(list.as_bytes())) {
        let wanted = string.get(1).or(string.get(2)).filter(|_| string.get(3).is_none());
        wanted.into_iter().for_each(|it| requirement(&String::from_utf8_lossy(it.as_bytes()), declared));
    }
    if code.contains("cmdclass") {
        declared.script("cmdclass", "");
    }
    Some(())
}

pub fn lock(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let root = file.document()?;
    let listed = items(&root["package"]).filter_map(|package| Some((package["name"].as_str()?, package)));
    for (name, package) in listed.chain(entries(&root["default"])).chain(entries(&root["develop"])) {
        let from = if package["source"].is_object() { &package["source"] } else { package };
        if from["editable"].is_string() || from["virtual"].is_string() {
            continue;
        }
        let index = from["url"].as_str().filter(|_| from["type"] == "legacy").map(host);
        let source = index.unwrap_or_else(|| source_in(from));
        // uv downloads from these addresses, whatever the source says.
        let files = items(&package["wheels"]).chain([&package["sdist"]]).filter_map(|it| it["url"].as_str());
        let foreign = files.map(host).find(|it| !it.is_empty()).filter(|_| source.is_empty());
        declared.add(Role::Locked, &normal(name), foreign.unwrap_or(source));
    }
    for address in items(&root["_meta"]["sources"]).filter_map(|it| it["url"].as_str()) {
        declared.registry(address);
    }
    Some(())
}

/// `name[extra]>=1`, `name @ address`, or an address alone.
fn requirement(text: &str, declared: &mut Declared) {
    let (name, rest) = (name_in(text), text.split(';').next().unwrap_or_default());
    let address = rest.split([' ', '\t']).find(|word| word.contains("://"));
    match address {
        Some(address) if rest.starts_with(address) && !rest[name.len()..].starts_with('@') => {
            let place = location(address);
            let name = address
                .split_once("egg=")
                .map_or(place.rsplit('/').next().unwrap_or_default(), |(_, it)| name_in(it));
            declared.package(&normal(name), text, place.clone());
        }
        _ if name.starts_with(|c: char| c.is_ascii_alphanumeric()) => {
            declared.package(&normal(name), text, address.map(location).unwrap_or_default());
        }
        _ => {}
    }
}

fn name_in(requirement: &str) -> &str {
    requirement.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c)).next().unwrap_or_default()
}

fn normal(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}
