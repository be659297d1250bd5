//! What an agent says while it works: updates, rationales, heartbeats, questions and replies.

use schemars::Schema;
use serde_json::{Number, json};

use super::Handler;
use super::limits::LONG_TEXT;
use super::record::ChangeReport;
use super::schema::{Answer, Raw, Success, object_of, or_empty, requests, require, responses, set_fields};
use super::session::{Attached, Credentials};
use crate::error::{Error, Result};
use crate::model::{CheckpointKind, CommentId, EventKind, Json, Phase, Status};
use crate::store::{Db, NewEvent, now};
use crate::text;

requests!(
    #[derive(Default)]
    pub struct Update {
        /// What was done, in Markdown.
        #[schemars(length(max = LONG_TEXT))]
        pub summary: String,
        /// Labels the event, and sets the ticket's status.
        pub phase: Option<Phase>,
        #[serde(flatten)]
        pub changes: ChangeReport,
        /// An object to keep with the event.
        pub payload: Option<Raw>,
        /// What kind of event it is.
        #[schemars(extend("enum" = ["update", "user_follow_up", "alert", "discussion_summary", "decision", null]))]
        pub event_type: Option<EventKind>,
        /// Take a delivered ticket back to execute.
        #[serde(default)]
        pub begin_follow_up_work: bool,
        /// Kept with the event.
        pub follow_up_intent: Option<String>,
        #[serde(flatten)]
        pub external: ExternalSession,
    }

    #[derive(Default, serde::Serialize)]
    pub struct ExternalSession {
        /// The agent's own id for this session.
        pub external_session_id: Option<String>,
        /// Where the session can be watched.
        pub external_url: Option<String>,
    }

    #[derive(Default)]
    #[schemars(transform = require_rationales)]
    pub struct Explain {
        #[serde(flatten)]
        pub changes: ChangeReport,
        /// What was done, in Markdown.
        #[schemars(length(max = LONG_TEXT))]
        pub summary: Option<String>,
        /// Labels the event.
        pub phase: Option<Phase>,
    }

    pub struct Heartbeat {
        #[serde(flatten)]
        pub telemetry: Telemetry,
        #[serde(flatten)]
        pub external: ExternalSession,
    }

    #[derive(serde::Serialize)]
    pub struct Telemetry {
        /// How far the work is.
        pub phase: Option<Phase>,
        /// From 0 to 100.
        #[schemars(range(min = 0, max = 100))]
        pub percent: Option<Number>,
        /// What is under way.
        pub note: Option<String>,
    }

    pub struct Ask {
        /// The question.
        #[schemars(length(max = LONG_TEXT))]
        pub question: String,
        /// The ticket's next status.
        #[serde(default = "review")]
        pub phase: Phase,
        /// An object to keep with the event.
        pub payload: Option<Raw>,
    }

    pub struct Reply {
        /// An id from `feedback.comments`.
        pub comment_id: CommentId,
        /// The answer.
        #[schemars(length(max = LONG_TEXT))]
        pub body: String,
    }
);

fn review() -> Phase {
    Phase::Review
}

fn require_rationales(schema: &mut Schema) {
    require(schema, "changeRationales");
    schema.ensure_object()["properties"]["changeRationales"]["minItems"] = 1.into();
}

responses!(
    pub struct Recorded {
        pub count: usize,
    }

    pub struct Noted {
        pub heartbeat_at: String,
        /// The parts of the request's telemetry that were given.
        pub telemetry: Json,
    }

    pub struct Asked {
        pub status: Status,
    }

    pub struct Replied {
        pub comment_id: CommentId,
    }
);

impl Handler {
    pub fn update(&self, credentials: &Credentials, update: Update) -> Answer {
        let status =
            update.phase.and_then(Phase::status).or(update.begin_follow_up_work.then_some(Status::Execute));
        self.log_update(credentials, update, status)
    }

    pub fn record_rationales(&self, credentials: &Credentials, request: Explain) -> Answer<Recorded> {
        let Explain { changes, summary, phase } = request;
        let count = changes.rationales.len();
        let summary = summary.unwrap_or_else(|| format!("Recorded {}.", text::count(count, "rationale")));
        let payload = Some(Json::from(json!({"entry_type": "file_changes"})).into());
        let update = Update { summary, phase, changes, payload, ..Update::default() };
        let logged = self.log_update(credentials, update, None)?;
        Ok(Success::with_warnings(Recorded { count }, logged.warnings))
    }

