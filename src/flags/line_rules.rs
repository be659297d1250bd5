//! Runs the rules of `rules/lines.toml`. One search for all their words comes first, so most lines meet no pattern.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::{Captures, Regex};
use serde::Deserialize;

use super::file::{FileChange, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind;
use super::rules::{self, List};
use super::{secret, sensitive};
use crate::formatting::Part;

/// A name longer than this is no name, and stays out of a detail.
const LONGEST_NAME: usize = 120;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    kind: FlagKind,
    /// Without it, every file.
    files: Option<List>,
    #[serde(default)]
    except: List,
    #[serde(default)]
    not_in_tests: bool,
    /// It is about a line that goes, and not one that comes.
    #[serde(default)]
    when_removed: bool,
    /// A line that matches has one of these, in any case.
    words: List,
    pattern: String,
    #[serde(default)]
    within: Within,
    check: Option<Check>,
    detail: String,
    /// More words that mention it.
    #[serde(default)]
    names: Vec<String>,
    /// The group `tool` is too common a word to mention it, where there is a `name`.
    #[serde(default)]
    needs_name: bool,
    #[serde(skip)]
    regex: OnceLock<Regex>,
}

/// Where a match counts.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Within {
    Code,
    Comment,
    #[default]
    CodeOrString,
    Anything,
}

/// What a pattern alone cannot tell.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Check {
    Token,
    PrivateKey,
    Password,
    Assignment,
    NotQuoted,
    Destroys,
    HidesText,
}

struct Rules {
    all: Vec<Rule>,
    words: AhoCorasick,
    rule_of_word: Vec<usize>,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        rule: Vec<Rule>,
    }
    let all = rules::line_rules::<File>().rule;
    let words =
        all.iter().enumerate().flat_map(|(index, rule)| rule.words.0.iter().map(move |it| (index, it)));
    let (rule_of_word, words): (Vec<usize>, Vec<&String>) = words.unzip();
    let words = AhoCorasick::builder().ascii_case_insensitive(true).build(words).expect("the words are few");
    Rules { all, words, rule_of_word }
});

pub fn find(file: &FileChange<'_>, found: &mut Found) {
    let mut applies = vec![None; RULES.all.len()];
    for (side, number, run) in file.edits().flat_map(|(at, run)| [(Side::Old, at, run), (Side::New, at, run)])
    {
        for line in side.of(run) {
            let words = RULES.words.find_overlapping_iter(file.line(side, line));
            let rules = words.map(|word| RULES.rule_of_word[word.pattern()]);
            let mut rules = Vec::from_iter(
                rules.filter(|&rule| *applies[rule].get_or_insert_with(|| RULES.all[rule].applies_to(file))),
            );
            rules.sort_unstable();
            rules.dedup();
            let mut has_secret = false;
            let rules = rules.into_iter().map(|rule| &RULES.all[rule]);
            for (rule, finding) in
                rules.flat_map(|rule| std::iter::repeat(rule).zip(rule.findings(file, side, line)))
            {
                // Several rules may know the same secret.
                if finding.kind == FlagKind::Secret && std::mem::replace(&mut has_secret, true) {
                    continue;
                }
                let fingerprints = fingerprints(file, &finding, (side, line), number);
                if (side == Side::Old) != rule.when_removed {
                    found.add_counterpart(finding.kind, fingerprints);
                } else if !file.is_deleted {
                    found.add(finding.unless_moved(fingerprints));
                }
            }
        }
    }
}

/// A finding is not new if its line moved, or if the line that it replaces had it too.
fn fingerprints(
    file: &FileChange<'_>,
    finding: &Finding,
    (side, line): (Side, usize),
    run: usize,
) -> [u64; 2] {
    let text = file.line(side, line);
    // A comment or an attribute on a line of its own is about the next line, and moves with it.
    let stands_alone = matches!(text.trim_ascii_start(), [b'/' | b'#' | b'@' | b'{' | b'-', ..]);
    let next = if stands_alone && !text.starts_with(b"#![") { file.line(side, line + 1) } else { &[] };
    let in_place = format!("{} {run} {}", file.shown_path, finding.detail);
    [
        Finding::fingerprint(&finding.detail, &[text, next].concat()),
        Finding::fingerprint(&in_place, &finding.content),
    ]
}

