//! `ovr show`.

use super::source::SourceFlags;
use super::verdict::known;
use super::{check, output};
use crate::error::Result;
use crate::flags::Flag;
use crate::history::Scope;
use crate::model::{Comment, CommentId, Rationale, Status, Tally, TicketDetail};
use crate::review::Located;
use crate::text::{self, safe};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Its UUID or short id
    ticket: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, flags: SourceFlags) -> Result<()> {
    let reviewer = flags.open()?.reviewer;
    let detail = reviewer.source.open(&args.ticket)?;
    // For earlier deliveries, the verdicts have the flags.
    let awaits_verdict = detail.ticket.status == Status::Review && !detail.deliveries.is_empty();
    let comparison = awaits_verdict.then(|| reviewer.source.comparison(&detail, &Scope::Delivered));
    let followed = comparison.iter().flatten().map(|it| reviewer.open_comments(&detail.ticket.id, it));
    let followed = followed.collect::<Result<Vec<_>>>()?.concat();
    let open = |comment: &Comment| {
        let written = Located::as_written(comment);
        let at = followed.iter().find(|(each, _)| each.id == comment.id).map_or(&written, |(_, at)| at);
        let code = at.code_state(comment, detail.deliveries.len());
        OpenComment { id: comment.id.clone(), place: at.place(), code }
    };
    let open_comments = detail.comments.iter().filter(|comment| !comment.resolved).map(open).collect();
    let flags = comparison.and_then(|it| known(it.and_then(|it| reviewer.flags_of(&it))));
    let shown = Shown { detail: &detail, flags: flags.map(|flags| flags.list), open_comments };
    if args.json { output::print_json(&shown) } else { output::print(&plain(&shown)) }
}

#[derive(serde::Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    detail: &'a TicketDetail,
    #[serde(skip_serializing_if = "Option::is_none")]
    flags: Option<Vec<Flag>>,
    open_comments: Vec<OpenComment>,
}

/// A comment that is not resolved, as the delivery under review has it.
#[derive(serde::Serialize)]
struct OpenComment {
    id: CommentId,
    place: String,
    code: Option<&'static str>,
}

/// A heading and a body. The body is indented, so that an agent's text cannot imitate a heading.
type Item = (String, String);

fn section(title: &str, items: impl Iterator<Item = Item>) -> String {
    let item = |(heading, body): Item| {
        format!("\n  {}", safe(heading))
            + &body.lines().map(|line| format!("\n      {}", safe(line))).collect::<String>()
    };
    let items: String = items.map(item).collect();
    if items.is_empty() { items } else { format!("\n\n{title}{items}") }
}

