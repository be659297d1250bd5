//! What a ticket's conversation is doing, in the words that every screen and command uses.

use super::conversation::{ConversationState, MessageState};
use super::kinds::{ObjectiveState, Word};
use super::notes::Verdict;
use super::ticket::{Status, Ticket, TicketDetail};

impl Ticket {
    /// `None` once the ticket is closed, since its conversation no longer reports to it.
    pub fn conversation_state(&self) -> Option<ConversationState> {
        Some(self.conversation.as_ref()?.state).filter(|_| !self.status.is_closed())
    }

    pub fn message_is_waiting(&self) -> bool {
        self.message == Some(MessageState::Waiting) && !self.status.is_closed()
    }

    /// The agent has a new prompt, although its delivery is still in review.
    pub fn is_worked_on_in_review(&self) -> bool {
        self.status == Status::Review && self.conversation_state() == Some(ConversationState::Working)
    }

    /// A word or two: where the reviewer's message is, until the agent has it; else the conversation's state.
    pub fn activity(&self) -> Option<String> {
        let state = self.conversation_state()?;
        Some(match self.message {
            None | Some(MessageState::Received) => state.to_string(),
            Some(message @ (MessageState::Waiting | MessageState::Queued)) => format!("message {message}"),
            Some(message) => message.to_string(),
        })
    }

    pub fn agent_name(&self) -> &str {
        let program = self.conversation.as_ref().map(|conversation| conversation.program.agent_name());
        self.agent.as_deref().or(program).unwrap_or("the agent")
    }

    /// The conversation's agent, model, branch and folder, as far as they are known.
    pub fn conversation_facts(&self) -> Option<String> {
        let conversation = self.conversation.as_ref()?;
        let mut facts = vec![self.agent_name().to_owned()];
        facts.extend(conversation.model.clone());
        facts.extend(conversation.branch.as_ref().map(|branch| format!("on {branch}")));
        facts.push(format!("in {}", conversation.folder.display()));
        Some(facts.join(" · "))
    }

    /// A sentence on how far the reviewer's message has come, or on work that the delivery does not show.
    pub fn conversation_note(&self) -> Option<String> {
        self.conversation_state()?;
        let agent = self.agent_name();
        match self.message {
            None | Some(MessageState::Received) if self.is_worked_on_in_review() => {
                Some(format!("{agent} is working on a new prompt, so another delivery may follow."))
            }
            message => Some(format!("Your message · {}", message?.describe(agent))),
        }
    }
}

impl TicketDetail {
    /// The send-back that nothing has taken to the conversation yet.
    pub fn waiting_send_back(&self) -> Option<&Verdict> {
        let verdict = self.standing_verdict().filter(|_| self.ticket.message_is_waiting())?;
        let added = self.objectives.iter().find(|each| Some(&each.id) == verdict.objective_id.as_ref())?;
        (added.state == Word::Known(ObjectiveState::Draft)).then_some(verdict)
    }
}
