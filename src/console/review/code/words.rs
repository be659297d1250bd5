//! Which words differ between a removed line and the added line that resembles it.

use std::ops::Range;

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::long_line::changed_bytes;

/// Longer lines are generated, and not worth the time of a frame.
const LONGEST_LINE: usize = 1000;
/// How many added lines are tried as a removed line's partner.
const LOOKAHEAD: usize = 24;
/// The share of two lines' text that must be common for emphasis to help rather than distract.
const SIMILAR: f32 = 0.5;

/// For each line of a run.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Emphasis {
    pub old: Vec<Marks>,
    pub new: Vec<Marks>,
}

/// The emphasised parts of one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub bytes: Vec<Range<usize>>,
    /// Tabs and spaces took each other's place and nothing else changed, so the two lines may look alike.
    pub swapped_blanks: bool,
}

/// Pairs each removed line, in order, with the most similar added line nearby.
pub fn emphasis(old: &[&[u8]], new: &[&[u8]]) -> Emphasis {
    let mut found =
        Emphasis { old: vec![Marks::default(); old.len()], new: vec![Marks::default(); new.len()] };
    // Lines too long for words are marked from their first difference to their last, if most of them stays.
    for (index, (old, new)) in
        old.iter().zip(new).enumerate().filter(|(_, (old, _))| old.len() > LONGEST_LINE)
    {
        let changed = [changed_bytes(old, new), changed_bytes(new, old)];
        if changed[0].len() * 2 < old.len() {
            [found.old[index].bytes, found.new[index].bytes] = changed.map(|bytes| Vec::from([bytes]));
        }
    }
    let (old, new): (Vec<_>, Vec<_>) =
        (old.iter().map(Words::of).collect(), new.iter().map(Words::of).collect());
    let mut next = 0;
    for (index, removed) in old.iter().enumerate() {
        let mut best: Option<(usize, f32)> = None;
        for (partner, added) in new.iter().enumerate().skip(next).take(LOOKAHEAD) {
            let likeness = removed.likeness(added);
            let better_for_next = old.get(index + 1).is_some_and(|later| later.likeness(added) > likeness);
            if likeness >= SIMILAR && !better_for_next && best.is_none_or(|(_, most)| likeness > most) {
                best = Some((partner, likeness));
            }
        }
        if let Some((partner, _)) = best {
            (found.old[index], found.new[partner]) = removed.differences(&new[partner]);
            next = partner + 1;
        }
    }
    found
}

struct Words<'a> {
    in_order: Vec<&'a [u8]>,
    /// Without the spaces.
    sorted: Vec<&'a [u8]>,
}

impl<'a> Words<'a> {
    fn of(line: &&'a [u8]) -> Self {
        let line = if line.len() > LONGEST_LINE { &[] } else { *line };
        let mut in_order = Vec::new();
        let (mut start, mut in_word) = (0, false);
        for (at, _, c) in line.char_indices() {
            let wordy = c.is_alphanumeric() || c == '_';
            if at > 0 && !(wordy && in_word) {
                in_order.push(&line[start..at]);
                start = at;
            }
            in_word = wordy;
        }
        in_order.push(&line[start..]);
        let mut sorted: Vec<&[u8]> =
            in_order.iter().copied().filter(|word| !word.trim_ascii().is_empty()).collect();
        sorted.sort_unstable();
        Self { in_order, sorted }
    }

    fn likeness(&self, other: &Self) -> f32 {
        let mut theirs = other.sorted.iter().peekable();
        let mut common = 0;
        for word in &self.sorted {
            while theirs.next_if(|their| *their < word).is_some() {}
            common += theirs.next_if_eq(&word).map_or(0, |word| word.len());
        }
        let total: usize = self.sorted.iter().chain(&other.sorted).map(|word| word.len()).sum();
        (2 * common) as f32 / total.max(1) as f32
    }

    fn non_blank(&self) -> impl Iterator<Item = &[u8]> {
        self.in_order.iter().copied().filter(|word| !word.trim_ascii().is_empty())
    }

    fn has_tab_in(&self, marks: &[Range<usize>]) -> bool {
        let line = self.in_order.concat();
        marks.iter().any(|bytes| line[bytes.clone()].contains(&b'\t'))
    }

    fn differences(&self, other: &Self) -> (Marks, Marks) {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for operation in capture_diff_slices(Algorithm::Myers, &self.in_order, &other.in_order) {
            let (tag, removed, added) = operation.as_tag_tuple();
            if tag != DiffTag::Equal {
                self.mark(removed, &mut old);
                other.mark(added, &mut new);
            }
        }
        let swapped_blanks = !old.is_empty()
            && !new.is_empty()
            && self.non_blank().eq(other.non_blank())
            && (self.has_tab_in(&old) || other.has_tab_in(&new));
        (Marks { bytes: old, swapped_blanks }, Marks { bytes: new, swapped_blanks })
    }

    /// Joins marks that are one character apart, since a marked phrase is easier to read than marked words.
    fn mark(&self, words: Range<usize>, marks: &mut Vec<Range<usize>>) {
        let offset = |count: usize| self.in_order.iter().take(count).map(|word| word.len()).sum::<usize>();
        let bytes = offset(words.start)..offset(words.end);
        match marks.last_mut() {
            _ if bytes.is_empty() => {}
            Some(last) if last.end + 1 >= bytes.start => last.end = bytes.end,
            _ => marks.push(bytes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(old: &[&str], new: &[&str]) -> Vec<String> {
        let found = emphasis(
            &old.iter().map(|line| line.as_bytes()).collect::<Vec<_>>(),
            &new.iter().map(|line| line.as_bytes()).collect::<Vec<_>>(),
        );
        let lines = old.iter().zip(found.old).chain(new.iter().zip(found.new));
        lines
            .map(|(line, marks)| {
                marks.bytes.into_iter().map(|mark| &line[mark]).collect::<Vec<_>>().join("|")
            })
            .collect()
    }

    #[test]
    fn only_the_changed_words_of_a_similar_pair_stand_out() {
        assert_eq!(
            marked(&["let limit = fetch(3);"], &["// Ask twice.", "let limit = fetch(30, café);"]),
            ["3", "", "30, café"]
        );
    }

    #[test]
    fn unlike_lines_have_no_emphasis() {
        assert_eq!(marked(&["return total;"], &["log.warn(message);"]), ["", ""]);
    }

    #[test]
    fn a_line_end_and_an_indent_count_as_words() {
        assert_eq!(marked(&["go()"], &["  go()\r"]), ["", "  |\r"]);
    }

    #[test]
    fn a_removed_line_does_not_take_its_neighbours_partner() {
        assert_eq!(marked(&["set(width, 1);", "set(height, 1);"], &["set(height, 2);"]), ["", "1", "2"]);
    }
}
