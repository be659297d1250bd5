//! Which ticket an MCP tool call means. The agent carries no session key.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;

use super::active::{Active, lock};
use crate::error::{Error, Result};
use crate::model::{ConversationState, Program, RepoPath, Ticket, spelling};
use crate::protocol::Handler;
use crate::protocol::attach::Attach;
use crate::protocol::explain::Asking;
use crate::protocol::session::{Agent, Credentials, Folder};
use crate::protocol::workspace::root_around;
use crate::store::{ConversationRecord, Db};

/// What an MCP server knows of its client.
pub struct ToolCaller {
    pub program: Option<Program>,
    pub conversation: Option<(Program, String)>,
    pub folder: PathBuf,
}

/// What a tool does to a ticket.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// It adds to work that is there.
    Write,
    /// It is worth a ticket even before any change, as a question is.
    Create,
}

pub struct ToolSession<'a> {
    pub credentials: Credentials,
    not_asked: BTreeSet<RepoPath>,
    conversation: Option<Active<'a>>,
}

impl ToolSession<'_> {
    pub fn asking(&self) -> Asking<'_> {
        Asking { credentials: &self.credentials, not_asked: &self.not_asked }
    }

    /// Keeps a context entry that the agent wrote from being handed back to it.
    pub fn mark_seen(&mut self, id: &str) -> Result<()> {
        let Some(active) = &mut self.conversation else { return Ok(()) };
        active.write(|this, _| Ok(_ = this.record.seen.insert(id.to_owned())))
    }
}

enum Target {
    Conversation(Program, String),
    Ticket(Box<Ticket>),
}

impl Target {
    fn of(record: &ConversationRecord) -> Self {
        Self::Conversation(record.shown.program, record.shown.id.clone())
    }
}

impl Handler {
    /// `None` if the caller's conversation has changed nothing, and so has no ticket.
    pub fn tool_session(
        &self,
        caller: &ToolCaller,
        ticket: Option<&str>,
        access: Access,
    ) -> Result<Option<ToolSession<'_>>> {
        let folder = Folder { working_directory: Some(spelling::spelt(&caller.folder)) };
        let session = |session_key, not_asked, conversation| ToolSession {
            credentials: Credentials { session_key, ticket_id: None, folder },
            not_asked,
            conversation,
        };
        let (program, id) = match self.store.read(|db| target(db, caller, ticket))? {
            Target::Conversation(program, id) => (program, id),
            Target::Ticket(ticket) => {
                return Ok(Some(session(self.key_for(&ticket, caller)?, BTreeSet::new(), None)));
            }
        };
        let _lock = lock(&self.store, program, &id)?;
        let Some(record) = self.store.read(|db| db.conversation(program, &id))? else { return Ok(None) };
        let mut active = Active { handler: self, record, _lock };
        if access != Access::Read {
            active.record.shown.state = ConversationState::Working;
        }
        if active.record.shown.state == ConversationState::Working
            && !self.store.read(|db| active.delivery_is_due(db))?
        {
            active.note_changes(false)?;
        }
        if access != Access::Create && self.store.read(|db| active.open_ticket(db))?.is_none() {
            return Ok(None);
        }
        let (key, not_asked) = active.write(|this, db| {
            let attached = this.attach(db)?;
            Ok((attached.session.key, this.not_asked(db, &attached.ticket.id)?))
        })?;
        Ok(Some(session(key, not_asked, Some(active))))
    }

    /// For a ticket that no hooks work on: the key of its newest session, or of a new one.
    fn key_for(&self, ticket: &Ticket, caller: &ToolCaller) -> Result<String> {
        if let Some(key) = self.store.read(|db| db.newest_session_key(&ticket.id))? {
            return Ok(key);
        }
        let attach = Attach {
            ticket_id: ticket.id.to_string(),
            agent: Agent {
                name: caller.program.map_or("agent", Program::agent_name).into(),
                ..Agent::default()
            },
            folder: Folder { working_directory: Some(spelling::spelt(&caller.folder)) },
            client: None,
            keep_agent: false,
        };
        Ok(self.connect(attach)?.session.session_key)
    }
}

fn target(db: &Db<'_>, caller: &ToolCaller, ticket: Option<&str>) -> Result<Target> {
    let own = caller
        .conversation
        .as_ref()
        .map(|(program, id)| db.conversation(*program, id))
        .transpose()?
        .flatten();
    // After `/clear`, Claude Code's MCP server still has the id of the conversation that ended.
    let own = own.filter(|own| own.shown.state != ConversationState::Closed);
    match (ticket.map(|name| db.find_ticket(name)).transpose()?, own) {
        (Some(ticket), _) if ticket.status.is_closed() => {
            Err(Error::refused(format!("{} is {}", ticket.short_id, ticket.status))
                .hint("Call again without `ticket`. New work gets a new ticket."))
        }
        (Some(ticket), Some(own)) if own.ticket_id.as_ref() == Some(&ticket.id) => Ok(Target::of(&own)),
        (Some(ticket), _) => with_its_conversation(db, ticket),
        (None, Some(own)) => Ok(Target::of(&own)),
        (None, None) => only_one_here(db, caller),
    }
}

fn with_its_conversation(db: &Db<'_>, ticket: Ticket) -> Result<Target> {
    let record =
        ticket.conversation.as_ref().map(|shown| db.conversation(shown.program, &shown.id)).transpose()?;
    let record = record.flatten().filter(|record| record.ticket_id.as_ref() == Some(&ticket.id));
    Ok(record.as_ref().map_or(Target::Ticket(ticket.into()), Target::of))
}

/// The only conversation that is working in the caller's worktree, or else its only open ticket.
fn only_one_here(db: &Db<'_>, caller: &ToolCaller) -> Result<Target> {
    let folder = caller.folder.canonicalize()?;
    let projects = db.projects()?;
    let around = projects.iter().filter_map(|project| Some((root_around(project, &folder)?, project)));
    let mut open = Vec::new();
    if let Some((root, project)) = around.max_by_key(|(root, _)| root.clone()) {
        let mut working = db.conversations_since(&root, Timestamp::UNIX_EPOCH)?;
        working.retain(|each| {
            each.shown.state == ConversationState::Working
                && caller.program.is_none_or(|own| own == each.shown.program)
        });
        if let [only] = &working[..] {
            return Ok(Target::of(only));
        }
        for ticket in
            db.tickets()?.into_iter().filter(|ticket| !ticket.status.is_closed() && ticket.agent.is_some())
        {
            let is_here = db
                .ticket_folder(&ticket.id)?
                .is_some_and(|at| root_around(project, &at).as_ref() == Some(&root));
            open.extend((is_here && ticket.project_id.as_ref() == Some(&project.id)).then_some(ticket));
        }
    }
    match open.pop() {
        Some(only) if open.is_empty() => with_its_conversation(db, only),
        Some(last) => {
            let names = open.iter().chain([&last]).rev().take(20).map(|each| format!("{} ({})", each.short_id, each.title));
            Err(Error::invalid(format!("several tickets are open here: {}", Vec::from_iter(names).join(", ")))
                .hint("Call again with `ticket` set to yours."))
        }
        None => Err(Error::not_found(format!("no conversation or ticket is open in {}", folder.display()))
            .hint("If this folder is to be reviewed, the user runs `ovr setup` in it. Otherwise go on without ovr.")),
    }
}
