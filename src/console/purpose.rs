//! What each prompt is for: its wording, and the edit that it makes.

use super::keys::Action;
use super::view::Hint;
use crate::error::{Error, Result};
use crate::model::{Choices, Ticket, TicketId, Verdict};
use crate::review::{AnswerOutcome, Resume, Source};

/// What a prompt is for. Each holds its ticket, so that a refresh behind it cannot change the target.
#[derive(Clone, Debug)]
pub enum Purpose {
    Status(Ticket),
    Priority(Ticket),
    Answer(Ticket),
    Commit(Ticket),
    /// In the project of this ticket, if there is one.
    Create(Option<Ticket>),
    Launch {
        ticket: Ticket,
        verdict: Box<Verdict>,
        agent: String,
    },
    Resume {
        ticket: Ticket,
        resume: Resume,
    },
}

/// What the user chose or typed in a prompt.
#[derive(Clone, Debug)]
pub struct Edit {
    pub purpose: Purpose,
    /// The chosen word, or the typed text.
    pub text: String,
}

impl Edit {
    /// Makes the edit. Returns a message for the status line, and the id of the ticket if it created one.
    pub fn apply(&self, source: &dyn Source) -> Result<(String, Option<TicketId>)> {
        let text = self.text.trim();
        let message = match &self.purpose {
            Purpose::Status(ticket) => {
                source.set_status(&ticket.id, text.parse()?)?;
                format!("Moved {} to {text}.", ticket.short_id)
            }
            Purpose::Priority(ticket) => {
                source.set_priority(&ticket.id, text.parse()?)?;
                format!("{} now has {text} priority.", ticket.short_id)
            }
            Purpose::Answer(ticket) => {
                let id = &ticket.short_id;
                match source.answer(ticket, text)? {
                    AnswerOutcome::Stored if ticket.conversation.is_some() => {
                        format!("Saved your answer on {id}.")
                    }
                    AnswerOutcome::Stored | AnswerOutcome::Arrived => format!("Answered {id}."),
                    AnswerOutcome::OnItsWay => format!("Answered {id}. It is on its way to the agent."),
                    AnswerOutcome::LeftAsNote(reason) => {
                        format!("Left your answer on {id} as a note: {}.", reason.trim_end_matches('.'))
                    }
                }
            }
            Purpose::Create(beside) => {
                let project = beside.as_ref().and_then(|ticket| ticket.project_id.as_ref());
                return Ok(("Created a draft ticket.".into(), Some(source.create(project, text)?)));
            }
            Purpose::Launch { ticket, verdict, .. } => {
                format!("Started {} on {}.", source.launch(&ticket.id, verdict)?, ticket.short_id)
            }
            Purpose::Commit(_) => return Err(Error::failed("a commit needs the terminal")),
            Purpose::Resume { ticket, resume } => {
                resume.open_in_tmux()?;
                format!("Resumed {} on {} in a new tmux window.", ticket.agent_name(), ticket.short_id)
            }
        };
        Ok((message, None))
    }
}

impl Purpose {
    /// The key under which its unsent text is stored, if it takes text.
    pub fn draft_key(&self) -> Option<String> {
        match self {
            Self::Answer(ticket) => Some(ticket.id.to_string()),
            Self::Create(_) => Some(String::new()),
            _ => None,
        }
    }

    pub fn choices(&self) -> Option<&Choices> {
        if let Self::Answer(ticket) = self { ticket.choices.as_ref() } else { None }
    }

    /// The dialog's title, and what it says above its choices or its text box.
    pub fn wording(&self) -> (String, String) {
        match self {
            Self::Status(ticket) => (format!("Status of {}", ticket.short_id), String::new()),
            Self::Priority(ticket) => (format!("Priority of {}", ticket.short_id), String::new()),
            Self::Answer(ticket) => {
                (format!("Answer {}", ticket.short_id), ticket.question.clone().unwrap_or_default())
            }
            Self::Create(Some(ticket)) => (format!("New ticket in {}", ticket.project), String::new()),
            Self::Commit(ticket) => (format!("Commit {}", ticket.short_id), ticket.title.clone()),
            Self::Create(None) => ("New ticket".into(), String::new()),
            Self::Launch { ticket, agent, .. } => {
                (format!("Sent {} back", ticket.short_id), format!("Start {agent} on your comments now?"))
            }
            Self::Resume { ticket, .. } => {
                let note = ticket.conversation_note().unwrap_or_default();
                (format!("Resume the conversation of {}", ticket.short_id), note)
            }
        }
    }

    /// The action that says yes to an offer. The offer to resume follows a `Confirm`, so a second one must not do.
    pub fn acceptance(&self) -> Hint {
        match self {
            Self::Resume { .. } => Action::Resume.into(),
            Self::Commit(_) => Hint(Action::Confirm, "commit what was approved"),
            _ => Hint(Action::Confirm, "start"),
        }
    }
}
