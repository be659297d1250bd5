//! Flags as the reviewer keeps them: counted for the inbox, and recorded in verdicts.

use std::sync::Arc;

use super::{Reviewer, memo};
use crate::assess::{Assessment, Comparison};
use crate::error::Result;
use crate::flags::{self, Flag, Flags};
use crate::history::Scope;
use crate::model::{DeliveryId, FlagCount, Mark, RecordedFlag, Side, TicketId};
use crate::parallel;

impl Reviewer {
    /// For a comparison that has not been assessed.
    pub fn flags_of(&self, comparison: &Arc<Comparison>) -> Result<Flags> {
        Assessment::new(Arc::clone(comparison), parallel::cores(), &|_, _| true)?
            .all_flags(&self.flag_settings)
    }

    /// Counts the flags of a ticket's newest delivery, and its files that were read in an earlier round.
    /// It works on one thread, for as long as `go_on` is true.
    pub fn count_for_inbox(&self, ticket_id: &TicketId, go_on: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        let ticket = self.source.reload(ticket_id)?;
        let comparison = self.source.comparison(&ticket, &Scope::Delivered)?;
        let assessment = Assessment::new(Arc::clone(&*comparison), 1, &|_, _| go_on())?;
        let delivery_id = &ticket.delivery_to_judge()?.id;
        let marks = self.read_store(|db| db.marks(ticket_id, Mark::Read))?;
        let is_read = |keys: &Vec<String>| keys.iter().all(|key| marks.contains(key));
        if !marks.is_empty() {
            let read = assessment.files.iter().map(|file| file.read_keys()).filter(is_read).count();
            self.set_files_read(ticket_id, delivery_id, read)?;
        }
        self.set_flag_count(ticket_id, delivery_id, &assessment.flags(&self.flag_settings, 1, go_on)?)
    }

    /// The count that the inbox shows. It writes only a change, since every write makes each console reload.
    pub fn set_flag_count(&self, review: &str, delivery_id: &DeliveryId, flags: &Flags) -> Result<()> {
        let unseen = self.recorded_flags(review, flags)?.iter().filter(|flag| !flag.seen).count();
        let (count, name) = (FlagCount { all: flags.list.len(), unseen }, memo::flags(delivery_id));
        if self.memo(review, &name)? == Some(count) { Ok(()) } else { self.set_memo(review, &name, &count) }
    }

    pub(super) fn recorded_flags(&self, review: &str, flags: &Flags) -> Result<Vec<RecordedFlag>> {
        let seen = self.read_store(|db| db.marks(review, Mark::Seen))?;
        let recorded = |flag: &Flag| RecordedFlag {
            kind: flag.kind.word().into(),
            path: flag.path.to_string(),
            line: flag.line,
            side: side_of(flag.side),
            detail: flag.detail.clone(),
            mentioned: flag.mentioned,
            seen: seen.contains(&flag.key),
        };
        Ok(flags.list.iter().map(recorded).collect())
    }
}

pub fn side_of(side: flags::Side) -> Side {
    if side == flags::Side::Old { Side::Old } else { Side::New }
}
