//! Hands send-backs and answers to the process that waits to wake an idle agent.

use crate::error::Result;
use crate::model::{ConversationState, Message, MessageState, Program, Ticket};
use crate::store::{Db, Store};

pub enum Waited {
    /// The text to wake the agent with. It is given out once.
    Messages(String),
    Nothing,
    /// Nothing more can come for this waiter.
    Over,
}

pub fn take_waiting_messages(store: &Store, program: Program, id: &str, waiter: &str) -> Result<Waited> {
    // `None` once the wait is over.
    let look = |db: &Db<'_>| -> Result<Option<Option<(Ticket, Vec<Message>)>>> {
        let record =
            db.conversation(program, id)?.filter(|record| record.shown.state != ConversationState::Closed);
        let (Some(record), true) = (record, db.is_waiter(program, id, waiter)?) else { return Ok(None) };
        if record.shown.state == ConversationState::Working {
            return Ok(Some(None));
        }
        let ticket = record.ticket_id.map(|id| db.find_ticket(&id)).transpose()?;
        let Some(ticket) = ticket.filter(|ticket| !ticket.status.is_closed()) else { return Ok(None) };
        let mut messages = db.unreceived_messages(&ticket.id)?;
        messages.retain(|message| message.state == MessageState::Waiting);
        Ok(Some((!messages.is_empty()).then_some((ticket, messages))))
    };
    match store.read(look)? {
        None => Ok(Waited::Over),
        Some(None) => Ok(Waited::Nothing),
        // The send-back may be undone before we hold the write lock, so we look again.
        Some(Some(_)) => store.write_often(|db| {
            let Some((ticket, messages)) = look(db)?.flatten() else { return Ok(Waited::Nothing) };
            let state = if program == Program::Claude { MessageState::Woken } else { MessageState::Prompted };
            db.set_message_state(&ticket, &messages, state)?;
            Ok(Waited::Messages(Message::joined(&messages)))
        }),
    }
}
