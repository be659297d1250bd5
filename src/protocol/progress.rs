//! What an agent says while it works: updates, rationales, heartbeats, questions and replies.

use serde_json::{Map, Value, json};

use super::fields::{Fields, Request};
use super::limits::{LONG_TEXT, SHORT_TEXT};
use super::record::Changes;
use super::session::{Attached, Credentials, texts};
use super::{Handler, warn};
use crate::error::{Error, Result};
use crate::model::{CheckpointKind, Json, Status, words};
use crate::store::{Db, NewEvent, now};
use crate::text;

words!(Phase, "phase" {
    Draft = "draft",
    Execute = "execute",
    Review = "review",
    Deliver = "deliver",
    Complete = "complete",
    Blocked = "blocked",
    Cancelled = "cancelled",
});

impl Phase {
    /// `deliver` only labels an event: the command of that name is the one way to deliver.
    fn status(self) -> Option<Status> {
        self.word().parse().ok()
    }
}

words!(UpdateKind, "event type" {
    Update = "update",
    UserFollowUp = "user_follow_up",
    Alert = "alert",
    DiscussionSummary = "discussion_summary",
    Decision = "decision",
});

pub(super) struct Update {
    credentials: Credentials,
    summary: String,
    kind: UpdateKind,
    /// Labels the event.
    phase: Option<Phase>,
    status: Option<Status>,
    payload: Json,
    external: Map<String, Value>,
    changes: Changes,
}

impl Request for Update {
    fn read(fields: &Fields<'_>) -> Self {
        let phase = fields.word("phase");
        let follow_up = fields.flag("beginFollowUpWork").unwrap_or_default();
        let payload = fields.object("payload").unwrap_or_default();
        let payload = payload.with(texts(fields, &["followUpIntent"], SHORT_TEXT));
        Self {
            credentials: Credentials::read(fields),
            summary: fields.text("summary", LONG_TEXT),
            kind: fields.word("eventType").unwrap_or(UpdateKind::Update),
            phase,
            status: phase.and_then(Phase::status).or(follow_up.then_some(Status::Execute)),
            payload,
            external: external(fields),
            changes: Changes::read(fields),
        }
    }
}

fn external(fields: &Fields<'_>) -> Map<String, Value> {
    texts(fields, &["externalUrl", "externalSessionId"], SHORT_TEXT)
}

/// An update that only holds rationales.
pub(super) struct RecordRationales(Update);

impl Request for RecordRationales {
    fn read(fields: &Fields<'_>) -> Self {
        let changes = Changes::read(fields);
        let count = changes.rationales.len();
        if fields.raw("changeRationales").is_none_or(|sent| sent.is_null() || sent.text() == "[]") {
            fields.fault::<()>("changeRationales", "needs at least one rationale");
        }
        let recorded = || format!("Recorded {}.", text::count(count, "rationale"));
        Self(Update {
            credentials: Credentials::read(fields),
            summary: fields.optional_text("summary", LONG_TEXT).unwrap_or_else(recorded),
            kind: UpdateKind::Update,
            phase: fields.word("phase"),
            status: None,
            payload: json!({"entry_type": "file_changes"}).into(),
            external: Map::new(),
            changes,
        })
    }
}

pub(super) struct Heartbeat {
    credentials: Credentials,
    telemetry: Map<String, Value>,
    external: Map<String, Value>,
}

impl Request for Heartbeat {
    fn read(fields: &Fields<'_>) -> Self {
        let mut telemetry = Map::new();
        telemetry.extend(fields.word("phase").map(|phase: Phase| ("phase".to_owned(), phase.word().into())));
        match fields.raw("percent").filter(|percent| !percent.is_null()) {
            Some(percent)
                if percent.read::<f64>().is_some_and(|percent| (0.0..=100.0).contains(&percent)) =>
            {
                telemetry.insert("percent".into(), json!(percent));
            }
            Some(_) => _ = fields.fault::<()>("percent", "must be a number from 0 to 100"),
            None => {}
        }
        telemetry.extend(texts(fields, &["note"], SHORT_TEXT));
        Self { credentials: Credentials::read(fields), telemetry, external: external(fields) }
    }
}

pub(super) struct Ask {
    credentials: Credentials,
    question: String,
    phase: Phase,
    payload: Json,
}

impl Request for Ask {
    fn read(fields: &Fields<'_>) -> Self {
        Self {
            credentials: Credentials::read(fields),
            question: fields.text("question", LONG_TEXT),
            phase: fields.word("phase").unwrap_or(Phase::Review),
            payload: fields.object("payload").unwrap_or_default(),
        }
    }
}

