//! The link from a ticket that hooks made to the Overlord mission that its agent worked on.

use rusqlite::params;

use super::Db;
use super::tickets::{SELECT, ticket};
use crate::error::Result;
use crate::model::{Ticket, TicketId};

const IS_OPEN: &str = "t.status NOT IN ('complete', 'cancelled')";

impl Db<'_> {
    /// `mission` is a short id, such as `acme:12`.
    pub fn set_mission(&self, ticket_id: &TicketId, mission: Option<&str>) -> Result<()> {
        self.run("UPDATE tickets SET mission = ?2 WHERE id = ?1", params![ticket_id, mission]).map(drop)
    }

    /// Oldest first.
    pub fn tickets_of_mission(&self, mission: &str) -> Result<Vec<Ticket>> {
        self.rows(&format!("{SELECT} WHERE t.mission = ?1 ORDER BY t.sequence"), [mission], ticket)
    }

    pub fn missions_of_open_tickets(&self) -> Result<Vec<String>> {
        let sql = format!("SELECT DISTINCT mission FROM tickets t WHERE mission IS NOT NULL AND {IS_OPEN}");
        self.rows(&sql, [], |row| row.get(0))
    }

    /// The conversation's open ticket, unless that belongs to a mission.
    pub fn unlinked_ticket_of_conversation(&self, id: &str) -> Result<Option<Ticket>> {
        let own = "SELECT ticket_id FROM conversations WHERE id = ?1";
        self.row(&format!("{SELECT} WHERE t.id IN ({own}) AND t.mission IS NULL AND {IS_OPEN}"), [id], ticket)
    }
}
