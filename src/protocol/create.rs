//! The calls that make a ticket: `create`, `prompt` and `record-work`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::attach::{open_session, start};
use super::deliver::Work;
use super::fields::{Fields, Request};
use super::limits::{LONG_TEXT, SHORT_TEXT};
use super::session::{Agent, Credentials, texts, working_directory};
use super::workspace::Workspace;
use super::{Handler, rows, warn};
use crate::error::{Error, Result};
use crate::model::{Ticket, new_id};
use crate::store::{Db, NewEvent, NewObjective, NewTicket, ObjectiveState, Project};

pub(super) struct Create {
    ticket: NewTicket,
    /// A project's id or name.
    project: Option<String>,
    personal: bool,
    folder: Option<PathBuf>,
}

impl Request for Create {
    fn read(fields: &Fields<'_>) -> Self {
        let mut objectives = fields.each("objectives", objective);
        if objectives.is_empty() {
            objectives.push(NewObjective::new(&fields.text("objective", LONG_TEXT)));
        }
        let personal = fields.flag("personal").unwrap_or_default();
        let mut extra = texts(fields, &["acceptanceCriteria", "availableTools"], LONG_TEXT);
        extra.extend(texts(fields, &["delegate", "executionTarget", "assignedTo"], SHORT_TEXT));
        extra.extend(fields.flag("forHuman").map(|for_human| ("forHuman".to_owned(), for_human.into())));
        extra.extend(personal.then(|| ("personal".to_owned(), true.into())));
        let ticket = NewTicket {
            id: Some(new_id()),
            title: fields.optional_text("title", SHORT_TEXT),
            priority: fields.word("priority"),
            objectives,
            created_by: extra.get("delegate").and_then(Value::as_str).map(str::to_owned),
            extra,
            ..NewTicket::default()
        };
        Self {
            ticket,
            project: fields.optional_text("projectId", SHORT_TEXT),
            personal,
            folder: working_directory(fields),
        }
    }
}

fn objective(fields: &Fields<'_>) -> NewObjective {
    fields.flag("autoAdvance");
    NewObjective {
        objective: fields.text("objective", LONG_TEXT),
        title: fields.optional_text("title", SHORT_TEXT),
        feedback: None,
        extra: fields.kept(&["autoAdvance", "assignedAgent"], |_| true),
    }
}

pub(super) struct FollowUp(Credentials, Create);

impl Request for FollowUp {
    fn read(fields: &Fields<'_>) -> Self {
        Self(Credentials::read(fields), Create::read(fields))
    }
}

pub(super) struct Prompt {
    create: Create,
    agent: Agent,
    parent: Option<String>,
}

impl Request for Prompt {
    fn read(fields: &Fields<'_>) -> Self {
        Self {
            create: Create::read(fields),
            agent: Agent::read(fields),
            parent: fields.optional_text("parentTicketId", SHORT_TEXT),
        }
    }
}

pub(super) struct RecordWork(Create, Agent, Work);

impl Request for RecordWork {
    fn read(fields: &Fields<'_>) -> Self {
        Self(Create::read(fields), Agent::read(fields), Work::read(fields))
    }
}

impl Handler {
    pub(super) fn create(&self, mut request: Create) -> Result<Value> {
        let warnings = Vec::from_iter(self.place(&mut request)?.map(|unplaced| unplaced.to_string()));
        self.store.write(|db| Ok(warn(created(db, &db.create_ticket(request.ticket)?)?, warnings)))
    }

    pub(super) fn create_follow_up(&self, FollowUp(credentials, mut request): FollowUp) -> Result<Value> {
        self.store.write(|db| {
            let parent = credentials.check(db)?.ticket;
            request.ticket.project_id = match &request.project {
                Some(name) => Some(named_project(db, name)?.id),
                None => parent.project_id.clone(),
            };
            request.ticket.folder = db.ticket_folder(&parent.id)?;
            let ticket = db.create_ticket(request.ticket)?;
            link(db, &parent, &ticket)?;
            created(db, &ticket)
        })
    }