pub(super) struct Reply {
    credentials: Credentials,
    comment_id: String,
    body: String,
}

impl Request for Reply {
    fn read(fields: &Fields<'_>) -> Self {
        Self {
            credentials: Credentials::read(fields),
            comment_id: fields.text("commentId", SHORT_TEXT),
            body: fields.text("body", LONG_TEXT),
        }
    }
}

impl Handler {
    pub(super) fn update(&self, update: Update) -> Result<Value> {
        let Update { credentials, summary, kind, phase, status, payload, external, changes } = update;
        let (ticket_id, workspace) = self.workspace_of(&credentials)?;
        let mut observed = self.observe(workspace, &ticket_id, &changes, CheckpointKind::Objective)?;
        self.store.write(|db| {
            let mut attached = credentials.check(db)?;
            if status.unwrap_or(attached.ticket.status) == Status::Execute {
                attached.resume(db, status.is_some())?;
            }
            observed.store(db, &attached, &summary)?;
            let count = changes.rationales.len();
            let event = NewEvent {
                phase: phase.map(Phase::word),
                payload: if count == 0 { json!({}) } else { json!({"change_rationale_count": count}) },
                agent_payload: payload.with(changes.reported.clone()),
                ..attached.event(kind.word(), &summary)
            };
            attached.log(db, event)?;
            let notifications = payload.get("notifications").unwrap_or_default();
            notifications.items().try_for_each(|notification| notify(db, &attached, &notification))?;
            db.patch_session(&attached.session.id, &external.into())?;
            status.map_or(Ok(()), |status| attached.move_to(db, status))
        })?;
        Ok(warn(json!({"ok": true}), observed.workspace.warnings))
    }

    pub(super) fn record_rationales(&self, RecordRationales(update): RecordRationales) -> Result<Value> {
        let count = update.changes.rationales.len();
        let mut response = self.update(update)?;
        response["count"] = count.into();
        Ok(response)
    }

    pub(super) fn heartbeat(
        &self,
        Heartbeat { credentials, telemetry, mut external }: Heartbeat,
    ) -> Result<Value> {
        let time = now();
        external.extend([("heartbeatAt".into(), json!(time)), ("telemetry".into(), json!(telemetry))]);
        self.store
            .write_often(|db| db.patch_session(&credentials.check(db)?.session.id, &external.into()))?;
        Ok(json!({"ok": true, "heartbeatAt": time, "telemetry": telemetry}))
    }

    pub(super) fn ask(&self, Ask { credentials, question, phase, payload }: Ask) -> Result<Value> {
        self.store.write(|db| {
            let mut attached = credentials.check(db)?;
            db.set_question(&attached.ticket.id, &question)?;
            let event = attached.event("question", &question);
            attached.log(db, NewEvent { phase: Some(phase.word()), agent_payload: payload, ..event })?;
            attached.move_to(db, phase.status().unwrap_or(Status::Review))?;
            Ok(json!({"ok": true, "status": attached.ticket.status}))
        })
    }

    pub(super) fn reply(&self, Reply { credentials, comment_id, body }: Reply) -> Result<Value> {
        self.store.write(|db| {
            let attached = credentials.check(db)?;
            let sent =
                db.comments(&attached.ticket.id)?.into_iter().filter(|comment| comment.sent_at.is_some());
            let comment = sent.into_iter().find(|comment| comment.id == comment_id).ok_or_else(|| {
                Error::not_found(format!(
                    "comment `{comment_id}` was not sent on {}",
                    attached.ticket.short_id
                ))
                .hint("`attach` and `load-context` list the comments, with their ids, under `feedback`.")
            })?;
            db.add_reply(&comment.id, &attached.session.agent, &body)?;
            let summary = format!("Replied on {}: {body}", comment.anchor.path);
            let payload = json!({"entry_type": "reply", "comment_id": comment.id});
            attached.log(db, NewEvent { payload, ..attached.event("update", &summary) })?;
            Ok(json!({"ok": true, "commentId": comment.id}))
        })
    }
}

/// An entry of an update's `payload.notifications`: an alert, or a question if it says so.
fn notify(db: &Db<'_>, attached: &Attached, notification: &Json) -> Result<()> {
    let field = |name: &str| notification.string(name).filter(|text| !text.trim().is_empty());
    let Some(message) =
        notification.read::<String>().or(field("message")).or(field("summary")).or(field("title"))
    else {
        return Ok(());
    };
    let asks = ["kind", "type"].iter().any(|name| field(name).as_deref() == Some("question"));
    if asks {
        db.set_question(&attached.ticket.id, &message)?;
    }
    attached.log(db, attached.event(if asks { "question" } else { "alert" }, &message)).map(drop)
}
