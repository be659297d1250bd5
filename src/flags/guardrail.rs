//! Changes to what checks the work: CI, hooks, code owners, checkers, and an agent's own settings.

use std::collections::BTreeSet;

use serde_json::Value;

use super::check_silenced;
use super::document::{self, ChangedLines, entries};
use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::Guardrail;
use super::rules::{List, PATHS, RulePath, Section, fits};
use crate::symbols::is_named_as_test;

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    let old_path = file.old_path.map(RulePath::of);
    let is_among =
        |files| file.rule_path.is_among(files) || old_path.as_ref().is_some_and(|it| it.is_among(files));
    let whole =
        PATHS.guardrail.iter().find(|rule| is_among(&rule.files) && !file.rule_path.is_among(&rule.except));
    let section = PATHS.section.iter().find(|rule| file.rule_path.is_among(&rule.files));
    if whole.is_none() && section.is_none() || file.rule_path.is("fixture") {
        return;
    }
    let documents = document::is_document(&file.rule_path).then(|| {
        let both = document::read(file, Side::Old).zip(document::read(file, Side::New));
        found.by_patterns |= both.is_none();
        both
    });
    let documents = documents.flatten();
    if let Some(rule) = whole {
        let is_same = documents.as_ref().map_or_else(|| only_remarks(file), |(old, new)| old == new);
        if is_same && file.lineless_key.is_none() {
            return;
        }
        let verb = if file.is_added {
            "adds to"
        } else if file.is_deleted {
            "deletes from"
        } else {
            "changes"
        };
        // Whoever names the particular change has spoken of the file.
        let particular =
            found.findings.iter().filter(|it| it.kind == Guardrail).flat_map(|it| it.names.clone());
        let names = Vec::from_iter(particular.chain(file.names()));
        found.add(
            Finding::of_file(Guardrail, format!("{verb} {}", rule.what)).named(names).named(&rule.names),
        );
        if let Some((old, new)) = documents.as_ref().filter(|_| rule.is_checker) {
            check_silenced::in_settings(file, old, new, found);
        }
    } else if let Some((section, (old, new))) = section.zip(documents.as_ref()) {
        in_sections(file, section, [old, new], found);
    }
}

/// Only layout, blank lines or comments changed. In prose, a line that starts with `#` is a heading.
fn only_remarks(file: &FileChange<'_>) -> bool {
    let is_remark = |text: &[u8]| match text.trim_ascii() {
        [] => true,
        [b'#', b'!', ..] => false,
        [b'#', ..] | [b'/', b'/', ..] => !file.rule_path.is("prose .cursorrules .windsurfrules .clinerules"),
        _ => false,
    };
    let is_all_remarks = |run, side: Side| side.of(run).all(|line| is_remark(file.line(side, line)));
    file.edits().all(|(_, run)| is_all_remarks(run, Side::Old) && is_all_remarks(run, Side::New))
}

fn in_sections(file: &FileChange<'_>, section: &Section, [old, new]: [&Value; 2], found: &mut Found) {
    let keys = |root, patterns: &List| Vec::from_iter(patterns.0.iter().flat_map(|it| keys_like(root, it)));
    let existing = if file.is_deleted { Vec::new() } else { keys(old, &section.existing_keys) };
    // The settings of a new file take no check away.
    let added = if file.is_added { Vec::new() } else { keys(new, &section.keys) };
    let all = BTreeSet::from_iter([keys(old, &section.keys), added, existing].concat());
    let lines = [Side::New, Side::Old].map(|side| ChangedLines::of(file, side));
    for keys in all {
        let [before, after] = [old, new].map(|root| keys.iter().fold(root, |value, key| &value[*key]));
        if before == after || before.as_str().zip(after.as_str()).is_some_and(only_gains_tests) {
            continue;
        }
        let (name, [was, now]) = (keys[keys.len() - 1], [before, after].map(document::leaves));
        let differing = now.iter().find(|it| !was.contains(it)).or(was.iter().find(|it| !now.contains(it)));
        let words = differing.into_iter().flat_map(|(keys, value)| [*keys.last().unwrap_or(&name), value]);
        let place = words.chain([name]).find_map(|word| lines.iter().find_map(|lines| lines.with(&[word])));
        let verb = if after.is_null() { "removes" } else { "changes" };
        let finding = Finding::of_file(Guardrail, format!("{verb} the setting {}", keys.join(".")));
        found.add(Finding { place, ..finding }.named([name]).with_content(after.to_string()));
        let [before, after] = [before, after].map(|value| serde_json::json!({name: value}));
        check_silenced::in_settings(file, &before, &after, found);
    }
}

/// A command that lists its test files now lists more of them, and is otherwise the same.
fn only_gains_tests((old, new): (&str, &str)) -> bool {
    let is_test = |word: &&str| {
        !word.starts_with(['-', '!']) && is_named_as_test(&(*word).into()) && word.contains('.')
    };
    let [(had, old_rest), (has, new_rest)] =
        [old, new].map(|command| command.split_whitespace().partition::<Vec<_>, _>(is_test));
    // To name a first file would leave all the others out.
    old_rest == new_rest && !had.is_empty() && had.iter().all(|test| has.contains(test))
}

/// The paths of keys in `root` that fit a pattern such as `scripts.test*`.
fn keys_like<'a>(root: &'a Value, pattern: &str) -> Vec<Vec<&'a str>> {
    let (first, rest) = pattern.split_once('.').map_or((pattern, None), |(first, rest)| (first, Some(rest)));
    let below = |(key, value): (&'a str, &'a Value)| {
        let tails = rest.map_or_else(|| vec![Vec::new()], |rest| keys_like(value, rest));
        tails.into_iter().map(move |tail| [vec![key], tail].concat())
    };
    entries(root).filter(|(key, _)| fits(first, key)).flat_map(below).collect()
}
