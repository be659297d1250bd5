//! `ovr coverage`.

use std::fmt::Write;

use super::output;
use super::range::RangeArgs;
use super::source::SourceFlags;
use crate::assess::{Assessment, Gap};
use crate::config::Folders;
use crate::error::{Error, Result};
use crate::flags::{Flags, Settings};
use crate::history::Scope;
use crate::model::TicketId;
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    range: RangeArgs,
    /// Judge a ticket's newest delivery; while it has none or is back in execute, its working tree
    #[arg(long, value_name = "TICKET", conflicts_with = "without_ticket")]
    ticket_id: Option<TicketId>,
    /// Judge the ticket's working tree even so
    #[arg(long, requires = "ticket_id")]
    live: bool,
    /// Exit with 1 on any gap, not only on an unexplained file
    #[arg(long)]
    strict: bool,
    /// Exit with 1 on any flag that no rationale mentions
    #[arg(long)]
    fail_on_flags: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, flags: SourceFlags) -> Result<()> {
    let settings = Settings::load(&Folders::find()?)?;
    let comparison = match &args.ticket_id {
        Some(name) => {
            let source = flags.open()?.reviewer.source;
            source.comparison(&source.open(name)?, if args.live { &Scope::Live } else { &Scope::Current })?
        }
        None => args.range.range(Folders::find()?.data, false)?.compare()?,
    };
    let assessment = comparison.assess()?;
    let gaps = if args.strict || !args.json { assessment.gaps() } else { Vec::new() };
    let flags = assessment.all_flags(&settings)?;
    let unmentioned = flags.unmentioned().count();
    if args.json {
        output::print_json(&assessment.report(&flags))
    } else {
        output::print(&plain(&assessment, &gaps, &flags))
    }?;
    match assessment.unexplained().count() {
        0 if args.strict && !gaps.is_empty() => {
            Err(Error::refused(format!("{} left", text::count(gaps.len(), "gap"))))
        }
        0 if args.fail_on_flags && unmentioned > 0 => {
            Err(Error::refused(format!("{} that no rationale mentions", text::count(unmentioned, "flag"))))
        }
        0 => Ok(()),
        files => Err(Error::refused(format!("{} without a rationale", text::count(files, "changed file")))),
    }
}

fn plain(assessment: &Assessment, gaps: &[Gap], flags: &Flags) -> String {
    let mut out = String::new();
    for notice in assessment.comparison.notices.iter().chain(&flags.notice()) {
        _ = writeln!(out, "note: {}", text::safe(notice));
    }
    for file in &assessment.files {
        let from = file.old_path.as_ref().map(|path| format!("{path} → ")).unwrap_or_default();
        let size = format!("+{} -{}", file.added(), file.removed());
        let converted =
            file.conversion.as_ref().map(|how| format!(" (converted: {how})")).unwrap_or_default();
        _ = writeln!(
            out,
            "{:<12}  {size:<11}  {}",
            file.coverage.state,
            text::safe(format!("{from}{}{converted}", file.path))
        );
    }
    for file in &assessment.comparison.reverted {
        _ = writeln!(out, "{:<25}  {}", "reverted", text::safe(file.path.as_bytes()));
    }
    if !gaps.is_empty() {
        _ = writeln!(out, "{}Gaps", if out.is_empty() { "" } else { "\n" });
        gaps.iter().for_each(|gap| _ = writeln!(out, "  {}", gap.describe()));
    }
    if !flags.list.is_empty() {
        _ = writeln!(out, "\nFlags");
        flags.list.iter().for_each(|flag| _ = writeln!(out, "  {}", flag.describe()));
    }
    let flags = match flags.list.len() {
        0 => String::new(),
        count => format!(", {}", text::count(count, "flag")),
    };
    let counts = assessment.line_counts().into_iter().filter(|&(_, lines)| lines > 0);
    let counts: Vec<String> = counts.map(|(state, lines)| format!("{lines} {state}")).collect();
    let lines = if counts.is_empty() { String::new() } else { format!(" Lines: {}.", counts.join(", ")) };
    let (files, gaps) = (text::count(assessment.files.len(), "file"), text::count(gaps.len(), "gap"));
    let missing = assessment.missing_rationales().map(|words| format!(", {words}")).unwrap_or_default();
    _ = write!(
        out,
        "{}{files} changed, {gaps}{missing}{flags}.{lines}",
        if out.is_empty() { "" } else { "\n" }
    );
    out
}
