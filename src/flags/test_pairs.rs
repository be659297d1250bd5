//! Finds each old test of a file again on the new side, under its own name or another.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::file::{FileChange, Side};
use super::source::Source;
use crate::diff::CONTEXT;
use crate::symbols::{self, Definition, Kind, Language, pattern};

/// Each removed test is compared with each added one, up to this many comparisons.
const MOST_COMPARISONS: usize = 40_000;
/// How much of its body a renamed test keeps, at least. Half as much will do if it keeps its place or title.
const ALIKE: f32 = 0.7;

/// Rust keeps tests beside the code. A change to one has such a word nearby, or opens a comment.
static NEAR_RUST_TEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"test|assert|/\*|return"));
static RUST_TEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"#\[.*test"));

#[derive(Default)]
pub struct TestPairs<'a> {
    /// The old and the new form of each test that remains.
    pub kept: Vec<(&'a Definition, &'a Definition)>,
    pub gone: Vec<&'a Definition>,
    pub added: Vec<&'a Definition>,
}

/// Whether the change may touch a test. This parses nothing.
pub fn may_touch_tests(file: &FileChange<'_>) -> bool {
    [Side::Old, Side::New].into_iter().any(|side| match Language::of(file.path_on(side)) {
        None => false,
        Some(_) if symbols::is_test_path(file.path_on(side)) => true,
        Some(Language::Rust) => {
            file.runs.iter().map(|run| side.of(run)).any(|lines| {
                let near = lines.start.saturating_sub(CONTEXT)..lines.end + CONTEXT;
                NEAR_RUST_TEST.is_match(file.excerpts[side as usize].slice(near))
            }) && RUST_TEST.is_match(file.text(side))
        }
        Some(_) => false,
    })
}

impl<'a> TestPairs<'a> {
    pub fn of(file: &'a FileChange<'_>) -> Self {
        if !may_touch_tests(file) {
            return Self::default();
        }
        let mut pairs =
            Self { kept: Vec::new(), gone: tests(file, Side::Old), added: tests(file, Side::New) };
        if file
            .old_path
            .is_some_and(|old| symbols::is_named_as_test(old) && !symbols::is_named_as_test(file.path))
            && Language::of(file.path) != Some(Language::Rust)
        {
            pairs.added.clear();
        }
        let body =
            |side, test: &Definition| words(&file.source(side).uncommented(test.body.clone())).concat();
        pairs.pair_by(|side, test| [test.qualified.as_bytes(), &body(side, test)].concat());
        pairs.pair_by(|_, test| test.qualified.clone().into_bytes());
        pairs.pair_by(|_, test| test.name.clone().into_bytes());
        pairs.pair_by(body);
        pairs.pair_alike(file);
        pairs
    }

    fn pair_by(&mut self, key: impl Fn(Side, &Definition) -> Vec<u8>) {
        let mut waiting: HashMap<Vec<u8>, Vec<usize>> = HashMap::new();
        for (index, test) in self.added.iter().enumerate().rev() {
            waiting.entry(key(Side::New, test)).or_default().push(index);
        }
        let gone = self.gone.iter().enumerate();
        let found =
            gone.filter_map(|(index, test)| Some((index, waiting.get_mut(&key(Side::Old, test))?.pop()?)));
        self.keep(found.collect());
    }

    /// Pairs the tests that were both renamed and edited, the most alike first.
    fn pair_alike(&mut self, file: &FileChange<'_>) {
        if !(1..=MOST_COMPARISONS).contains(&(self.gone.len() * self.added.len())) {
            return;
        }
        let traits = |side, tests: &[&Definition]| {
            Vec::from_iter(tests.iter().map(|test| Traits::of(file.source(side), test)))
        };
        let (old, new) = (traits(Side::Old, &self.gone), traits(Side::New, &self.added));
        let mut candidates = Vec::new();
        for (before, old) in old.iter().enumerate() {
            let run = file.runs.iter().find(|run| run.old.contains(&self.gone[before].line));
            for (after, new) in new.iter().enumerate() {
                let (body, title) = (share(&old.body, &new.body), share(&old.title, &new.title));
                let in_place = run.is_some_and(|run| run.new.contains(&self.added[after].line));
                if body >= ALIKE
                    || body >= ALIKE / 2.0 && (in_place || title >= ALIKE)
                    || in_place && title >= ALIKE
                {
                    candidates.push((body + title, before, after));
                }
            }
        }
        candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
        self.keep(candidates.into_iter().map(|(_, before, after)| (before, after)).collect());
    }

    /// Moves these indexes of `gone` and `added` to `kept`. A test is paired only once.
    fn keep(&mut self, pairs: Vec<(usize, usize)>) {
        let [mut gone, mut added] =
            [&self.gone, &self.added].map(|all| Vec::from_iter(all.iter().copied().map(Some)));
        for (before, after) in pairs {
            if let Some(pair) = gone[before].zip(added[after]) {
                self.kept.push(pair);
                (gone[before], added[after]) = (None, None);
            }
        }
        [self.gone, self.added] = [gone, added].map(|left| left.into_iter().flatten().collect());
    }
}

/// A side's tests. One of C runs only while a runner names it, where the file has that runner.
fn tests<'a>(file: &'a FileChange<'_>, side: Side) -> Vec<&'a Definition> {
    let uses = |side, test: &Definition| {
        words(&file.source(side).code).iter().filter(|word| **word == test.name.as_bytes()).count()
    };
    let is_c = side == Side::New && Language::of(file.path) == Some(Language::C);
    let is_dropped = |test: &Definition| is_c && uses(Side::New, test) == 1 && uses(Side::Old, test) > 1;
    file.definitions(side).iter().filter(|each| each.kind == Kind::Test && !is_dropped(each)).collect()
}

pub fn words(text: &[u8]) -> Vec<&[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    text.split(|byte| !is_word(byte)).filter(|word| !word.is_empty()).collect()
}

/// What two tests are compared by.
struct Traits {
    /// Each two words in a row. Single words would not do: the tests of a file share most of theirs.
    body: HashSet<Vec<u8>>,
    title: HashSet<Vec<u8>>,
}

impl Traits {
    fn of(source: &Source, test: &Definition) -> Self {
        let body = source.uncommented(test.body.clone());
        let title = test.name.to_lowercase().replace('_', " ");
        Self {
            body: words(&body).windows(2).map(|two| two.join(&b' ')).collect(),
            title: words(title.as_bytes())
                .into_iter()
                .filter(|word| word != b"test")
                .map(Vec::from)
                .collect(),
        }
    }
}

/// How much two sets have in common, from 0 to 1.
fn share(one: &HashSet<Vec<u8>>, other: &HashSet<Vec<u8>>) -> f32 {
    2.0 * one.intersection(other).count() as f32 / (one.len() + other.len()).max(1) as f32
}

/// A test's name for a finding's detail.
pub fn quoted(test: &Definition) -> String {
    format!("`{}`", crate::text::cut(&test.name, 60))
}
