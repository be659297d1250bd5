//! The text that `attach` gives an agent to read, and the guide that tells it how to attach.

use serde_json::Value;

use super::ticket_context::TicketContext;
use crate::error::Result;
use crate::model::EventKind;
use crate::store::Db;

/// For `AGENTS.md` or `CLAUDE.md`.
pub const GUIDE: &str = include_str!("guide.md");

const RECENT_EVENTS: u32 = 12;

const PROTOCOL: &str = "\
## How to deliver

- After each batch of edits, say what changed and why: `ovr protocol record-change-rationales --change-rationales-file FILE`.
- `ovr protocol gaps` prints a skeleton for what is still unexplained.
- Finish with `ovr protocol deliver --summary TEXT`. It is refused while a changed file has no rationale.";

/// Markdown by section name. A section with nothing to say is left out.
pub(super) fn sections(db: &Db<'_>, context: &TicketContext) -> Result<Vec<(&'static str, String)>> {
    use EventKind::{Alert, Answer, Decision, Deliver, DiscussionSummary, Question, Update, UserFollowUp};
    let told = [Update, Question, Answer, Deliver, UserFollowUp, Decision, DiscussionSummary, Alert];
    let ticket = &context.ticket;
    let task = format!("{}: {}", ticket.ticket_id, ticket.title);
    let answer = "Comments to answer, each with `ovr protocol reply --comment-id ID --body TEXT`";
    let comments = context.feedback.iter().flat_map(|feedback| &feedback.comments).map(|row| {
        let line = row["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        format!("`{}` {}{line}: {}", string(&row["id"]), string(&row["path"]), string(&row["body"]))
    });
    let others = context.objectives.iter().filter(|row| row.id != ticket.objective_id);
    let others = others.map(|row| format!("({}) {}", row.state, row.objective));
    let events = db.recent_events(&ticket.id, &told, RECENT_EVENTS)?.into_iter().rev();
    let shared = context.shared_state.iter().map(|row| format!("`{}`: {}", row.state_key, row.state_value));
    let artifacts = context.artifacts.iter().map(|row| format!("{} ({})", row.label, row.artifact_type));
    let sections = [
        ("task", task.as_str(), ticket.objective.clone()),
        ("feedback", answer, list(comments)),
        ("acceptanceCriteria", "Acceptance criteria", ticket.acceptance_criteria.clone().unwrap_or_default()),
        ("availableTools", "Available tools", ticket.available_tools.clone().unwrap_or_default()),
        ("objectives", "The ticket's other objectives", list(others)),
        ("history", "So far", list(events.map(|(event, _)| format!("{}: {}", event.kind, event.summary)))),
        ("sharedContext", "Shared context", list(shared)),
        ("artifacts", "Artifacts", list(artifacts)),
    ];
    let filled = sections.into_iter().filter(|(_, _, body)| !body.is_empty());
    let filled = filled.map(|(name, title, body)| (name, format!("## {title}\n\n{body}")));
    Ok(filled.chain([("protocol", PROTOCOL.into())]).collect())
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items.map(|item| format!("- {}", item.replace('\n', "\n  ")))).join("\n")
}