fn plain(Shown { detail, flags, open_comments }: &Shown<'_>) -> String {
    let ticket = &detail.ticket;
    let time = |at: jiff::Timestamp| {
        at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %R").to_string()
    };
    let mut facts =
        vec![ticket.status.to_string(), format!("{} priority", ticket.priority), ticket.project.clone()];
    facts.extend(ticket.agent.clone());
    if let Some(Tally { files, added, removed, gaps }) = ticket.tally {
        let (files, gaps) = (text::count(files, "file"), text::count(gaps, "gap"));
        facts.push(format!("{files} +{added} -{removed}, {gaps}"));
    }
    facts.extend(ticket.is_unchanged.then(|| "no change since the last verdict".into()));
    facts.extend((!open_comments.is_empty()).then(|| text::count(open_comments.len(), "open comment")));
    let objectives = detail.objectives.iter().zip(1..);
    let objectives = objectives.map(|(each, n)| (format!("{n}. {}", each.state), each.objective.clone()));
    let deliveries = detail.deliveries.iter().map(|each| {
        let skipped = if each.skipped_check { ", with --skip-file-change-check" } else { "" };
        let mut body = each.summary.clone();
        for part in &each.report {
            body.extend(part.items.iter().map(|item| format!("\n{}: {item}", part.title)));
        }
        (format!("Round {}, {}{skipped}", each.round, time(each.created_at)), body)
    });
    let rationales = detail.rationales.iter().map(|each| {
        let Rationale { file_path, label, summary, why, impact, .. } = &each.rationale;
        (format!("{file_path}: {label}"), format!("What    {summary}\nWhy     {why}\nImpact  {impact}"))
    });
    let is_newest = |index: usize, key| detail.context[index + 1..].iter().all(|later| &later.key != key);
    let current = detail.context.iter().enumerate().filter(|(index, each)| is_newest(*index, &each.key));
    let context = current.map(|(_, each)| (format!("{} = {}", each.key, each.value), String::new()));
    let artifacts = detail.artifacts.iter().map(|each| {
        let file = each.file.as_ref().map(|file| format!("{}, {} bytes", file.name, file.size));
        (
            format!("{}: {}", each.kind, each.label),
            each.content.clone().or(file).or(each.uri.clone()).unwrap_or_default(),
        )
    });
    let checkpoints = detail.checkpoints.iter().map(|each| {
        let (taken, capture) = (time(each.created_at), &each.capture);
        let heading =
            format!("{taken}  {:.10}  {:<9}  {}", capture.git_commit_id, each.kind, capture.diff_stat);
        (heading, String::new())
    });
    let comments = detail.comments.iter().map(|each| {
        let replies: String =
            each.replies.iter().map(|reply| format!("\n{} replied: {}", reply.author, reply.body)).collect();
        let heading = match open_comments.iter().find(|open| open.id == each.id) {
            Some(OpenComment { place, code: Some(code), .. }) => format!("{place}, open, {code}"),
            Some(OpenComment { place, .. }) => format!("{place}, open"),
            None => format!("{}, resolved", Located::as_written(each).place()),
        };
        (heading, each.body.clone() + &replies)
    });
    let verdicts = detail.verdicts.iter().map(|each| {
        let undone = if each.undone_at.is_some() { " (undone)" } else { "" };
        let gaps = text::count(each.accepted_gaps.len(), "gap");
        let warning = each.shell_warning().map(|warning| format!(". {warning}")).unwrap_or_default();
        let places =
            each.places.iter().map(|(name, commit)| format!("{} at {commit}", safe(name.to_string())));
        let flags = each.flags.iter().flatten().map(|flag| format!("Flag: {}", safe(flag.describe())));
        (
            format!(
                "{}  {} by {}, {gaps} accepted{undone}{warning}",
                time(each.created_at),
                each.kind,
                each.reviewer
            ),
            Vec::from_iter(places.chain(each.message.clone()).chain(flags)).join("\n"),
        )
    });
    let checks = detail.checks.iter().map(|run| {
        let (round, state, started) = (run.round, run.state.plain(), time(run.started_at));
        let current = if detail.is_current(run) { "" } else { " (not the tree under review)" };
        let heading = format!("Round {round}: {state}, run by {} on {started}{current}", run.reviewer);
        (heading, check::details(run).join("\n"))
    });
    let conversation = ticket.conversation_facts().map(|facts| {
        let state = ticket.conversation_state().map(|state| format!("{state} · ")).unwrap_or_default();
        (state + &facts, ticket.conversation_note().unwrap_or_default())
    });
    [
        format!("{}\n{}", safe(format!("{}  {}", ticket.short_id, ticket.title)), safe(facts.join(" · "))),
        section("Notes", detail.notices.iter().map(|notice| (notice.clone(), String::new()))),
        section("Conversation", conversation.into_iter()),
        section(
            "Question",
            (ticket.question.iter().map(|question| ("The agent asks:".into(), question.clone())))
                .chain(ticket.choices.iter().map(|choices| ("Choices:".into(), choices.lines().join("\n")))),
        ),
        section("Objectives", objectives),
        section("Deliveries", deliveries),
        section("Flags", flags.iter().flatten().map(|flag| (flag.describe(), String::new()))),
        section("Checks", checks),
        section("Rationales", rationales),
        section("Context", context),
        section("Artifacts", artifacts),
        section("Checkpoints", checkpoints),
        section("Comments", comments),
        section("Verdicts", verdicts),
    ]
    .concat()
}
