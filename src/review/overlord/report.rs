//! What an agent reported with a delivery, as sections of plain items.

use serde_json::Value;

use crate::model::ReportSection;
use crate::overlord::wire;

/// The fields that can hold an item's main text. The first that is present is used.
const LEADS: [&str; 5] = ["action", "decision", "title", "message", "text"];
/// The fields that follow, each with its name for the reader. A `command` is only ever shown.
const DETAILS: [(&str, &str); 11] = [
    ("reason", "Why"),
    ("rationale", "Why"),
    ("alternativesConsidered", "Instead of"),
    ("impact", "Impact"),
    ("change", "Change"),
    ("location", "Where"),
    ("filePath", "File"),
    ("doneWhen", "Done when"),
    ("command", "Command"),
    ("verify", "Check"),
    ("link", "Link"),
];

pub(super) fn sections(delivery: &wire::Delivery) -> Vec<ReportSection> {
    let report = &delivery.report.agent_report;
    let one = |text: &Option<String>| text.iter().map(|text| text.trim().to_owned()).collect::<Vec<_>>();
    let many = |items: &[Value]| items.iter().map(item).collect();
    let sections = [
        ("Verification", one(&delivery.verification_summary)),
        ("Human actions", many(&report.human_actions)),
        ("Risks", many(&report.known_risks)),
        ("Assumptions", many(&report.assumptions)),
        ("Trade-offs", many(&report.tradeoffs_made)),
        ("Deferred work", many(&report.deferred_work)),
        ("Follow-up notes", one(&delivery.follow_up_notes)),
        ("Warnings", many(&delivery.report.warnings)),
    ];
    let section = |(title, mut items): (&str, Vec<String>)| {
        items.retain(|item| !item.is_empty());
        (!items.is_empty()).then(|| ReportSection { title: title.into(), items })
    };
    sections.into_iter().filter_map(section).collect()
}

/// An item is a string on old servers and may be an object on later ones. One of unknown shape is kept as JSON.
pub(super) fn item(value: &Value) -> String {
    let Some(lead) = LEADS.iter().find_map(|key| value[key].as_str()) else { return words(value) };
    let mut text = if value["blocking"] == true { format!("Blocking: {lead}") } else { lead.to_owned() };
    for (key, name) in DETAILS {
        let detail = words(&value[key]);
        if !detail.is_empty() {
            let joint = if text.ends_with(['.', '!', '?']) { " " } else { "; " };
            text = format!("{text}{joint}{name}: {detail}");
        }
    }
    text
}

fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
