//! Gives each distinct line a number, so that libgit2 can diff a few bytes for each line.
//!
//! libgit2 takes the SHA-1 of all that it diffs, which costs more than the diff. Its hunks depend only on which lines are
//! equal, which are blank and how far each is indented, so the short text has the same ones.

use foldhash::{HashMap, HashMapExt};

use super::{Lines, Run};

pub(super) struct NumberedLines {
    /// For each side, the number of each line.
    numbers: [Vec<u32>; 2],
    /// For each side, a line for each line: its indentation, and its number unless it is blank.
    pub short_texts: [Vec<u8>; 2],
}

impl NumberedLines {
    pub fn new(sides: [&Lines<'_>; 2]) -> Self {
        let lengths = sides.map(Lines::len);
        let mut known: HashMap<&[u8], u32> = HashMap::with_capacity(lengths[0]);
        let mut numbers = lengths.map(Vec::with_capacity);
        let mut short_texts = lengths.map(|lines| Vec::with_capacity(lines * 8));
        for ((text, numbers), short) in sides.into_iter().zip(&mut numbers).zip(&mut short_texts) {
            for line in text.iter() {
                let next = known.len() as u32;
                let number = *known.entry(line).or_insert(next);
                numbers.push(number);
                write_short(short, line, number);
            }
        }
        Self { numbers, short_texts }
    }

    /// Whether all that lies outside the runs is the same on both sides.
    pub fn differ_only_in(&self, runs: &[Run]) -> bool {
        let [old, new] = &self.numbers;
        let starts = runs.iter().map(|run| (run.old.end, run.new.end));
        let ends = runs.iter().map(|run| (run.old.start, run.new.start)).chain([(old.len(), new.len())]);
        [(0, 0)]
            .into_iter()
            .chain(starts)
            .zip(ends)
            .all(|(from, to)| old.get(from.0..to.0) == new.get(from.1..to.1))
    }
}

fn write_short(short: &mut Vec<u8>, line: &[u8], mut number: u32) {
    let Some(indent) = line.iter().position(|byte| !matches!(byte, b' ' | b'\t'..=b'\r')) else {
        return short.extend_from_slice(line);
    };
    short.extend_from_slice(&line[..indent]);
    // Six bits a byte, from `0` to `o`, so that no digit is white space.
    loop {
        short.push(b'0' + (number & 63) as u8);
        number >>= 6;
        if number == 0 {
            return short.push(b'\n');
        }
    }
}
