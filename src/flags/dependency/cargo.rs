//! Rust's manifests.

use serde_json::Value;

use super::declared::{Declared, Manifest, Role, host, location, source_in};
use crate::flags::document::{entries, items, leaves};

pub fn manifest(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let root = file.document()?;
    let owners = [&root, &root["workspace"]].into_iter().chain(entries(&root["target"]).map(|(_, it)| it));
    let tables = owners.flat_map(entries).filter(|(key, _)| key.ends_with("dependencies"));
    for (name, wanted) in tables.flat_map(|(_, table)| entries(table)) {
        // The workspace's own manifest declares it.
        if wanted["workspace"] != true {
            declared.package(wanted["package"].as_str().unwrap_or(name), wanted, source_in(wanted));
        }
    }
    if let Some(script) = root["package"]["build"].as_str() {
        declared.script(script, "");
    }
    overrides(&root, declared);
    Some(())
}

pub fn config(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    let root = file.document()?;
    for (keys, address) in [&root["source"], &root["registries"]].into_iter().flat_map(leaves) {
        if matches!(keys[..], [.., "registry" | "index" | "git" | "directory" | "local-registry"]) {
            declared.registry(&address);
        }
    }
    overrides(&root, declared);
    Some(())
}

fn overrides(root: &Value, declared: &mut Declared) {
    for (name, wanted) in
        entries(&root["patch"]).flat_map(|(_, it)| entries(it)).chain(entries(&root["replace"]))
    {
        declared.add(Role::Override, name, source_in(wanted));
    }
}

pub fn lock(file: &Manifest<'_>, declared: &mut Declared) -> Option<()> {
    for package in items(&file.document()?["package"]) {
        // One without a source is in this repository.
        if let Some((name, source)) = package["name"].as_str().zip(package["source"].as_str()) {
            declared.add(
                Role::Locked,
                name,
                if source.starts_with("git+") { location(source) } else { host(source) },
            );
        }
    }
    Some(())
}
