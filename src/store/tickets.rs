//! Tickets, as the inbox lists them, and their status, priority and open question.

use std::path::PathBuf;

use rusqlite::{Row, params};
use serde_json::{Map, Value, json};

use super::columns::{Columns, Json, stamp};
use super::{Db, NewEvent, NewObjective, now};
use crate::error::{Error, Result};
use crate::model::spelling::{spelt, unspelt};
use crate::model::{EventKind, Priority, ProjectId, Status, Ticket, TicketId};
use crate::text;

/// A title that comes from the objective is cut to this many cells.
const TITLE_WIDTH: usize = 100;

pub(super) const SELECT: &str = "
    SELECT t.id, t.sequence, t.title, t.status, t.priority, t.project_id, p.name, t.agent, d.round,
           t.question, d.summary, d.tally, m.value, t.waiting_since, t.created_at, t.updated_at, t.conversation,
           iif(t.conversation IS NULL, NULL,
               (SELECT state FROM messages WHERE ticket_id = t.id ORDER BY rowid DESC LIMIT 1)),
           f.value,
           iif(t.status = 'review' AND d.round > 1,
               (SELECT v.delivery_id != d.id AND v.tree = c.capture ->> 'git_commit_id'
                       AND json_array_length(c.capture, '$.not_captured') = 0
                FROM verdicts v JOIN checkpoints c ON c.id = d.checkpoint_id
                WHERE v.review = t.id AND v.undone_at IS NULL ORDER BY v.rowid DESC LIMIT 1), NULL)
    FROM tickets t
    LEFT JOIN projects p ON p.id = t.project_id
    LEFT JOIN deliveries d ON d.id = t.delivery_id
    LEFT JOIN memos m ON m.review = t.id AND m.name = 'files-read:' || t.delivery_id
    LEFT JOIN memos f ON f.review = t.id AND f.name = 'flags:' || t.delivery_id";

#[derive(Clone, Debug, Default)]
pub struct NewTicket {
    /// Without one, a new UUID.
    pub id: Option<TicketId>,
    /// Where it was made.
    pub folder: Option<PathBuf>,
    pub project_id: Option<ProjectId>,
    /// Without one, the start of the first objective.
    pub title: Option<String>,
    pub priority: Option<Priority>,
    pub objectives: Vec<NewObjective>,
    pub created_by: Option<String>,
    /// The protocol's other ticket fields.
    pub extra: Map<String, Value>,
}

