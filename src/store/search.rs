//! Full-text search over tickets, by SQLite's FTS5.
//!
//! A write only lists its ticket in `unindexed_tickets`, by a trigger, so an agent never waits for the index.
//! A ticket is indexed when it is closed, and at the next search.

use rusqlite::params;

use super::tickets::{SELECT, ticket};
use super::{Db, Store};
use crate::error::Result;
use crate::model::{Ticket, TicketId};

/// The work of a search grows with its words, and a paste can be of any length.
const LONGEST_QUERY: usize = 2_000;

const TEXTS: &str = "
    SELECT title FROM tickets WHERE id = ?1
    UNION SELECT concat_ws(' ', title, objective) FROM objectives WHERE ticket_id = ?1
    UNION SELECT summary FROM deliveries WHERE ticket_id = ?1
    UNION SELECT concat_ws(' ', label, summary, why, impact) FROM rationales WHERE ticket_id = ?1
    UNION SELECT file_path FROM rationales WHERE ticket_id = ?1
    UNION SELECT body FROM comments WHERE review = ?1
    UNION SELECT r.body FROM comments c JOIN replies r ON r.comment_id = c.id WHERE c.review = ?1
    UNION SELECT message FROM verdicts WHERE review = ?1 AND message IS NOT NULL";

impl Store {
    /// The tickets that have, for each of `words`, a word that starts with it. Oldest first.
    pub fn search(&self, words: &str) -> Result<Vec<Ticket>> {
        let unindexed = |db: &Db<'_>| db.rows("SELECT id FROM unindexed_tickets", [], |row| row.get(0));
        if !self.read(unindexed)?.is_empty() {
            self.write(|db| unindexed(db)?.iter().try_for_each(|id: &TicketId| db.index_for_search(id)))?;
        }
        // In quotes, nothing is an operator.
        let phrase = |word: &str| format!("\"{}\"*", spaced(word).replace(['"', '\0'], " "));
        let words = words[..words.floor_char_boundary(LONGEST_QUERY)].split_whitespace();
        let query = Vec::from_iter(words.filter(|word| word.contains(char::is_alphanumeric)).map(phrase));
        if query.is_empty() {
            return Ok(Vec::new());
        }
        let found = "SELECT rowid FROM ticket_search WHERE ticket_search MATCH ?1";
        let sql = format!("{SELECT} WHERE t.sequence IN ({found}) AND t.mission IS NULL ORDER BY t.sequence");
        self.read(|db| db.rows(&sql, [query.join(" ")], ticket))
    }
}

impl Db<'_> {
    pub(super) fn index_for_search(&self, id: &TicketId) -> Result<()> {
        let texts = self.rows(TEXTS, [id], |row| row.get::<_, String>(0))?;
        let sql = "INSERT OR REPLACE INTO ticket_search (rowid, text) SELECT sequence, ?2 FROM tickets WHERE id = ?1";
        self.run(sql, params![id, spaced(&texts.join("\n"))])?;
        self.run("DELETE FROM unindexed_tickets WHERE id = ?1", [id]).map(drop)
    }
}

/// Thai, Chinese and Japanese have no spaces between words, so each of their letters is indexed as one.
fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\u{E00}'..='\u{EFF}' | '\u{3040}'..='\u{9FFF}' | '\u{20000}'..='\u{3FFFF}' => {
                spaced.extend([' ', letter, ' '])
            }
            _ => spaced.push(letter),
        }
    }
    spaced
}