    pub(super) fn prompt(&self, Prompt { mut create, agent, parent }: Prompt) -> Result<Value> {
        let parent = parent.map(|name| self.store.read(|db| db.find_ticket(&name))).transpose()?;
        let unplaced = self.place(&mut create)?;
        let mut observed = self.observe_start(self.first_workspace(&create)?, create.id())?;
        self.store.write(|db| {
            let ticket = db.create_ticket(create.ticket)?;
            parent.map(|parent| link(db, &parent, &ticket)).transpose()?;
            let attached = start(db, ticket, &agent, &mut observed)?;
            let mut response = created(db, &attached.ticket)?;
            response["session"] = rows::session(&attached.session);
            Ok(warn(response, Vec::from_iter(unplaced.map(|unplaced| unplaced.to_string()))))
        })
    }

    pub(super) fn record_work(&self, RecordWork(mut create, agent, work): RecordWork) -> Result<Value> {
        if let Some(unplaced) = self.place(&mut create)? {
            return Err(unplaced);
        }
        let mut checked = self.check(self.first_workspace(&create)?, create.id(), &work)?;
        self.store.write(|db| {
            let ticket = db.create_ticket(create.ticket)?;
            let mut attached = open_session(db, ticket, &agent, &checked.observed.workspace)?;
            for objective in db.objectives(&attached.ticket.id)? {
                db.set_objective_state(&objective.id, ObjectiveState::Complete)?;
            }
            let event_id = work.store(db, &mut attached, &mut checked)?;
            let mut response = created(db, &attached.ticket)?;
            response["objective"] = response["objectives"][0].clone();
            response["session"] = rows::session(&attached.session);
            response["event"] = json!({"id": event_id});
            response["artifactCount"] = work.artifacts.len().into();
            response["changeRationaleCount"] = work.changes.rationales.len().into();
            Ok(warn(response, checked.warnings))
        })
    }

    /// Puts a new ticket in its project. If the server does not know its folder, says so.
    fn place(&self, request: &mut Create) -> Result<Option<Error>> {
        let project = match (&request.project, &request.folder) {
            (Some(name), _) => Some(self.store.read(|db| named_project(db, name))?),
            (None, Some(folder)) if !request.personal => match self.project_of(folder)? {
                None => return Ok(Some(unregistered(folder))),
                project => project,
            },
            _ => None,
        };
        request.ticket.project_id = project.map(|project| project.id);
        request.ticket.folder = request.folder.as_deref().and_then(|folder| folder.canonicalize().ok());
        Ok(None)
    }

    fn first_workspace(&self, request: &Create) -> Result<Workspace> {
        self.workspace(request.id(), request.ticket.project_id.as_deref(), None, request.folder.as_deref())
    }
}

impl Create {
    /// Known before the ticket is stored, since its first checkpoint is taken before that.
    fn id(&self) -> &str {
        self.ticket.id.as_deref().unwrap_or_default()
    }
}

pub(super) fn unregistered(folder: &Path) -> Error {
    Error::invalid(format!(
        "{} is not a registered project folder, so the server takes no checkpoints there",
        folder.display()
    ))
    .hint("Run `ovr init` in it on the server's machine, or name a project with --project-id.")
}

fn named_project(db: &Db<'_>, name: &str) -> Result<Project> {
    let mut named: Vec<_> = db.projects()?.into_iter().filter(|project| project.name == name).collect();
    match (named.pop(), named.is_empty()) {
        (None, _) => db.project(name),
        (Some(project), true) => Ok(project),
        (Some(_), false) => Err(Error::invalid(format!("several projects are called `{name}`"))
            .hint("Give its id, which `ovr protocol projects` lists.")),
    }
}

fn link(db: &Db<'_>, parent: &Ticket, child: &Ticket) -> Result<()> {
    for (ticket, relation, other) in
        [(parent, "Created the follow-up", child), (child, "Follows up on", parent)]
    {
        let summary = format!("{relation} {}: {}", other.short_id, other.title);
        db.add_event(
            &ticket.id,
            NewEvent { payload: json!({"ticket_id": other.id}), ..NewEvent::new("system", &summary) },
        )?;
    }
    Ok(())
}

fn created(db: &Db<'_>, ticket: &Ticket) -> Result<Value> {
    Ok(
        json!({"ok": true, "ticket": rows::new_ticket(ticket), "objectives": rows::objectives(db, &ticket.id)?}),
    )
}