impl Db<'_> {
    /// Every ticket, oldest first.
    pub fn tickets(&self) -> Result<Vec<Ticket>> {
        self.rows(&format!("{SELECT} ORDER BY t.sequence"), [], ticket)
    }

    /// The ticket that `name` stands for: its UUID, the last 8 digits of that, `1:42`, or just `42`.
    pub fn find_ticket(&self, name: &str) -> Result<Ticket> {
        let wanted = name.trim().to_ascii_lowercase();
        let find =
            |condition: &str, value: &str| self.rows(&format!("{SELECT} WHERE {condition}"), [value], ticket);
        let mut found = match wanted.len() {
            8 if !wanted.contains(':') => find("substr(t.id, -8) = ?1", &wanted)?,
            _ => find("t.id = ?1", &wanted)?,
        };
        let sequence = wanted.strip_prefix("1:").unwrap_or(&wanted);
        if found.is_empty() && sequence.bytes().all(|byte| byte.is_ascii_digit()) {
            found = find("t.sequence = CAST(?1 AS INTEGER)", sequence)?;
        }
        let name = text::safe(name);
        let name = text::cut(&name, 80);
        match (found.pop(), found.is_empty()) {
            (Some(ticket), true) => Ok(ticket),
            (Some(_), false) => Err(Error::invalid(format!("several tickets end in `{name}`"))
                .hint("Name it by its whole UUID or its short id.")),
            (None, _) => Err(Error::not_found(format!("ticket `{name}` was not found"))
                .hint("`ovr tickets` lists the tickets, with their short ids.")),
        }
    }

    /// The protocol's other fields of a ticket.
    pub fn ticket_extra(&self, ticket_id: &TicketId) -> Result<Map<String, Value>> {
        let extra = self.row("SELECT extra FROM tickets WHERE id = ?1", [ticket_id], |row| row.json(0))?;
        Ok(extra.unwrap_or_default())
    }

    /// Where an agent last attached to a ticket, else where it was made.
    pub fn ticket_folder(&self, ticket_id: &TicketId) -> Result<Option<PathBuf>> {
        let folder = self.row("SELECT folder FROM tickets WHERE id = ?1", [ticket_id], |row| {
            row.get::<_, Option<String>>(0)
        })?;
        Ok(folder.flatten().map(unspelt))
    }

    pub fn set_project(&self, ticket_id: &TicketId, project_id: &ProjectId) -> Result<()> {
        self.run("UPDATE tickets SET project_id = ?2 WHERE id = ?1", params![ticket_id, project_id]).map(drop)
    }

    /// Every objective's text, with its ticket's id.
    pub fn objective_texts(&self) -> Result<Vec<(TicketId, String)>> {
        self.rows("SELECT ticket_id, objective FROM objectives", [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// Adds a draft.
    pub fn create_ticket(&self, new: NewTicket) -> Result<Ticket> {
        let first = new.objectives.first().filter(|first| !first.objective.trim().is_empty());
        let first = first
            .ok_or_else(|| Error::invalid("a ticket needs an objective").hint("Say what is to be done."))?;
        let title = new.title.filter(|title| !title.trim().is_empty()).unwrap_or_else(|| title_of(first));
        let id = new.id.unwrap_or_else(TicketId::fresh);
        let priority = new.priority.unwrap_or(Priority::Medium);
        self.run(
            "INSERT INTO tickets (id, project_id, title, status, priority, extra, created_at, updated_at, folder)
             VALUES (?1, ?2, ?3, 'draft', ?4, ?5, ?6, ?6, ?7)",
            params![id, new.project_id, title, priority.word(), Json(&new.extra), stamp(now()), new.folder.as_deref().map(spelt)],
        )?;
        for objective in &new.objectives {
            self.add_objective(&id, objective)?;
        }
        let event = NewEvent::new(EventKind::System, "Ticket created.");
        self.add_event(&id, NewEvent { actor: new.created_by.as_deref(), ..event })?;
        self.find_ticket(&id)
    }

    /// Moves a ticket and logs who did. Nothing happens if it is there already.
    pub fn set_status(&self, ticket_id: &TicketId, status: Status, actor: Option<&str>) -> Result<()> {
        let before = self.find_ticket(ticket_id)?.status;
        if before == status {
            return Ok(());
        }
        self.run(
            "UPDATE tickets SET status = ?2,
                 waiting_since = iif(?2 = 'review', coalesce(waiting_since, ?3), waiting_since)
             WHERE id = ?1",
            params![ticket_id, status.word(), stamp(now())],
        )?;
        if status.is_closed() {
            self.index_for_search(ticket_id)?;
        }
        let summary = format!("Moved from {before} to {status}.");
        let payload = json!({"from": before, "to": status});
        let event = NewEvent { actor, payload, ..NewEvent::new(EventKind::StatusChange, &summary) };
        self.add_event(ticket_id, event).map(drop)
    }

    pub fn set_priority(&self, ticket_id: &TicketId, priority: Priority) -> Result<()> {
        let sql = "UPDATE tickets SET priority = ?2, updated_at = ?3 WHERE id = ?1";
        self.run(sql, params![self.find_ticket(ticket_id)?.id, priority.word(), stamp(now())]).map(drop)
    }

    /// Puts a question in front of the reviewer. One that is still open stays, above it.
    pub fn set_question(&self, ticket_id: &TicketId, question: &str) -> Result<()> {
        self.run(
            "UPDATE tickets SET
                 waiting_since = iif(question IS NULL, ?3, waiting_since),
                 question = CASE WHEN question IS NULL THEN ?2 WHEN instr(question, ?2) THEN question
                                 ELSE question || char(10, 10) || ?2 END
             WHERE id = ?1",
            params![ticket_id, question, stamp(now())],
        )?;
        Ok(())
    }

    /// Closes the open question, logs the answer, and hands work that the question stopped back to its agent.
    pub fn answer(&self, ticket_id: &TicketId, answer: &str, actor: Option<&str>) -> Result<()> {
        let ticket = self.find_ticket(ticket_id)?;
        let Some(question) = &ticket.question else {
            return Err(Error::refused(format!("{} has no open question", ticket.short_id)));
        };
        if answer.trim().is_empty() {
            return Err(Error::invalid("the answer is empty"));
        }
        self.run("UPDATE tickets SET question = NULL WHERE id = ?1", [&ticket.id])?;
        let payload = json!({"question": question});
        let event = NewEvent { actor, payload, ..NewEvent::new(EventKind::Answer, answer.trim()) };
        self.add_event(&ticket.id, event)?;
        if matches!(ticket.status, Status::Review | Status::Blocked)
            && self.has_running_objective(&ticket.id)?
        {
            self.set_status(&ticket.id, Status::Execute, actor)?;
        }
        Ok(())
    }
}

fn title_of(objective: &NewObjective) -> String {
    let words = objective.title.as_deref().filter(|title| !title.is_empty()).unwrap_or(&objective.objective);
    let line = words.trim().lines().next().unwrap_or_default();
    text::cut(line.trim_start_matches("# ").trim(), TITLE_WIDTH).into_owned()
}

/// By position: looking sixteen columns up by name would double the time that a large inbox takes.
pub(super) fn ticket(row: &Row<'_>) -> rusqlite::Result<Ticket> {
    let status: Status = row.parsed(3)?;
    let question = row.get::<_, Option<String>>(9)?.filter(|_| !status.is_closed());
    let waiting = question.is_some() || status == Status::Review;
    Ok(Ticket {
        id: row.get(0)?,
        short_id: format!("1:{}", row.get::<_, i64>(1)?),
        title: row.get(2)?,
        status,
        priority: row.parsed(4)?,
        project_id: row.get(5)?,
        project: row.get::<_, Option<String>>(6)?.unwrap_or_else(|| "personal".into()),
        agent: row.get(7)?,
        round: row.get::<_, Option<u32>>(8)?.unwrap_or_default() as usize,
        question,
        choices: None,
        summary: row.get(10)?,
        tally: row.json_or_null(11)?,
        flags: row.json_or_null(18)?,
        is_unchanged: row.get::<_, Option<bool>>(19)?.unwrap_or_default(),
        files_read: row.json_or_null(12)?.unwrap_or_default(),
        waiting_since: if waiting { row.parsed_or_null(13)? } else { None },
        created_at: row.parsed(14)?,
        updated_at: row.parsed(15)?,
        conversation: row.json_or_null(16)?,
        message: row.parsed_or_null(17)?,
    })
}
