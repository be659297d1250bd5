//! Gets send-backs and answers to their conversations in the background, and says what became of each.

use super::jobs::Jobs;
use super::keys::Action;
use super::purpose::Purpose;
use super::view::Cx;
use crate::model::Ticket;
use crate::review::Handover;

pub struct Handovers {
    jobs: Jobs<Option<HandedOver>>,
}

pub struct HandedOver {
    /// `Answer` or `Send-back`.
    what: &'static str,
    /// As it is afterwards.
    pub ticket: Ticket,
    handover: Handover,
}

impl Handovers {
    pub fn new(cx: &Cx) -> Self {
        Self { jobs: cx.jobs() }
    }

    /// Starts once the writes queued so far are done, if the message `is_stored` by then.
    pub fn start(
        &self,
        what: &'static str,
        ticket: &Ticket,
        is_stored: impl FnOnce() -> bool + Send + 'static,
        cx: &Cx,
    ) {
        if ticket.conversation.is_none() {
            return;
        }
        let (source, id) = (cx.reviewer.source.clone(), ticket.id.clone());
        self.jobs.slow_write(&format!("Reaching {}", ticket.agent_name()), move || {
            let handover = if is_stored() { source.reach_agent(&id)? } else { None };
            handover
                .map(|handover| Ok(HandedOver { what, ticket: source.reload(&id)?.ticket, handover }))
                .transpose()
        });
    }

    pub fn take(&mut self) -> Vec<HandedOver> {
        std::iter::from_fn(|| self.jobs.next()).flatten().collect()
    }
}

impl HandedOver {
    /// Says how it went. Returns an offer to resume only if it `may_offer`: a dialog must not take the keys of
    /// someone who is typing.
    pub fn report(self, may_offer: bool, cx: &mut Cx) -> Option<Purpose> {
        let Self { what, ticket, handover: Handover { outcome, resume } } = self;
        let said = format!("{what} on {} · {outcome}", ticket.short_id);
        let resume = resume.filter(|_| ticket.message_is_waiting());
        if resume.is_some() && !may_offer {
            cx.say_press(&said, Action::Resume, "on that ticket to resume its conversation");
            return None;
        }
        cx.say(said);
        Some(Purpose::Resume { ticket, resume: resume? })
    }
}
