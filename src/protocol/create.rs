//! The calls that make a ticket: `create`, `prompt` and `record-work`.

use serde_json::json;

use super::Handler;
use super::attach::{open_session, start};
use super::deliver::Deliver;
use super::limits::LONG_TEXT;
use super::rows::{NewTicketRow, ObjectiveRow, SessionRow};
use super::schema::{Answer, Raw, Success, object_of, requests, responses, set_fields};
use super::session::{Agent, Attached, Credentials, Folder};
use super::workspace::unregistered;
use crate::error::{Error, Result};
use crate::model::{EventKind, Json, ObjectiveState, Priority, Ticket, TicketId};
use crate::store::{Db, NewEvent, NewObjective, NewTicket, Project};

requests!(
    #[derive(Default)]
    #[serde(default)]
    pub struct Create {
        /// What is to be done.
        #[schemars(length(max = LONG_TEXT), extend("x-required-unless" = ["objectives"]))]
        pub objective: Option<String>,
        /// Several objectives, in order: [{objective, title, autoAdvance}].
        pub objectives: Vec<Objective>,
        /// The title, if not the start of the objective.
        pub title: Option<String>,
        /// How urgent it is.
        pub priority: Option<Priority>,
        /// A project's id or name.
        pub project_id: Option<String>,
        /// In no project, so with no diff.
        pub personal: bool,
        #[serde(flatten)]
        pub extra: TicketExtra,
        #[serde(flatten)]
        pub folder: Folder,
    }

    /// The store keeps these as JSON, under these names.
    #[derive(Default, serde::Serialize)]
    pub struct TicketExtra {
        /// When the work counts as done.
        #[schemars(length(max = LONG_TEXT))]
        pub acceptance_criteria: Option<String>,
        /// What the agent may use.
        #[schemars(length(max = LONG_TEXT))]
        pub available_tools: Option<String>,
        /// Who asks for it.
        pub delegate: Option<String>,
        /// Who it is for: agent or human.
        pub execution_target: Option<String>,
        /// Who is to do it.
        pub assigned_to: Option<String>,
        /// Meant for a person.
        pub for_human: Option<bool>,
    }

    pub struct Objective {
        /// What is to be done.
        #[schemars(length(max = LONG_TEXT))]
        pub objective: String,
        /// A short name for it.
        pub title: Option<String>,
        /// False if the objective before it needs a review first.
        pub auto_advance: Option<bool>,
        /// Kept with the objective.
        pub assigned_agent: Option<Raw<Json>>,
    }

    pub struct Prompt {
        #[serde(flatten)]
        pub ticket: Create,
        #[serde(flatten)]
        pub agent: Agent,
        /// The ticket that it follows up on.
        pub parent_ticket_id: Option<String>,
    }

    pub struct RecordWork {
        #[serde(flatten)]
        pub ticket: Create,
        #[serde(flatten)]
        pub delivery: Deliver,
        #[serde(flatten)]
        pub agent: Agent,
    }
);

responses!(
    pub struct Created {
        pub ticket: NewTicketRow,
        pub objectives: Vec<ObjectiveRow>,
    }

    pub struct Started {
        #[serde(flatten)]
        pub created: Created,
        pub session: SessionRow,
    }

    pub struct RecordedWork {
        #[serde(flatten)]
        pub started: Started,
        pub objective: Option<ObjectiveRow>,
        pub event: EventId,
        pub artifact_count: usize,
        pub change_rationale_count: usize,
    }

    pub struct EventId {
        pub id: String,
    }
);

impl Handler {
    pub fn create(&self, request: Create) -> Answer<Created> {
        let (new, unregistered) = self.ticket_in_project(&request)?;
        let created = self.store.write(|db| created(db, &db.create_ticket(new)?))?;
        Ok(Success::with_warnings(created, unregistered.iter().map(Error::to_string).collect()))
    }

    pub fn create_follow_up(&self, credentials: &Credentials, request: Create) -> Answer<Created> {
        self.store.write(|db| {
            let parent = credentials.check(db)?.ticket;
            let project_id = match &request.project_id {
                Some(name) => Some(named_project(db, name)?.id),
                None => parent.project_id.clone(),
            };
            let folder = db.ticket_folder(&parent.id)?;
            let ticket = db.create_ticket(NewTicket { project_id, folder, ..request.new_ticket() })?;
            link(db, &parent, &ticket)?;
            created(db, &ticket).map(Success::new)
        })
    }

    pub fn prompt(&self, Prompt { ticket, agent, parent_ticket_id }: Prompt) -> Answer<Started> {
        let parent = parent_ticket_id.map(|name| self.store.read(|db| db.find_ticket(&name))).transpose()?;
        let (new, unregistered) = self.ticket_in_project(&ticket)?;
        let id = TicketId::fresh();
        let workspace =
            self.workspace(&id, new.project_id.as_ref(), None, ticket.folder.path().as_deref())?;
        let mut observed = self.observe_start(workspace, &id)?;
        let started = self.store.write(|db| {
            let ticket = db.create_ticket(NewTicket { id: Some(id), ..new })?;
            parent.map(|parent| link(db, &parent, &ticket)).transpose()?;
            started(db, &start(db, ticket, &agent, &mut observed)?)
        })?;
        Ok(Success::with_warnings(started, unregistered.iter().map(Error::to_string).collect()))
    }

