//! What an installation needs beside the binary.

use std::process::Command;

use crate::support::{Outcome, Sandbox};

#[test]
fn completions_know_the_commands_and_their_flags() {
    let sandbox = Sandbox::plain();
    for shell in ["zsh", "fish", "bash"] {
        let script = sandbox.ovr(&["completions", shell]).ok().stdout;
        assert!(
            ["send-back", "accept-gaps", "record-change-rationales"].iter().all(|word| script.contains(word)),
            "{shell}"
        );
        sandbox.write("script", script);
    }
    let completed = sandbox.sh(r#"bash -c '. ./script; COMP_WORDS=(ovr cov); COMP_CWORD=1; _ovr ovr cov ovr; echo "${COMPREPLY[@]}"'"#);
    assert_eq!(completed, "coverage\n");
}

#[test]
fn the_man_page_has_every_command() {
    let page = Sandbox::plain().ovr(&["man"]).ok().stdout;
    for part in [
        ".TH ovr 1",
        ".SS \"ovr coverage\"",
        ".SS \"ovr protocol deliver\"",
        ".SS \"ovr workflow gate\"",
        "\\-\\-strict",
    ] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn the_grammars_licences_are_printed() {
    let notices = Sandbox::plain().ovr(&["notices"]).ok().stdout;
    assert!(notices.contains("Permission is hereby granted") && notices.contains("Apache License"));
}

#[test]
fn the_package_holds_every_file_that_the_binary_embeds() {
    let root = std::path::PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap());
    let sandbox = Sandbox::plain();
    let mut list = sandbox.command(env!("CARGO"));
    list.current_dir(&root).env("RUSTC", std::path::Path::new(env!("CARGO")).with_file_name("rustc"));
    let packaged =
        Outcome::of(list.args(["package", "--list", "--offline", "--allow-dirty", "--exclude-lockfile"]))
            .ok()
            .stdout;
    let embedded = Outcome::of(Command::new("find").current_dir(&root).args(["src", "themes", "-type", "f"]))
        .ok()
        .stdout;
    assert_eq!(
        embedded.lines().filter(|file| !packaged.lines().any(|each| each == *file)).collect::<Vec<_>>(),
        [""; 0]
    );
}

/// `OVR_INSTALL_TARGET` may name a target folder to reuse.
#[test]
#[ignore = "makes two release builds"]
fn it_installs_from_a_package_and_from_git_and_runs_elsewhere() {
    let (sandbox, root) = (Sandbox::plain(), std::env::var("CARGO_MANIFEST_DIR").unwrap());
    let target = std::env::var_os("OVR_INSTALL_TARGET").unwrap_or_else(|| sandbox.root.join("target").into());
    let cargo = |args: &[&str]| {
        Outcome::of(
            Command::new(env!("CARGO")).current_dir(&root).args(args).env("CARGO_TARGET_DIR", &target),
        )
        .ok()
    };
    cargo(&["package", "--locked", "--no-verify"]);
    let name = format!("ovr-{}", env!("CARGO_PKG_VERSION"));
    sandbox.sh(&format!("tar -xzf '{}/package/{name}.crate' -C ..", target.display()));
    let (unpacked, url) = (sandbox.root.join(name).display().to_string(), format!("file://{root}"));
    for (index, from) in [["--path", &unpacked], ["--git", &url]].into_iter().enumerate() {
        let prefix = format!("{}/prefix{index}", sandbox.root.display());
        cargo(&["install", "--locked", "--root", &prefix, from[0], from[1]]);
        sandbox.script(&format!("{prefix}/bin/ovr demo"), (100, 30)).wait("Retry failed uploads").quit();
    }
}
