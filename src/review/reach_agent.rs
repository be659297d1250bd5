//! Gets a send-back or an answer to the conversation that works on a ticket. It never starts an agent.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::resume::Resume;
use crate::error::{Error, Result};
use crate::model::{Conversation, ConversationState, Message, MessageState, Program, TicketId};
use crate::store::Store;
use crate::text;

/// How long the process that waits beside an idle agent may take to notice a message.
const WAKE_TIMEOUT: Duration = Duration::from_secs(1);
const QUEUE_TIMEOUT: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(25);

/// What became of a send-back or an answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Handover {
    /// A sentence or two for the reviewer.
    pub outcome: String,
    /// How to open the conversation again, if nothing has taken the message.
    pub resume: Option<Resume>,
}

/// `None` for a ticket that no hooks work on, or that has no message.
pub(super) fn reach_agent(store: &Store, ticket_id: &TicketId) -> Result<Option<Handover>> {
    let ticket = store.read(|db| db.find_ticket(ticket_id))?;
    let Some(shown) = &ticket.conversation else { return Ok(None) };
    let record = store.read(|db| db.conversation(shown.program, &shown.id))?;
    let agent = ticket.agent_name();
    if record.is_none_or(|record| record.ticket_id.as_ref() != Some(&ticket.id)) {
        let outcome = format!(
            "Waiting: its conversation has moved on. Start an agent with TICKET_ID={}.",
            ticket.short_id
        );
        return Ok(Some(Handover { outcome, resume: None }));
    }
    let state = || store.read(|db| Ok(db.find_ticket(ticket_id)?.message));
    let mut problem = String::new();
    match (shown.program, shown.state) {
        (Program::Claude | Program::OpenCode, ConversationState::Waiting) => {
            wait_until(WAKE_TIMEOUT, || Ok(state()? != Some(MessageState::Waiting)))?;
        }
        (Program::Codex, ConversationState::Waiting | ConversationState::Working) => {
            let mut messages = store.read(|db| db.unreceived_messages(ticket_id))?;
            messages.retain(|message| message.state == MessageState::Waiting);
            match queue_for_codex(shown, &messages) {
                Ok(()) if !messages.is_empty() && state()?.is_none() => {
                    let outcome = format!("Undone too late: it was already queued for {agent}.");
                    return Ok(Some(Handover { outcome, resume: None }));
                }
                Ok(()) => store.write(|db| db.set_message_state(&ticket, &messages, MessageState::Queued))?,
                Err(error) => problem = format!(" `codex queue` failed: {}", text::cut(&error.cause, 200)),
            }
        }
        _ => {}
    }
    Ok(state()?.map(|state| Handover {
        outcome: state.describe(agent) + &problem,
        resume: Resume::of(&ticket).filter(|_| state == MessageState::Waiting),
    }))
}

fn queue_for_codex(conversation: &Conversation, messages: &[Message]) -> Result<()> {
    if messages.is_empty() {
        return Ok(());
    }
    let complaints = tempfile::NamedTempFile::new()?;
    let mut codex = Command::new("codex")
        .args(["queue", "--thread", &conversation.id, "--message", &Message::joined(messages)])
        .current_dir(&conversation.folder)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(complaints.reopen()?)
        .spawn()?;
    if !wait_until(QUEUE_TIMEOUT, || Ok(codex.try_wait()?.is_some()))? {
        codex.kill()?;
    }
    let status = codex.wait()?;
    let said = String::from_utf8_lossy(&std::fs::read(complaints)?).into_owned();
    let last_line = said.trim().lines().next_back().map_or_else(|| status.to_string(), str::to_owned);
    if status.success() { Ok(()) } else { Err(Error::failed(last_line)) }
}

/// False if the time ran out.
fn wait_until(timeout: Duration, mut is_done: impl FnMut() -> Result<bool>) -> Result<bool> {
    let began = Instant::now();
    while !is_done()? {
        if began.elapsed() > timeout {
            return Ok(false);
        }
        std::thread::sleep(POLL);
    }
    Ok(true)
}
