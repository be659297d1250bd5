//! The inbox. Its top comes from an index, so that the first screen costs the same with any number of tickets.

use super::Db;
use super::tickets::{SELECT, ticket};
use crate::error::Result;
use crate::model::Ticket;

impl Db<'_> {
    /// Every ticket that is not reviewed as part of an Overlord mission, oldest first.
    pub fn inbox_tickets(&self) -> Result<Vec<Ticket>> {
        self.rows(&format!("{SELECT} WHERE t.mission IS NULL ORDER BY t.sequence"), [], ticket)
    }

    /// The `count` tickets that the inbox lists first, in no particular order.
    pub fn top_tickets(&self, count: u32) -> Result<Vec<Ticket>> {
        let top = "SELECT sequence FROM tickets WHERE mission IS NULL
                   ORDER BY inbox_rank, inbox_wait, updated_at DESC LIMIT ?1";
        self.rows(&format!("{SELECT} WHERE t.sequence IN ({top}) ORDER BY t.sequence"), [count], ticket)
    }
}
