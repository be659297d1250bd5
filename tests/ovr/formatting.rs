//! What real formatters made of model-written samples. `scripts/reformat_samples.py` remakes their output.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use crate::support::Sandbox;

/// Every sample has this in a string, or in other text that keeps its spaces.
const STRING: &str = "two words";

/// The text of each sample in one style, by file name.
fn samples(style: &str) -> BTreeMap<String, String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/formatters").join(style);
    let read = |entry: std::fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap())
    };
    std::fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap())).collect()
}

/// What `ovr coverage` says of each file, given its text before and after.
fn coverage(changes: &BTreeMap<String, (&str, String)>) -> Vec<Value> {
    let sandbox = Sandbox::plain();
    sandbox.git("init -q");
    changes.iter().for_each(|(path, (before, _))| sandbox.write(path, before));
    sandbox.commit();
    changes.iter().for_each(|(path, (_, after))| sandbox.write(path, after));
    let files = sandbox.ovr(&["coverage", "--json"]).json()["files"].as_array().unwrap().clone();
    assert_eq!(files.len(), changes.len());
    files
}

/// The new lines, counted from 1, of the spans that are formatting, or of those that are not.
fn new_lines(file: &Value, formatting: bool) -> Vec<Range<u64>> {
    let spans = file["spans"].as_array().unwrap().iter();
    spans
        .filter(|span| (span["state"] == "formatting") == formatting)
        .map(|span| (span["new_start"].as_u64().unwrap(), span["new_lines"].as_u64().unwrap()))
        .map(|(start, count)| start..start + count)
        .collect()
}

#[test]
fn a_real_formatters_work_is_formatting() {
    let styles = BTreeMap::from(["source", "narrow", "wide"].map(|style| (style, samples(style))));
    let mut changes = BTreeMap::new();
    for (from, to) in [("source", "narrow"), ("source", "wide"), ("narrow", "wide"), ("wide", "narrow")] {
        for name in styles["source"].keys() {
            let (before, after) = (&styles[from][name], &styles[to][name]);
            // Some formatters have only one style.
            if from == "source" || before != after {
                changes.insert(format!("{from}-to-{to}/{name}"), (before.as_str(), after.clone()));
            }
        }
    }
    let gaps: Vec<String> = coverage(&changes)
        .iter()
        .filter(|file| file["state"] != "formatting")
        .map(|file| format!("{} {:?}", file["path"], new_lines(file, false)))
        .collect();
    assert!(gaps.is_empty(), "not formatting:\n{}", gaps.join("\n"));
}

/// Real edits of one byte each: where, how many bytes go, and what comes.
fn edits(text: &str, random: &mut fastrand::Rng) -> Vec<(usize, usize, &'static str)> {
    let mut pick = |fits: fn(&[u8]) -> bool| {
        let places: Vec<usize> = text
            .as_bytes()
            .windows(3)
            .enumerate()
            .filter(|(_, three)| fits(three))
            .map(|(at, _)| at + 1)
            .collect();
        random.choice(places).unwrap()
    };
    let mut edits = vec![(text.find(STRING).unwrap() + 3, 0, " ")];
    for _ in 0..2 {
        edits.extend([
            (pick(|three| three[1].is_ascii_alphanumeric() && three[1] != b'Q'), 1, "Q"),
            (pick(|three| three[1].is_ascii_punctuation() && three[1] != b'^'), 1, "^"),
            (pick(|three| three.iter().all(u8::is_ascii_alphabetic)), 0, " "),
            (
                pick(|three| {
                    three[1] == b' ' && three[0].is_ascii_alphabetic() && three[2].is_ascii_alphabetic()
                }),
                1,
                "",
            ),
        ]);
    }
    edits
}

#[test]
fn a_real_edit_inside_a_formatters_work_is_never_formatting() {
    let (sources, mut random) = (samples("source"), fastrand::Rng::with_seed(1));
    let (mut changes, mut edited_lines) = (BTreeMap::new(), BTreeMap::new());
    for style in ["narrow", "wide"] {
        for (name, text) in samples(style) {
            for (number, (at, removed, added)) in edits(&text, &mut random).into_iter().enumerate() {
                let path = format!("{style}-{number}/{name}");
                let edited = [&text[..at], added, &text[at + removed..]].concat();
                edited_lines.insert(path.clone(), text[..at].matches('\n').count() as u64 + 1);
                changes.insert(path, (sources[&name].as_str(), edited));
            }
        }
    }
    for file in coverage(&changes) {
        let path = file["path"].as_str().unwrap();
        let line = edited_lines[path];
        assert!(new_lines(&file, false).iter().any(|gap| gap.contains(&line)), "{path}:{line} is no gap");
    }
}
