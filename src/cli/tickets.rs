//! `ovr tickets`.

use super::output;
use super::source::SourceFlags;
use crate::error::{Error, Result};
use crate::model::{Status, Ticket};
use crate::review::TicketList;
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only these: draft, execute, review, complete, blocked, cancelled
    #[arg(long, value_name = "S,...", value_delimiter = ',')]
    status: Vec<Status>,
    /// Only those with all these words in a title, objective, summary, rationale or comment
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    search: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, flags: SourceFlags) -> Result<()> {
    let source = flags.open()?.reviewer.source;
    let no_search = || {
        Error::invalid("--search covers only the local store")
            .hint("Add --local, or filter the inbox with `/`.")
    };
    let mut list = match &args.search {
        Some(words) => {
            TicketList { tickets: source.search(words)?.ok_or_else(no_search)?, notices: Vec::new() }
        }
        None => source.tickets()?,
    };
    list.tickets.retain(|ticket| args.status.is_empty() || args.status.contains(&ticket.status));
    list.notices.iter().for_each(|notice| output::note(&format!("note: {}", text::safe(notice))));
    if args.json {
        return output::print_json(&list.tickets);
    }
    if list.tickets.is_empty() {
        output::note(match args.status.is_empty() {
            _ if args.search.is_some() => "No ticket has those words.",
            true => "No tickets yet. `ovr protocol create --objective TEXT` makes one.",
            false => "No tickets with that status.",
        });
        return Ok(());
    }
    let heading = ["ID", "STATUS", "PRIORITY", "PROJECT", "ROUND", "GAPS", "TITLE"].map(String::from);
    output::print(&output::table(std::iter::once(heading).chain(list.tickets.iter().map(row)).collect()))
}

fn row(ticket: &Ticket) -> [String; 7] {
    let asks = match (&ticket.question, ticket.is_unchanged) {
        (Some(_), _) => " (asks a question)",
        (None, true) => " (no change)",
        (None, false) => "",
    };
    // After the title, so that the columns are the same for every ticket.
    let facts = Vec::from_iter(ticket.activity().into_iter().chain(ticket.conversation_facts()));
    let conversation = if facts.is_empty() { String::new() } else { format!("  [{}]", facts.join(" · ")) };
    [
        ticket.short_id.clone(),
        ticket.status.to_string(),
        ticket.priority.to_string(),
        ticket.project.clone(),
        if ticket.round == 0 { "-".into() } else { ticket.round.to_string() },
        ticket.tally.map_or("-".into(), |tally| tally.gaps.to_string()),
        format!("{}{asks}{conversation}", ticket.title),
    ]
}
