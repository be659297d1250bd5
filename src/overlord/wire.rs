//! What the server sends. Only a row's key is required: any other field that is absent, null or
//! of another type reads as empty, and enums stay words, so that a newer server still works.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::model::{DeliveryId, ObjectiveId, RationaleId, TicketId};

/// Parses a body. JavaScript writes half of a cut emoji as a lone `\ud83d`, which is read as U+FFFD.
pub(super) fn parse(body: &[u8]) -> Option<Value> {
    serde_json::from_slice(body).ok().or_else(|| {
        let text = String::from_utf8_lossy(body);
        let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
        let (mut mended, mut rest) = (String::new(), &*text);
        while let Some(at) = rest.find('\\') {
            let (before, escape) = rest.split_at(at);
            let (length, instead) = match (unit(escape), escape.get(6..).and_then(unit)) {
                (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, None),
                (Some(0xD800..0xE000), _) => (6, Some("\u{fffd}")),
                _ => (2, None),
            };
            let (escape, after) = escape.split_at_checked(length)?;
            mended.extend([before, instead.unwrap_or(escape)]);
            rest = after;
        }
        serde_json::from_str(&(mended + rest)).ok()
    })
}

fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(field: D) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(field)?).unwrap_or_default())
}

macro_rules! wire {
    ($($(#[$meta:meta])* $name:ident $(by $key:ident: $key_type:ty)? { $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $(pub $key: $key_type,)?
            $($(#[$field_meta])* #[serde(default, deserialize_with = "lenient")] pub $field: $type,)*
        }
    )*};
}

wire! {
    Meta { workspaces: Vec<Workspace> }

    Workspace by id: String {}

    Project by id: String { name: String, default_branch: Option<String> }

    /// A place where a project's files are.
    Resource { resource_key: String, path: Option<String>, is_primary: bool, sources: Vec<ResourceSource> }

    ResourceSource { descriptor: Descriptor }

    Descriptor { path: Option<String> }

    Status by id: String { #[serde(rename = "type")] kind: String, position: i64, is_default: bool }

    Mission by id: TicketId {
        workspace_id: String,
        project_id: String,
        display_id: String,
        title: String,
        status_id: String,
        status_type: String,
        priority: Option<String>,
        acceptance_criteria: Option<String>,
        schedule_id: Option<String>,
        completed_objective_count: usize,
        has_executing_objective: bool,
        has_unseen_blocking_question: bool,
        created_at: Timestamp,
        updated_at: Timestamp,
        /// Only in a mission's detail.
        statuses: Vec<Status>,
        /// Only in a mission's detail.
        branch: Option<Branch>,
        /// Only in a later server's list for the inbox.
        objectives: Vec<Objective>,
    }

    /// While `status` is `pending`, the name and the path are only predictions.
    Branch { name: String, base_branch: Option<String>, worktree_path: Option<String>, status: String }

    Objective by id: ObjectiveId {
        position: i64,
        title: Option<String>,
        instruction_text: String,
        state: String,
        assigned_agent: Option<String>,
        model: Option<String>,
        reasoning_effort: Option<String>,
        branch: Option<String>,
        resource_key: Option<String>,
        queue_entry: Value,
        /// The agent program's own id for its conversation.
        external_session_id: Option<String>,
        created_at: Timestamp,
    }

    Event by id: String {
        objective_id: Option<ObjectiveId>,
        #[serde(rename = "type")] kind: String,
        phase: Option<String>,
        summary: String,
        actor: Actor,
        external_url: Option<String>,
        created_at: Timestamp,
    }

    Actor { display_name: Option<String> }

    Delivery by id: DeliveryId {
        objective_id: Option<ObjectiveId>,
        summary: String,
        verification_summary: Option<String>,
        follow_up_notes: Option<String>,
        agent_identifier: Option<String>,
        report: Report,
        delivered_at: Timestamp,
    }

    /// Its `presentation` is left unread: a language model may have rewritten that one.
    Report { agent_report: AgentReport, warnings: Vec<Value> }

    /// Each item is a string or an object.
    AgentReport {
        human_actions: Vec<Value>,
        tradeoffs_made: Vec<Value>,
        known_risks: Vec<Value>,
        deferred_work: Vec<Value>,
        assumptions: Vec<Value>,
    }

    Artifact by id: String {
        objective_id: Option<ObjectiveId>,
        delivery_id: Option<DeliveryId>,
        #[serde(rename = "type")] kind: String,
        label: String,
        content_text: Option<String>,
        content_json: Value,
        external_url: Option<String>,
        created_at: Timestamp,
    }

    /// A rationale or, from a later server, only a path that an objective touched.
    FileChange by id: RationaleId {
        objective_id: Option<ObjectiveId>,
        resource_key: Option<String>,
        file_path: String,
        label: String,
        summary: String,
        why: String,
        impact: String,
        created_at: Timestamp,
    }

    Attachment by id: String {
        objective_id: Option<ObjectiveId>,
        filename: String,
        mime_type: Option<String>,
        size_bytes: u64,
        url: String,
        created_at: Option<Timestamp>,
    }

    ContextEntry by key: String { value: Value, tags: Vec<String>, updated_at: Timestamp }

    /// A question that a later server can carry an answer to.
    AgentRequest by id: String {
        objective_id: Option<ObjectiveId>,
        kind: String,
        summary: String,
        options: Vec<RequestOption>,
        allows_free_text: Option<bool>,
        status: String,
        revision: Value,
        delivery: Channel,
        created_at: Timestamp,
    }

    RequestOption by option_id: String { label: String }

    /// The way to the waiting agent. `reason` says why there is none, and `stage` how far an answer has got.
    Channel { mode: String, reason: String, stage: String, failure_message: Option<String> }

    Frame { cursor: Value, changes: Vec<Change> }

    Change { entity_type: String, project_id: Option<String> }
}

impl Objective {
    /// The empty draft that an old server adds whenever an agent attaches.
    pub fn is_blank(&self) -> bool {
        self.is_waiting() && self.instruction_text.trim().is_empty()
    }

    /// No agent has been started on it.
    pub fn is_waiting(&self) -> bool {
        matches!(&*self.state, "draft" | "future")
    }

    /// It has instructions that an agent is working on, or may yet be given.
    pub fn is_unfinished(&self) -> bool {
        self.state != "complete" && !self.is_blank()
    }

    pub fn is_running(&self) -> bool {
        matches!(&*self.state, "executing" | "pending_delivery")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_does_not_spoil_a_reply() {
        let body = br#"["cut \ud83d", "\ud83d\ude00", "\\ud83d", "\ude00\n"]"#;
        assert_eq!(parse(body).unwrap(), serde_json::json!(["cut \u{fffd}", "😀", "\\ud83d", "\u{fffd}\n"]));
    }

    #[test]
    fn a_row_with_any_junk_beside_its_id_still_reads() {
        let mut random = fastrand::Rng::with_seed(7);
        let pieces: [&[u8]; 12] =
            [b"\"", b"\\", b"\\ud83d", b"\xff", b"null", b"1", b"[", b"]", b"{}", b"-", b"\\u", b"\xc3\xa9"];
        let mut read = 0;
        for _ in 0..5000 {
            let junk = (0..random.usize(1..5)).flat_map(|_| pieces[random.usize(..pieces.len())].to_vec());
            let junk: Vec<u8> = junk.collect();
            let body = [br#"{"id": "m", "title": "#, &junk[..], br#", "branch": "#, &junk[..], b"}"].concat();
            if let Some(value) = parse(&body) {
                assert_eq!(serde_json::from_value::<Mission>(value).unwrap().id, "m".into());
                read += 1;
            }
        }
        assert!(read > 100);
    }
}