    /// Takes a checkpoint, stores the update, and moves the ticket to `status`.
    fn log_update(&self, credentials: &Credentials, update: Update, status: Option<Status>) -> Answer {
        let Update { summary, phase, changes, payload, event_type, follow_up_intent, external, .. } = update;
        let payload = or_empty(payload.as_ref())
            .with(object_of([("followUpIntent", follow_up_intent.map(Json::from))]));
        let (ticket_id, workspace) = self.workspace_of(credentials)?;
        let mut observed = self.observe(workspace, &ticket_id, &changes, CheckpointKind::Objective)?;
        observed.carry_if_due(&self.store, &ticket_id)?;
        self.store.write(|db| {
            let mut attached = credentials.check(db)?;
            if status.unwrap_or(attached.ticket.status) == Status::Execute {
                attached.resume(db, status.is_some())?;
            }
            observed.store(db, &attached, &summary)?;
            let count = changes.rationales.len();
            let event = NewEvent {
                phase,
                payload: if count == 0 { json!({}) } else { json!({"change_rationale_count": count}) },
                agent_payload: payload.with(changes.reported()),
                ..attached.event(event_type.unwrap_or(EventKind::Update), &summary)
            };
            attached.log(db, event)?;
            let notifications = payload.get("notifications").unwrap_or_default();
            notifications.items().try_for_each(|notification| notify(db, &attached, &notification))?;
            db.patch_session(&attached.session.id, &set_fields(&external).into())?;
            status.map_or(Ok(()), |status| attached.move_to(db, status))
        })?;
        Ok(Success::with_warnings((), observed.workspace.warnings))
    }

    pub fn heartbeat(&self, credentials: &Credentials, request: Heartbeat) -> Answer<Noted> {
        let telemetry = set_fields(&request.telemetry).into();
        let noted = Noted { heartbeat_at: now().to_string(), telemetry };
        let patch = set_fields(&request.external).into_iter().chain(set_fields(&noted)).collect();
        self.store.write_often(|db| db.patch_session(&credentials.check(db)?.session.id, &patch))?;
        Ok(Success::new(noted))
    }

    pub fn ask(&self, credentials: &Credentials, ask: Ask) -> Answer<Asked> {
        let (question, phase, agent_payload) = (ask.question, ask.phase, or_empty(ask.payload.as_ref()));
        self.store.write(|db| {
            let mut attached = credentials.check(db)?;
            db.set_question(&attached.ticket.id, &question)?;
            let event = attached.event(EventKind::Question, &question);
            attached.log(db, NewEvent { phase: Some(phase), agent_payload, ..event })?;
            attached.move_to(db, phase.status().unwrap_or(Status::Review))?;
            Ok(Success::new(Asked { status: attached.ticket.status }))
        })
    }

    pub fn reply(&self, credentials: &Credentials, Reply { comment_id, body }: Reply) -> Answer<Replied> {
        self.store.write(|db| {
            let attached = credentials.check(db)?;
            let mut comments = db.comments(&attached.ticket.id)?.into_iter();
            let comment = comments.find(|comment| comment.id == comment_id && comment.sent_at.is_some());
            let comment = comment.ok_or_else(|| {
                let ticket = &attached.ticket.short_id;
                Error::not_found(format!("comment `{comment_id}` was not sent on {ticket}"))
                    .hint("`attach` and `load-context` list the comments, with their ids, under `feedback`.")
            })?;
            db.add_reply(&comment.id, &attached.session.agent, &body)?;
            let summary = format!("Replied on {}: {body}", comment.anchor.path);
            let payload = json!({"entry_type": "reply", "comment_id": comment.id});
            attached.log(db, NewEvent { payload, ..attached.event(EventKind::Update, &summary) })?;
            Ok(Success::new(Replied { comment_id }))
        })
    }
}

/// An entry of an update's `payload.notifications`: an alert, or a question if it says so.
fn notify(db: &Db<'_>, attached: &Attached, notification: &Json) -> Result<()> {
    let field = |name: &str| notification.string(name).filter(|text| !text.trim().is_empty());
    let message = notification.read::<String>().or(field("message")).or(field("summary")).or(field("title"));
    let Some(message) = message else { return Ok(()) };
    let mut kind = EventKind::Alert;
    if ["kind", "type"].iter().any(|name| field(name).as_deref() == Some("question")) {
        db.set_question(&attached.ticket.id, &message)?;
        kind = EventKind::Question;
    }
    attached.log(db, attached.event(kind, &message)).map(drop)
}
