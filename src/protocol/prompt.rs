//! The text that `attach` gives an agent to read, and the guide that gets it to attach.

use serde_json::{Map, Value};

use super::briefing::Briefing;
use crate::error::Result;
use crate::model::Ticket;
use crate::store::Db;

/// For `AGENTS.md` or `CLAUDE.md`.
pub const GUIDE: &str = include_str!("guide.md");

const RECENT_EVENTS: u32 = 12;

const PROTOCOL: &str = "\
## How to deliver

- After each batch of edits, say what changed and why: `ovr protocol record-change-rationales --change-rationales-file FILE`.
- `ovr protocol gaps` prints a skeleton for what is still unexplained.
- Finish with `ovr protocol deliver --summary TEXT`. It is refused while a changed file has no rationale.";

/// Markdown by section name, from the ticket's `briefing`. A section with nothing to say is left out.
pub(super) fn sections(db: &Db<'_>, ticket: &Ticket, briefing: &Briefing) -> Result<Map<String, Value>> {
    let field = |name: &str| words(&briefing.ticket[name]).to_owned();
    let told = [
        "update",
        "question",
        "answer",
        "deliver",
        "user_follow_up",
        "decision",
        "discussion_summary",
        "alert",
    ];
    let recent = db.recent_events(&ticket.id, &told, RECENT_EVENTS)?;
    let comments = briefing.feedback["comments"].as_array().into_iter().flatten();

    let task = format!("{}: {}", ticket.short_id, ticket.title);
    let sections = [
        ("task", task.as_str(), field("objective")),
        (
            "feedback",
            "Comments to answer, each with `ovr protocol reply --comment-id ID --body TEXT`",
            list(comments.map(|row| {
                let line = row["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
                format!("`{}` {}{line}: {}", words(&row["id"]), words(&row["path"]), words(&row["body"]))
            })),
        ),
        ("acceptanceCriteria", "Acceptance criteria", field("acceptance_criteria")),
        ("availableTools", "Available tools", field("available_tools")),
        (
            "objectives",
            "The ticket's other objectives",
            list(
                briefing
                    .objectives
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter(|row| row["id"] != briefing.ticket["objective_id"])
                    .map(|row| format!("({}) {}", words(&row["state"]), words(&row["objective"]))),
            ),
        ),
        (
            "history",
            "So far",
            list(recent.iter().rev().map(|(event, _)| format!("{}: {}", event.kind, event.summary))),
        ),
        (
            "sharedContext",
            "Shared context",
            list(briefing.shared_state.iter().map(|row| format!("`{}`: {}", row.state_key, row.state_value))),
        ),
        (
            "artifacts",
            "Artifacts",
            list(briefing.artifacts.iter().map(|row| format!("{} ({})", row.label, row.artifact_type))),
        ),
    ];
    let filled = sections.into_iter().filter(|(_, _, body)| !body.is_empty());
    let filled = filled.map(|(name, title, body)| (name.to_owned(), format!("## {title}\n\n{body}").into()));
    Ok(filled.chain([("protocol".to_owned(), PROTOCOL.into())]).collect())
}

pub(super) fn joined(sections: &Map<String, Value>) -> String {
    Vec::from_iter(sections.values().map(words)).join("\n\n")
}

fn words(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items.map(|item| format!("- {}", item.replace('\n', "\n  ")))).join("\n")
}