    pub fn record_work(&self, RecordWork { ticket, delivery, agent }: RecordWork) -> Answer<RecordedWork> {
        let (new, unregistered) = self.ticket_in_project(&ticket)?;
        unregistered.map_or(Ok(()), Err)?;
        let id = TicketId::fresh();
        let workspace =
            self.workspace(&id, new.project_id.as_ref(), None, ticket.folder.path().as_deref())?;
        let mut checked = self.check(workspace, &id, &delivery)?;
        self.store.write(|db| {
            let ticket = db.create_ticket(NewTicket { id: Some(id), ..new })?;
            let mut attached = open_session(db, ticket, &agent, &checked.observed.workspace)?;
            for objective in db.objectives(&attached.ticket.id)? {
                db.set_objective_state(&objective.id, ObjectiveState::Complete)?;
            }
            let event = EventId { id: delivery.store(db, &mut attached, &mut checked)? };
            let started = started(db, &attached)?;
            let recorded = RecordedWork {
                objective: started.created.objectives.first().cloned(),
                started,
                event,
                artifact_count: delivery.artifacts.len(),
                change_rationale_count: delivery.changes.rationales.len(),
            };
            Ok(Success::with_warnings(recorded, checked.warnings))
        })
    }

    /// The ticket to store. If the server does not know its folder, it has no project, and the error says why.
    fn ticket_in_project(&self, request: &Create) -> Result<(NewTicket, Option<Error>)> {
        let (new, folder) = (request.new_ticket(), request.folder.path());
        let project = match (&request.project_id, &folder) {
            (Some(name), _) => Some(self.store.read(|db| named_project(db, name))?),
            (None, Some(folder)) if !request.personal => match self.project_of(folder)? {
                None => return Ok((new, Some(unregistered(folder)))),
                project => project,
            },
            _ => None,
        };
        let folder = folder.and_then(|folder| folder.canonicalize().ok());
        Ok((NewTicket { project_id: project.map(|project| project.id), folder, ..new }, None))
    }
}

impl Create {
    fn new_ticket(&self) -> NewTicket {
        let mut objectives = self.objectives.iter().map(Objective::new_objective).collect::<Vec<_>>();
        if objectives.is_empty() {
            objectives.extend(self.objective.as_deref().map(NewObjective::new));
        }
        let mut extra = set_fields(&self.extra);
        extra.extend(self.personal.then(|| ("personal".to_owned(), true.into())));
        let (title, created_by) = (self.title.clone(), self.extra.delegate.clone());
        NewTicket { title, priority: self.priority, objectives, created_by, extra, ..NewTicket::default() }
    }
}

impl Objective {
    fn new_objective(&self) -> NewObjective {
        let extra = object_of([
            ("autoAdvance", self.auto_advance.map(Json::from)),
            ("assignedAgent", self.assigned_agent.as_ref().map(|raw| raw.0.clone())),
        ]);
        NewObjective { title: self.title.clone(), extra, ..NewObjective::new(&self.objective) }
    }
}

fn named_project(db: &Db<'_>, name: &str) -> Result<Project> {
    let mut named: Vec<_> = db.projects()?.into_iter().filter(|project| project.name == name).collect();
    match (named.pop(), named.is_empty()) {
        (None, _) => db.project(&name.into()),
        (Some(project), true) => Ok(project),
        (Some(_), false) => Err(Error::invalid(format!("several projects are called `{name}`"))
            .hint("Give its id, which `ovr protocol projects` lists.")),
    }
}

fn link(db: &Db<'_>, parent: &Ticket, child: &Ticket) -> Result<()> {
    let links = [(parent, "Created the follow-up", child), (child, "Follows up on", parent)];
    for (ticket, relation, other) in links {
        let summary = format!("{relation} {}: {}", other.short_id, other.title);
        let payload = json!({"ticket_id": other.id});
        db.add_event(&ticket.id, NewEvent { payload, ..NewEvent::new(EventKind::System, &summary) })?;
    }
    Ok(())
}

fn created(db: &Db<'_>, ticket: &Ticket) -> Result<Created> {
    let objectives = db.objective_records(&ticket.id)?.iter().map(ObjectiveRow::new).collect();
    Ok(Created { ticket: NewTicketRow::new(ticket), objectives })
}

fn started(db: &Db<'_>, attached: &Attached) -> Result<Started> {
    Ok(Started { created: created(db, &attached.ticket)?, session: SessionRow::new(&attached.session) })
}