impl Rule {
    fn applies_to(&self, file: &FileChange<'_>) -> bool {
        self.files.as_ref().is_none_or(|files| file.rule_path.is_among(files))
            && !file.rule_path.is_among(&self.except)
            && !(self.not_in_tests && file.is_test)
            && file.settings.is_on(self.kind)
    }

    fn findings(&self, file: &FileChange<'_>, side: Side, line: usize) -> Vec<Finding> {
        let regex = self.regex.get_or_init(|| rules::regex(&self.pattern));
        let matches = regex.captures_iter(file.line(side, line).trim_ascii_end());
        let counting =
            matches.filter(|it| self.passes(file, side, line, it) && self.is_placed(file, side, line, it));
        counting.map(|groups| self.finding(side, line, &groups)).collect()
    }

    fn is_placed(&self, file: &FileChange<'_>, side: Side, line: usize, groups: &Captures<'_>) -> bool {
        let (whole, part) = (groups.get_match(), |column| file.part_at(side, line, column));
        let before = &file.line(side, line)[..whole.start()];
        match self.within {
            // One end is enough, since a key or a value may be in quotes.
            Within::Code => part(whole.start()) == Part::Code || part(whole.end() - 1) == Part::Code,
            // A comment may quote a directive. Pages and components have no lexer to tell where one starts.
            Within::Comment => {
                !matches!(before, [.., b'`' | b'"' | b'\''])
                    && (part(whole.start()) == Part::Comment
                        || part(whole.start()) == Part::Code
                            && file.rule_path.is("*.vue *.svelte *.astro *.html"))
            }
            Within::CodeOrString => part(whole.start()) != Part::Comment,
            Within::Anything => true,
        }
    }

    fn passes(&self, file: &FileChange<'_>, side: Side, line: usize, groups: &Captures<'_>) -> bool {
        let [name, value, host] = ["name", "value", "host"].map(|it| group(groups, it));
        let is_code = |column| file.part_at(side, line, column) != Part::String;
        let has_code = || groups.get_match().range().any(is_code);
        match self.check {
            None => true,
            Some(Check::Token) => secret::is_token(&value),
            Some(Check::PrivateKey) => secret::has_key_body(file, side, line),
            Some(Check::Password) => secret::is_password(file, &name, &value, &host),
            Some(Check::Assignment) => secret::is_password(file, &name, &value, &host) && has_code(),
            Some(Check::NotQuoted) => file.rule_path.is("package.json") || has_code(),
            Some(Check::Destroys) => sensitive::destroys_data(file, side, line, &name),
            Some(Check::HidesText) => !rules::RulePath::of(&name.as_str().into()).is("output"),
        }
    }

    fn finding(&self, side: Side, line: usize, groups: &Captures<'_>) -> Finding {
        let shown = |it| Some(group(groups, it)).filter(|it| it.len() <= LONGEST_NAME).unwrap_or_default();
        let [tool, name] = ["tool", "name"].map(shown);
        let name = name.trim_end_matches(['/', ' ']);
        let detail = self.detail.replace("$tool", &tool).replace("$name", name);
        let detail = Vec::from_iter(detail.split_whitespace()).join(" ");
        // Of `clippy::unwrap_used` or `react/no-danger`, the last part is enough.
        let names = name.split(',').filter_map(|it| it.rsplit([':', '/']).next());
        let tool = Some(tool.as_str()).filter(|_| !self.needs_name || name.is_empty());
        Finding::at(self.kind, side, line, detail)
            .named(names.chain(tool))
            .named(&self.names)
            .with_content(group(groups, "value"))
    }
}

fn group(groups: &Captures<'_>, name: &str) -> String {
    groups.name(name).map(|it| String::from_utf8_lossy(it.as_bytes()).into_owned()).unwrap_or_default()
}
