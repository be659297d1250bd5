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

/// Unoptimised, so that it can share the dependencies in the target folder. `.ci/run` runs it.
#[test]
#[ignore = "builds ovr twice, and needs the crate registry"]
fn it_installs_from_a_package_and_from_git_and_runs_elsewhere() {
    let (sandbox, root) = (Sandbox::plain(), std::env::var("CARGO_MANIFEST_DIR").unwrap());
    let target = std::env::var("CARGO_TARGET_DIR").unwrap_or_else(|_| format!("{root}/target"));
    let cargo = |args: &[&str]| {
        Outcome::of(Command::new(env!("CARGO")).current_dir(&root).args(args).args(["--target-dir", &target]))
            .ok()
    };
    cargo(&["package", "--locked", "--no-verify", "--allow-dirty"]);
    let name = format!("ovr-{}", env!("CARGO_PKG_VERSION"));
    sandbox.sh(&format!(
        "tar -xmzf '{target}/package/{name}.crate' -C ..; cp -R ../{name} ../clone; cd ../clone
         mv Cargo.toml.orig Cargo.toml; git init -q; git add -A; git commit -qm release"
    ));
    let (unpacked, url) =
        (format!("{}/{name}", sandbox.root.display()), format!("file://{}/clone", sandbox.root.display()));
    for (index, from) in [["--path", &unpacked], ["--git", &url]].into_iter().enumerate() {
        let prefix = format!("{}/prefix{index}", sandbox.root.display());
        // A setting of its own keeps Cargo from taking the checkout's build for this one.
        let apart = format!("profile.dev.package.ovr.codegen-units={}", 17 + index);
        let built = cargo(&[
            "install", "--locked", "--debug", "--config", &apart, "--root", &prefix, from[0], from[1],
        ]);
        assert!(built.stderr.contains("Compiling ovr"), "{}", built.stderr);
        sandbox.sh(&format!("rm -rf ../{}", [&name, "clone"][index]));
        sandbox.script(&format!("{prefix}/bin/ovr demo"), (100, 30)).wait("Retry failed uploads").quit();
    }
}
