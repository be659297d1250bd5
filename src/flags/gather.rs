//! The step over all files: drops the findings that only moved, and makes flags of the others.

use std::collections::{HashMap, HashSet};

use super::file::{ReviewedFile, Side};
use super::finding::{Finding, Found};
use super::flag::{Flag, FlaggedLine, Flags};
use super::kind::FlagKind;
use super::settings::Settings;
use crate::diff::content_key;
use crate::model::{RecordedRationale, Wording};

/// A flag's detail names this many findings, and counts the others.
const DETAILS_SHOWN: usize = 3;

pub fn gather(
    files: &[ReviewedFile<'_>],
    rationales: &[RecordedRationale],
    settings: &Settings,
    mut found: Vec<Found>,
) -> Flags {
    drop_moved(&mut found);
    let (mut flags, mut wordings) = (Flags::default(), HashMap::new());
    for (index, (file, mut found)) in files.iter().zip(found).enumerate() {
        flags.by_patterns.extend(found.by_patterns.then(|| file.shown_path.clone()));
        found.findings.retain(|finding| settings.is_on(finding.kind));
        found.findings.sort_by_key(|finding| {
            (finding.kind, finding.place.is_none(), finding.place.map(|(side, line)| (line, side)))
        });
        let mut is_mentioned = |finding: &Finding| {
            covering(file, finding).iter().any(|&index| {
                let said = wordings.entry(index).or_insert_with(|| Wording::of(&rationales[index].rationale));
                finding.names.iter().any(|name| said.names(name))
            })
        };
        for findings in found.findings.chunk_by(|one, other| one.kind == other.kind) {
            let lines = findings.iter().map(|finding| flagged_line(file, finding, is_mentioned(finding)));
            flags.list.push(flag(index, file, findings, lines.collect()));
        }
    }
    flags.list.sort_by_key(|flag| (flag.mentioned, flag.kind));
    flags
}

/// Pairs findings with counterparts: within each file first, so that the finding that is left is the new one.
fn drop_moved(found: &mut [Found]) {
    let helpers = HashSet::<u64>::from_iter(found.iter().flat_map(|it| it.helpers.iter().copied()));
    for found in found.iter_mut() {
        found.findings.retain(|finding| !finding.fingerprints.iter().any(|it| helpers.contains(it)));
    }
    let mut counterparts: HashMap<(Option<usize>, FlagKind, u64), Vec<usize>> = HashMap::new();
    let all =
        found.iter().enumerate().flat_map(|(file, it)| it.counterparts.iter().map(move |each| (file, each)));
    for (number, (file, (kind, fingerprints))) in all.enumerate() {
        for (&fingerprint, within) in fingerprints.iter().flat_map(|each| [(each, Some(file)), (each, None)])
        {
            counterparts.entry((within, *kind, fingerprint)).or_default().push(number);
        }
    }
    let ranks = found.iter().flat_map(|it| &it.findings).map(|it| it.fingerprints.len()).max().unwrap_or(0);
    let mut used = HashSet::new();
    for (rank, same_file) in (0..ranks).flat_map(|rank| [(rank, true), (rank, false)]) {
        for (file, found) in found.iter_mut().enumerate() {
            found.findings.retain(|finding| {
                let key =
                    finding.fingerprints.get(rank).map(|&it| (same_file.then_some(file), finding.kind, it));
                let candidates = key.and_then(|key| counterparts.get_mut(&key));
                !candidates
                    .is_some_and(|all| std::iter::from_fn(|| all.pop()).any(|number| used.insert(number)))
            });
        }
    }
}

/// The rationales that explain a finding's line. For an unchanged line, those of the next change.
fn covering<'f>(file: &'f ReviewedFile<'_>, finding: &Finding) -> &'f [usize] {
    let Some((side, line)) = finding.place else { return &file.rationales };
    let span = file.spans.iter().find(|(lines, _)| side.of(lines).end > line).or(file.spans.last());
    span.map_or(&file.rationales, |(_, rationales)| rationales)
}

fn flagged_line(file: &ReviewedFile<'_>, finding: &Finding, mentioned: bool) -> FlaggedLine {
    let first_change = file.runs.first().map(|run| {
        let side = if run.new.is_empty() { Side::Old } else { Side::New };
        (side, side.of(run).start)
    });
    let place = finding.place.or(first_change);
    FlaggedLine {
        line: place.map(|(_, line)| line + 1),
        side: place.map_or(Side::New, |(side, _)| side),
        detail: finding.detail.clone(),
        names: finding.names.clone(),
        mentioned,
    }
}

fn flag(index: usize, file: &ReviewedFile<'_>, findings: &[Finding], mut lines: Vec<FlaggedLine>) -> Flag {
    lines.sort_by_key(|line| line.mentioned);
    let mut seen = HashSet::new();
    let details = Vec::from_iter(lines.iter().map(|line| line.detail.as_str()).filter(|it| seen.insert(*it)));
    let mut detail = details[..details.len().min(DETAILS_SHOWN)].join("; ");
    if details.len() > DETAILS_SHOWN {
        detail += &format!("; and {} more", details.len() - DETAILS_SHOWN);
    }
    let (kind, first) = (findings[0].kind, &lines[0]);
    let mut parts = vec![kind.word().as_bytes(), file.shown_path.as_bytes()];
    for finding in findings {
        parts.extend([finding.detail.as_bytes(), &finding.content]);
        match finding.place {
            Some((side, line)) => parts.push(file.line(side, line).trim_ascii()),
            None => {
                parts.extend(file.changed_text(Side::Old).chain(file.changed_text(Side::New)));
                parts.extend(file.lineless_key.map(str::as_bytes));
            }
        }
    }
    let (line, side, mentioned, key) = (first.line, first.side, first.mentioned, content_key(&parts));
    Flag {
        kind,
        path: file.shown_path.clone(),
        file: index,
        line,
        side,
        detail,
        mentioned,
        findings: lines,
        key,
    }
}
