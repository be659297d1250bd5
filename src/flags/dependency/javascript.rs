//! The manifests and lock files of npm, pnpm and Yarn.

use serde_json::Value;

use super::declared::{Declared, Manifest, Role, host, location};
use crate::flags::document::{entries, items, leaves};

const TABLES: [&str; 4] = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const INSTALL_SCRIPTS: [&str; 4] = ["preinstall", "install", "postinstall", "prepare"];

pub fn manifest(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let root = file.document()?;
    for (name, wanted) in TABLES.iter().chain(&["catalog"]).flat_map(|table| entries(&root[*table])) {
        let wanted = wanted.as_str().unwrap_or_default();
        if !wanted.starts_with("workspace:") && !wanted.starts_with("catalog:") {
            declared.package(name, wanted, source_of_range(wanted));
        }
    }
    for owner in [&root, &root["pnpm"]] {
        for (keys, wanted) in
            ["overrides", "resolutions", "patchedDependencies"].iter().flat_map(|it| leaves(&owner[*it]))
        {
            declared.add(Role::Override, keys.last().unwrap_or(&""), source_of_range(&wanted));
        }
        let trusted =
            ["onlyBuiltDependencies", "trustedDependencies"].iter().flat_map(|it| items(&owner[*it]));
        trusted.filter_map(Value::as_str).for_each(|name| declared.script(name, ""));
    }
    for name in INSTALL_SCRIPTS {
        root["scripts"][name].as_str().into_iter().for_each(|command| declared.script(name, command));
    }
    Some(())
}

/// Empty for a range of versions. `npm:other@1` is another package, and `owner/name` is on GitHub.
fn source_of_range(wanted: &str) -> String {
    match wanted.strip_prefix("npm:") {
        Some(alias) if alias.starts_with(|c: char| c.is_alphabetic() || c == '@') => {
            format!("npm:{}", split_name(alias).0)
        }
        None if wanted.contains([':', '/']) => location(wanted),
        _ => String::new(),
    }
}

/// `@scope/name@rest` as its name and the rest.
fn split_name(text: &str) -> (&str, &str) {
    let at = text.match_indices('@').find(|(at, _)| *at > 0);
    at.map_or((text, ""), |(at, _)| (&text[..at], &text[at + 1..]))
}

/// A registry serves `name` at `…/name/-/file`. Another package's file there is another source too.
fn source_of_archive(name: &str, address: &str) -> String {
    match address.replace("%2f", "/").replace("%2F", "/").split_once("/-/") {
        Some((folder, _)) if folder.ends_with(&format!("/{name}")) => host(address),
        Some((folder, _)) if host(address).is_empty() => {
            format!("npm:{}", folder.splitn(4, '/').last().unwrap_or_default())
        }
        _ => location(address),
    }
}

pub fn npm_lock(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let root = file.document()?;
    let installed =
        entries(&root["packages"]).filter_map(|(path, it)| Some((path.rsplit_once("node_modules/")?.1, it)));
    // The first format nests them, and the second has both forms.
    let mut packages = Vec::from_iter(installed.chain(entries(&root["dependencies"])));
    let mut next = 0;
    while let Some(&(folder, package)) = packages.get(next) {
        next += 1;
        packages.extend(entries(&package["dependencies"]).filter(|(_, it)| it.is_object()));
        if package["link"] != true {
            let (name, address) = (package["name"].as_str().unwrap_or(folder), package["resolved"].as_str());
            declared.add(Role::Locked, name, source_of_archive(name, address.unwrap_or_default()));
            if package["hasInstallScript"] == true {
                declared.script(name, "");
            }
        }
    }
    Some(())
}

pub fn pnpm_lock(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    for (key, package) in entries(&file.document()?["packages"]) {
        let key = key.trim_start_matches('/');
        // Before version 6, a key is `/name/1.0.0`.
        let is_version =
            |(_, rest): &(&str, &str)| rest.starts_with(|c: char| c.is_ascii_digit()) && !rest.contains('@');
        let name = split_name(key.rsplit_once('/').filter(is_version).map_or(key, |(name, _)| name)).0;
        let address =
            ["tarball", "repo", "directory"].iter().find_map(|it| package["resolution"][*it].as_str());
        declared.add(Role::Locked, name, source_of_archive(name, address.unwrap_or_default()));
        if package["requiresBuild"] == true {
            declared.script(name, "");
        }
    }
    Some(())
}

/// Yarn 1 has a format of its own, and later versions write YAML. Both give an entry's fields a line each.
pub fn yarn_lock(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let mut name = "";
    for line in file.text.lines() {
        let value = |key| line.strip_prefix(key).map(|it: &str| it.trim().trim_matches('"'));
        if !line.starts_with([' ', '#']) {
            let (own, wanted) = split_name(line.trim_start_matches('"'));
            let alias = wanted
                .strip_prefix("npm:")
                .filter(|it| it.starts_with(|c: char| c.is_alphabetic() || c == '@'));
            name = alias.map_or(own, |alias| split_name(alias).0);
        } else if let Some(address) = value("  resolved ") {
            declared.add(Role::Locked, name, source_of_archive(name, address));
        } else if let Some((name, from)) = value("  resolution:").map(split_name) {
            let archive =
                from.split_once("__archiveUrl=").map(|(_, it)| it.replace("%3A", ":").replace("%2F", "/"));
            if !from.starts_with("workspace:") && !from.starts_with("patch:") {
                let source = archive.map_or_else(|| source_of_range(from), |it| source_of_archive(name, &it));
                declared.add(Role::Locked, name, source);
            }
        }
    }
    Some(())
}
