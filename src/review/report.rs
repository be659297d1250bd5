//! Gathers the report of a ticket's newest delivery.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Reviewer;
use crate::assess::{Assessment, Comparison, FileReview, Gap};
use crate::coverage::{Span, State};
use crate::diff::Run;
use crate::error::Result;
use crate::history::Scope;
use crate::model::{
    AcceptedGap, CheckRun, RecordedFlag, Report, ReportedApproval, ReportedFile, ReportedReason,
    TicketDetail, Verdict, first_lines, reasons_of,
};
use crate::parallel;

/// About how much of its gaps, and of its flags, a report lists.
const LIST_BYTES: usize = 3_000;

/// Names a file, given the lines in it that a reason explains, or `None` for all. It may leave the file out.
pub(super) type NameFile<'a> = &'a dyn Fn(&FileReview, Option<Vec<Run>>) -> Option<ReportedFile>;

impl Reviewer {
    pub fn report(&self, shown: &TicketDetail) -> Result<Report> {
        shown.delivery_to_judge()?;
        let comparison = self.source.comparison(shown, &Scope::Delivered)?;
        self.report_of(shown, &assess(&comparison)?, &|file, lines| {
            Some(reported(file.path.to_string(), lines))
        })
    }

    pub(super) fn report_of(
        &self,
        shown: &TicketDetail,
        assessment: &Assessment,
        name_file: NameFile<'_>,
    ) -> Result<Report> {
        let (approval, ticket) = (shown.approval(), &shown.ticket);
        let flags = match approval.and_then(|approval| approval.flags.clone()) {
            Some(recorded) => recorded,
            None => self.recorded_flags(&ticket.id, &assessment.all_flags(&self.flag_settings)?)?,
        };
        let open = || assessment.gaps().iter().map(Gap::accepted).collect();
        let gaps = approval.map_or_else(open, |approval| approval.accepted_gaps.clone());
        Ok(Report {
            short_id: ticket.short_id.clone(),
            title: ticket.title.clone(),
            summary: shown.delivery_to_judge()?.summary.clone(),
            reasons: reasons(assessment, name_file),
            checks: shown.current_checks().map(|run| checks(run)).unwrap_or_default(),
            flags: first_lines(flags.iter().map(RecordedFlag::describe), LIST_BYTES),
            gaps: first_lines(gaps.iter().map(gap), LIST_BYTES),
            approval: approval.map(|approval| reported_approval(approval, shown.deliveries.len())),
        })
    }
}

/// Without a look at the working tree, which has no part in what was delivered.
pub(super) fn assess(comparison: &Arc<Comparison>) -> Result<Assessment> {
    Assessment::new(Arc::clone(comparison), parallel::cores(), &|_, _| true)
}

pub(super) fn reported(path: String, lines: Option<Vec<Run>>) -> ReportedFile {
    let numbers = |run: &Run| run.header().trim_matches(['@', ' ']).to_owned();
    ReportedFile { path, lines: lines.map(|runs| runs.iter().map(numbers).collect()) }
}

fn reasons(assessment: &Assessment, name_file: NameFile<'_>) -> Vec<ReportedReason> {
    let rationales = &assessment.comparison.rationales;
    let (reason_of, mut listed) = (reasons_of(rationales), Vec::new());
    for reason in assessment.reasons() {
        let files = reason.files.iter().map(|&index| &assessment.files[index]).filter_map(|file| {
            name_file(file, explained_lines(file, |rationale| reason_of[rationale] == reason.rationale))
        });
        listed.push((reason.rationale, Vec::from_iter(files)));
    }
    // Once its checkpoints are pruned, a ticket has only the agent's own word for its files.
    let mut without_diff = BTreeMap::<usize, Vec<ReportedFile>>::new();
    for index in assessment.comparison.rationales_without_diff() {
        let file = reported(rationales[index].rationale.file_path.clone(), None);
        let files = without_diff.entry(reason_of[index]).or_default();
        files.extend((!files.contains(&file)).then_some(file));
    }
    let with_files = listed.into_iter().chain(without_diff).filter(|(_, files)| !files.is_empty());
    let texts = |index: usize| rationales[index].rationale.texts().map(str::to_owned);
    with_files.map(|(index, files)| ReportedReason { texts: texts(index), files }).collect()
}

/// The lines that the chosen rationales explain. `None` if that is all of the file's change, bar formatting.
fn explained_lines(file: &FileReview, is_chosen: impl Fn(usize) -> bool) -> Option<Vec<Run>> {
    let explains =
        |span: &Span| span.state == State::Explained && span.rationales.iter().any(|&each| is_chosen(each));
    let spans = &file.coverage.spans;
    let is_whole = file.coverage.lineless.is_none_or(|state| state == State::Explained)
        && spans.iter().all(|span| explains(span) || span.state == State::Formatting);
    (!is_whole).then(|| spans.iter().filter(|span| explains(span)).map(|span| span.lines.clone()).collect())
}

fn checks(run: &CheckRun) -> Vec<String> {
    run.results
        .iter()
        .map(|result| format!("{}: {}", result.name, result.facts()))
        .chain(run.warnings())
        .collect()
}

fn gap(AcceptedGap { kind, path, line }: &AcceptedGap) -> String {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{path}{line} {kind}").trim_start().to_owned()
}

fn reported_approval(verdict: &Verdict, round: usize) -> ReportedApproval {
    let warning = verdict.shell_warning().map(|warning| format!(" {warning}")).unwrap_or_default();
    ReportedApproval {
        reviewer: verdict.reviewer.clone(),
        facts: format!("Round {round}, on {} UTC.{warning}", verdict.created_at.strftime("%F %R")),
        message: verdict.message.clone(),
    }
}
