//! The top of the inbox, from an index, so that the first screen costs the same with any number of tickets.

use super::Db;
use super::tickets::{SELECT, ticket};
use crate::error::Result;
use crate::model::Ticket;

impl Db<'_> {
    /// The `count` tickets that the inbox lists first, in no particular order.
    pub fn top_tickets(&self, count: u32) -> Result<Vec<Ticket>> {
        let top = "SELECT sequence FROM tickets ORDER BY inbox_rank, inbox_wait, updated_at DESC LIMIT ?1";
        self.rows(&format!("{SELECT} WHERE t.sequence IN ({top}) ORDER BY t.sequence"), [count], ticket)
    }
}
