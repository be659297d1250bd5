//! Rationales that explain nothing: placeholders, and one text over files that have nothing in common.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use super::file::{ReviewedFile, Side};
use super::finding::{Finding, Found};
use super::kind::FlagKind::Thin;
use crate::model::{Rationale, RecordedRationale, SameWords};

const FEWEST_FILES: usize = 5;

/// Without case, spaces or punctuation.
const PLACEHOLDERS: &str = "todo tbd fixme wip none nil null nothing same ditto asabove sameasabove seeabove seediff seecode \
    placeholder asdf foo bar baz test text string summary why what impact reason because misc stuff change changes \
    changed update updates updated fix fixes fixed edit edits done needed required various variouschanges minorchanges \
    codechanges updatedfile updatedcode asrequested";

/// Two edits have nothing in common by sharing these.
static COMMON_WORDS: LazyLock<HashSet<&[u8]>> = LazyLock::new(|| {
    let words = "and any are async await bool boolean break case catch char class const continue def default elif else end \
        enum err error export extends false False final for from func function impl import int interface let match \
        mut new nil None not null number package private pub public return self static str string String struct that \
        the this throw true True try type undefined use value var void while with";
    words.split_whitespace().map(str::as_bytes).collect()
});

/// Only the newest rationale of a line is judged, so that better words clear the flag.
pub fn find(files: &[ReviewedFile<'_>], rationales: &[RecordedRationale], found: &mut [Found]) {
    let (mut judged, mut by_words) = (HashMap::new(), BTreeMap::<SameWords, Vec<_>>::new());
    for (index, file) in files.iter().enumerate() {
        let newest = file.spans.iter().filter_map(|(lines, said)| {
            let side = if lines.new.is_empty() { Side::Old } else { Side::New };
            Some((*said.first()?, Some((side, side.of(lines).start))))
        });
        let of_lineless = file.rationales.last().filter(|_| file.spans.is_empty()).map(|&it| (it, None));
        let mut seen = HashSet::new();
        for (rationale, place) in newest.chain(of_lineless).filter(|(rationale, _)| seen.insert(*rationale)) {
            let said = &rationales[rationale].rationale;
            let words: &Option<SameWords> = judged.entry(rationale).or_insert_with(|| {
                (!is_placeholder(said)).then(|| SameWords::of(&said.texts()[1..].concat()))
            });
            match words {
                Some(words) => by_words.entry(words.clone()).or_default().push((index, said, place)),
                None => found[index].add(finding(said, place, "its rationale's words are placeholders")),
            }
        }
    }
    for mut group in by_words.into_values() {
        group.dedup_by_key(|(index, ..)| *index);
        let members = Vec::from_iter(group.iter().map(|(index, ..)| &files[*index]));
        let is_mostly_related =
            |related: &[bool]| related.iter().filter(|it| **it).count() * 2 >= related.len();
        if members.len() < FEWEST_FILES || is_mostly_related(&related(&members, Search::Quick)) {
            continue;
        }
        let related = related(&members, Search::Whole);
        if !is_mostly_related(&related) {
            let detail =
                format!("the same words cover {} files whose edits have nothing in common", group.len());
            for ((index, said, place), _) in
                group.into_iter().zip(related).filter(|(_, is_related)| !is_related)
            {
                found[index].add(finding(said, place, &detail));
            }
        }
    }
}

fn finding(said: &Rationale, place: Option<(Side, usize)>, detail: &str) -> Finding {
    Finding { place, ..Finding::of_file(Thin, detail) }.with_content(said.texts().concat())
}

/// "None" is a fair impact, so that is not judged. A source may have no `why` at all.
fn is_placeholder(said: &Rationale) -> bool {
    let is_empty_talk = |text: &str| {
        let words = SameWords::of(text);
        let mut letters = words.as_str().chars();
        let first = letters.next();
        words.as_str().len() <= 2
            || letters.all(|letter| Some(letter) == first)
            || words.as_str().starts_with("loremipsum")
            || PLACEHOLDERS.split_whitespace().any(|it| it == words.as_str())
    };
    let [summary, why, impact] = [&said.summary, &said.why, &said.impact].map(|text| SameWords::of(text));
    is_empty_talk(&said.summary)
        || !said.why.is_empty() && is_empty_talk(&said.why)
        || summary == why && why == impact
}

#[derive(Clone, Copy, PartialEq)]
enum Search {
    /// Leaves a file at its first shared word. It may miss some, and is enough for most groups.
    Quick,
    Whole,
}

/// For each file, whether its edit shares a word with that of another.
fn related(files: &[&ReviewedFile<'_>], search: Search) -> Vec<bool> {
    let (mut related, mut first_with) = (vec![false; files.len()], HashMap::new());
    for (index, file) in files.iter().enumerate() {
        for word in words_of(file) {
            let first = *first_with.entry(word).or_insert(index);
            if first != index {
                (related[first], related[index]) = (true, true);
                if search == Search::Quick {
                    break;
                }
            }
        }
    }
    related
}

/// The names and versions in a file's edit, each run's whole text, its own name, and what was done to it as a whole.
fn words_of<'a>(file: &'a ReviewedFile<'_>) -> impl Iterator<Item = &'a [u8]> {
    let text = || file.changed_text(Side::New).chain(file.changed_text(Side::Old));
    let names = text()
        .flat_map(|it| it.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_'));
    let versions = text().flat_map(|it| it.split(|byte| !byte.is_ascii_digit() && *byte != b'.'));
    let stem = file.path.base_name().split(|&byte| byte == b'.').next();
    let deeds = [
        (file.is_deleted, "<deleted>"),
        (file.old_path.is_some(), "<renamed>"),
        (file.runs.is_empty(), "<no lines>"),
    ];
    let deeds = deeds.into_iter().filter(|(is_so, _)| *is_so).map(|(_, deed)| deed.as_bytes());
    deeds
        .chain(names)
        .chain(text())
        .chain(versions)
        .chain(stem)
        .filter(|word| word.len() >= 3 && !COMMON_WORDS.contains(word))
}
