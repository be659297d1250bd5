//! Answers an agent's question: through its request where the server can reach the agent, else as a note.

use super::Overlord;
use super::snapshot::open_question;
use crate::error::{Context, Error, Result};
use crate::model::{Choices, Status, Ticket};
use crate::overlord::wire;
use crate::parallel::both;
use crate::review::AnswerOutcome;

/// An agent that attaches is shown only this many of a mission's oldest events.
const EVENTS_SHOWN_TO_AGENTS: usize = 100;

impl Overlord {
    pub(super) fn send_answer(&self, shown: &Ticket, typed: &str) -> Result<AnswerOutcome> {
        let (id, typed) = (&shown.id, typed.trim());
        if typed.is_empty() {
            return Err(Error::invalid("the answer is empty").hint("Write one first."));
        }
        let choice = shown.choices.as_ref().map(|choices| choices.pick(typed)).transpose()?.flatten();
        let answer =
            shown.choices.as_ref().zip(choice).map_or(typed, |(choices, index)| &choices.labels[index]);

        let seen = self.listed(id)?;
        let (mission, events) = both(|| self.current(&seen), || self.client.events(id));
        let (mission, events) = (mission?, events?.rows);
        // An earlier try may have closed the question with these words, and then failed.
        let was_sent_as = |kind: &str| {
            let mut since_question = events.iter().take_while(|event| event.kind != "ask");
            since_question.any(|event| event.kind == kind && event.summary == answer)
        };
        let is_ours =
            open_question(&events).is_some() || was_sent_as("answer") || was_sent_as("user_follow_up");
        let question =
            events.iter().find(|event| event.kind == "ask").filter(|_| is_ours).ok_or_else(|| {
                Error::refused(format!("{} has no open question", mission.display_id))
                    .hint("Someone may have answered it: see its timeline.")
            })?;
        let request = self.client.request_of(id, question);
        let has_other_choices = matches!(&request, Ok(Some(request)) if choices(request) != shown.choices);
        if has_other_choices || shown.question.as_ref() != Some(&question.summary) {
            return Err(Error::refused(format!("{} asks something else than was shown", mission.display_id))
                .hint("Open the ticket and read its question. Nothing was sent."));
        }

        if events.len() >= EVENTS_SHOWN_TO_AGENTS {
            let both = format!("Question: {}\n\nAnswer: {answer}", question.summary);
            self.client.write_context(id, "reviewer.answer", &both)?;
        }
        let channel = request.and_then(|request| match request {
            Some(open) if open.can_be_resolved() => self.client.resolve(&open, choice, answer).map(Some),
            other => Ok(other.map(|request| request.delivery)),
        });
        let outcome = match channel {
            Ok(Some(channel)) => outcome_of(&channel),
            Ok(None) => AnswerOutcome::LeftAsNote("this server cannot reach a waiting agent".into()),
            Err(fault) => AnswerOutcome::LeftAsNote(fault.cause().to_owned()),
        };
        if let AnswerOutcome::LeftAsNote(reason) = &outcome
            && !was_sent_as("user_follow_up")
        {
            self.client
                .note(id, answer, &format!("ovr-answer-{}", question.id))
                .context(|| format!("the answer was not handed over ({reason}), and no note was left"))?;
        }
        if mission.has_executing_objective && matches!(&*mission.status_type, "review" | "blocked") {
            self.move_to(id, &self.status_id(&mission, Status::Execute)?)
                .context(|| "the answer is on the ticket, but the ticket still shows as waiting")?;
        }
        Ok(outcome)
    }
}

pub(super) fn choices(request: &wire::AgentRequest) -> Option<Choices> {
    (!request.options.is_empty()).then(|| Choices {
        labels: request.options.iter().map(|option| option.label.clone()).collect(),
        allows_free_text: request.allows_free_text != Some(false),
    })
}

fn outcome_of(channel: &wire::Channel) -> AnswerOutcome {
    let reason = match (&*channel.stage, &*channel.reason) {
        ("confirmed", _) => return AnswerOutcome::Arrived,
        ("recorded" | "queued" | "dispatched", _) => return AnswerOutcome::OnItsWay,
        ("failed", _) => &match &channel.failure_message {
            Some(message) => format!("it did not arrive ({message})"),
            None => "it did not arrive".into(),
        },
        ("unconfirmed", _) => "it is not known whether it arrived",
        (_, "latch_session_exited" | "channel_ended") => "the agent's session has ended",
        (_, "target_offline") => "the agent's machine is offline",
        (_, "not_session_owner") => "the agent's session is someone else's",
        (_, "request_closed") => "the agent no longer waits for it",
        _ => "Overlord has no channel to the agent",
    };
    AnswerOutcome::LeftAsNote(reason.into())
}
