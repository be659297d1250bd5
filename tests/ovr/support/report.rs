//! The JSON of `ovr coverage`, as short lines that a test can compare.

use serde_json::Value;

fn lines(list: &Value, line: impl Fn(&Value) -> String) -> Vec<String> {
    list.as_array().unwrap_or_else(|| panic!("no array: {list}")).iter().map(line).collect()
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// `path status state`, by path.
pub fn files(report: &Value) -> Vec<String> {
    let mut files = lines(&report["files"], |file| {
        let from = file["old_path"].as_str().map(|old| format!("{old}>")).unwrap_or_default();
        format!("{from}{} {} {}", word(&file["path"]), word(&file["status"]), word(&file["state"]))
    });
    files.sort();
    files
}

/// `-old +new state` for each span of one file.
pub fn spans(report: &Value, path: &str) -> Vec<String> {
    let file = report["files"].as_array().unwrap().iter().find(|file| file["path"] == path);
    lines(&file.unwrap_or_else(|| panic!("no {path}: {report}"))["spans"], |span| {
        let [a, b, c, d] = ["old_start", "old_lines", "new_start", "new_lines"].map(|key| &span[key]);
        format!("-{a},{b} +{c},{d} {}", word(&span["state"]))
    })
}

pub fn not_captured(report: &Value) -> Vec<String> {
    lines(&report["not_captured"], |each| format!("{} {}", word(&each["path"]), word(&each["reason"])))
}

pub fn orphans(report: &Value) -> Vec<String> {
    lines(&report["orphans"], |each| format!("{} {}", word(&each["file_path"]), word(&each["reason"])))
}

pub fn since_delivery(report: &Value) -> Vec<String> {
    lines(&report["since_delivery"], |each| word(&each["path"]).to_owned())
}

pub fn placements(report: &Value) -> Vec<String> {
    lines(&report["rationales"], |each| word(&each["placed"]).to_owned())
}
