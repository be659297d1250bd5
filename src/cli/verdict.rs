//! `ovr approve` and `ovr send-back`.

use super::output;
use super::source::SourceFlags;
use crate::error::{Error, Kind, Result};
use crate::flags::Flags;
use crate::history::Scope;
use crate::model::{DeliveryId, Status, Ticket, TicketDetail, first_lines};
use crate::review::{Handover, OpenGaps, Overlap, Overlaps, Reviewer, Rivals};
use crate::text;

/// About how much `approve` prints of the flags that were not seen, and of the open comments.
const LIST_BYTES: usize = 4_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its UUID or short id
    ticket: String,
    /// What to say with it
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// Refuse if the newest delivery is not this one, by its id in `ovr show --json`
    #[arg(long, value_name = "ID")]
    delivery: Option<DeliveryId>,
}

#[derive(Debug, clap::Args)]
pub struct ApproveArgs {
    #[command(flatten)]
    verdict: Args,
    /// Approve although gaps are open; the verdict records them
    #[arg(long)]
    accept_gaps: bool,
}

impl Args {
    fn open(&self, reviewer: &Reviewer) -> Result<TicketDetail> {
        let shown = reviewer.source.open(&self.ticket)?;
        let newest = &shown.delivery_to_judge()?.id;
        if self.delivery.as_ref().is_some_and(|seen| seen != newest) {
            let cause = format!("the newest delivery of {} is {newest}", shown.ticket.short_id);
            return Err(Error::refused(cause).hint("Review that one."));
        }
        Ok(shown)
    }
}

pub fn approve(args: ApproveArgs, flags: SourceFlags) -> Result<()> {
    let reviewer = flags.open()?.reviewer;
    let shown = args.verdict.open(&reviewer)?;
    let comparison = reviewer.source.comparison(&shown, &Scope::Delivered)?;
    let assessment = comparison.assess()?;
    for gate in comparison.folders().iter().flat_map(|folder| crate::workflow::gate_warnings(folder)) {
        output::note(&format!("warning: {}", text::safe(gate)));
    }
    comparison.notices.iter().for_each(|notice| output::note(&format!("note: {}", text::safe(notice))));
    let comments = reviewer.open_comments(&shown.ticket.id, &comparison)?;
    let described = comments.iter().map(|(comment, at)| {
        let state = at.code_state(comment, shown.deliveries.len()).map(|state| format!(", {state}"));
        let words = comment.body.trim().replace('\n', " ");
        text::safe(format!("{}{}: {}", at.place(), state.unwrap_or_default(), text::cut(&words, 200)))
    });
    first_lines(described, LIST_BYTES).iter().for_each(|line| output::note(&format!("open comment: {line}")));
    let open_gaps = if args.accept_gaps { OpenGaps::AcceptAll } else { OpenGaps::Refuse };
    let flags = known(assessment.all_flags(&reviewer.flag_settings));
    let verdict = reviewer.approve(
        &shown,
        (&comparison, &assessment),
        flags.as_ref(),
        open_gaps,
        args.verdict.message,
    )?;
    let unseen = verdict.flags.iter().flatten().filter(|flag| !flag.seen);
    for line in first_lines(unseen.map(|flag| text::safe(flag.describe())), LIST_BYTES) {
        output::note(&format!("flag: {line}"));
    }
    let approved = Ticket { status: Status::Complete, ..shown.ticket.clone() };
    let overlaps =
        Overlaps::default().of(&reviewer, &approved, Rivals::Approved, &|| true).unwrap_or_default();
    Overlap::describe(&overlaps).iter().for_each(|it| output::note(&format!("warning: {}", text::safe(it))));
    let accepted = match verdict.accepted_gaps.len() {
        0 => String::new(),
        gaps => format!(", with {} accepted", text::count(gaps, "gap")),
    };
    let (short_id, round) = (text::safe(&shown.ticket.short_id), shown.deliveries.len());
    output::print(&format!("Approved {short_id}, round {round}{accepted}."))
}

/// Flags never stop a command, and neither does a failure to find them.
pub(super) fn known(flags: Result<Flags>) -> Option<Flags> {
    let warn = |error: &Error| format!("warning: the flags are not known: {}", text::safe(&error.cause));
    flags.inspect_err(|error| output::note(&warn(error))).ok()
}

/// Keeps the message of a send-back that failed, for a second try without `-m`.
fn unsent_memo(shown: &TicketDetail) -> String {
    format!("unsent-message:{}", shown.deliveries.len())
}

pub fn send_back(args: Args, flags: SourceFlags) -> Result<()> {
    let reviewer = flags.open()?.reviewer;
    let shown = args.open(&reviewer)?;
    let comparison = reviewer.source.comparison(&shown, &Scope::Delivered)?;
    let id = &shown.ticket.id;
    let unsent = reviewer.memo::<Option<String>>(id, &unsent_memo(&shown))?.flatten();
    let message = args.message.or(unsent);
    let feedback = reviewer.feedback(id, message.as_deref().unwrap_or_default(), &comparison)?;
    if feedback.text.is_empty() {
        return Err(Error::invalid("there is nothing to send: no message and no open comment")
            .hint("Say what to change with -m TEXT."));
    }
    let flags = known(reviewer.flags_of(&comparison));
    let sent = reviewer.send_back(&shown, message.clone(), &feedback, flags.as_ref());
    let unsent = message.filter(|_| sent.as_ref().is_err_and(|error| error.kind != Kind::Refused));
    let kept = reviewer.set_memo(id, &unsent_memo(&shown), &unsent);
    sent.and(kept)?;
    let comments = text::count(feedback.comments.len(), "comment");
    output::print(&format!("Sent {} back, with {comments}.", text::safe(&shown.ticket.short_id)))?;
    let Some(Handover { outcome, resume }) = reviewer.source.reach_agent(id)? else { return Ok(()) };
    output::print(&text::safe(outcome))?;
    resume
        .map_or(Ok(()), |resume| output::print(&format!("To resume it: {}", text::safe(resume.shell_line()))))
}
