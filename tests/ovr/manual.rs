//! The manual says what is true: the walkthrough runs as printed, and every link leads somewhere.

use std::path::{Path, PathBuf};

use crate::support::{Sandbox, binary};

/// The commands in a page's `console` blocks, each with the output shown below it. A command starts with `$ `,
/// and takes in a here-document that ends with `END`.
fn commands(page: &str) -> Vec<(String, String)> {
    let mut commands: Vec<(String, String)> = Vec::new();
    for block in page.split("```").filter_map(|block| block.strip_prefix("console\n")) {
        let mut in_here_document = false;
        for line in block.split_inclusive('\n') {
            match line.strip_prefix("$ ") {
                Some(command) => commands.push((command.to_owned(), String::new())),
                None if in_here_document => commands.last_mut().unwrap().0 += line,
                None => commands.last_mut().unwrap().1 += line,
            }
            in_here_document = line.ends_with("<<'END'\n") || in_here_document && line != "END\n";
        }
    }
    commands
}

#[test]
fn the_walkthrough_prints_what_it_shows() {
    let (sandbox, shown) = (Sandbox::plain(), commands(include_str!("../../docs/walkthrough.md")));
    // One shell runs them all, since they set variables and change the folder.
    let mut script = format!("set +e; exec 2>&1; ovr() {{ '{}' \"$@\"; }}\n", binary().display());
    script.extend(shown.iter().map(|(command, _)| format!("{command}printf '\\0'\n")));
    let output = sandbox.sh(&script);
    let printed: Vec<&str> = output.split_terminator('\0').collect();
    assert_eq!(printed.len(), shown.len(), "{output}");
    for ((command, expected), printed) in shown.iter().zip(printed) {
        // A last line of `...` stands for the rest.
        match expected.strip_suffix("...\n") {
            Some(start) => assert!(printed.starts_with(start), "$ {command}{printed}"),
            None => assert_eq!(printed, expected, "$ {command}"),
        }
    }
    assert!(output.contains("Approved 1:1"), "{output}");
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let root = std::env::var("CARGO_MANIFEST_DIR").unwrap_or_else(|_| env!("CARGO_MANIFEST_DIR").into());
    let docs = Path::new(&root).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let read = |path: &PathBuf| std::fs::read_to_string(path).unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for page in pages.chain([Path::new(&root).join("README.md")]) {
        let text = read(&page);
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading =
                || read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
            assert!(target.exists() && (wanted.is_empty() || has_heading()), "{}: {link}", page.display());
        }
    }
}
