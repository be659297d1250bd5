//! Finds blocks that were removed in one place and added in another.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::quality::RandomState;

/// A block with fewer lines or letters than this would match by accident.
const FEWEST_LINES: usize = 3;
const FEWEST_LETTERS: usize = 20;

/// The removed lines, or the added lines, of one run of changes.
pub struct Block<'a> {
    pub file: usize,
    pub run: usize,
    pub first_line: usize,
    pub lines: Vec<&'a [u8]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: usize,
    pub lines: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub from: Place,
    pub to: Place,
    pub reindented: bool,
}

/// Each removed line is matched once at most, so a copy is not a move.
pub fn find<'a>(removed: &[Block<'a>], added: impl Iterator<Item = Block<'a>>) -> Vec<Move> {
    let hasher = RandomState::default();
    let fingerprint = |lines: &[&[u8]]| {
        lines.iter().fold(0u64, |sum, line| hasher.hash_one((sum, line.trim_ascii_start())))
    };
    let mut starts: HashMap<u64, Vec<(usize, usize)>> = HashMap::default();
    for (block, Block { lines, .. }) in removed.iter().enumerate().rev() {
        for (line, window) in lines.windows(FEWEST_LINES).enumerate().rev() {
            starts.entry(fingerprint(window)).or_default().push((block, line));
        }
    }
    let mut taken: Vec<Vec<bool>> = removed.iter().map(|block| vec![false; block.lines.len()]).collect();
    let mut moves = Vec::new();
    for target in added {
        let mut line = 0;
        while let Some(window) = target.lines.get(line..line + FEWEST_LINES) {
            let candidate = starts.get_mut(&fingerprint(window)).and_then(|candidates| {
                while candidates.pop_if(|&mut (block, start)| taken[block][start]).is_some() {}
                candidates.last().copied()
            });
            let elsewhere = |&(block, _): &(usize, usize)| {
                (removed[block].file, removed[block].run) != (target.file, target.run)
            };
            let Some((block, start)) = candidate.filter(elsewhere) else {
                line += 1;
                continue;
            };
            let source = &removed[block];
            let pairs = source.lines[start..].iter().zip(&target.lines[line..]).zip(&taken[block][start..]);
            let length = pairs
                .take_while(|&((old, new), &taken)| {
                    !taken && old.trim_ascii_start() == new.trim_ascii_start()
                })
                .count();
            let (old, new) = (&source.lines[start..start + length], &target.lines[line..line + length]);
            let letters =
                new.iter().copied().flatten().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
            if length >= FEWEST_LINES && letters.count() >= FEWEST_LETTERS {
                taken[block][start..start + length].fill(true);
                let place = |block: &Block<'_>, at: usize| Place {
                    file: block.file,
                    lines: block.first_line + at..block.first_line + at + length,
                };
                moves.push(Move {
                    from: place(source, start),
                    to: place(&target, line),
                    reindented: old != new,
                });
            }
            line += length.max(1);
        }
    }
    moves
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: &str = "fn total() {\n    price * quantity\n}\n";

    fn block(file: usize, first_line: usize, text: &str) -> Block<'_> {
        Block { file, run: 0, first_line, lines: text.split_inclusive('\n').map(str::as_bytes).collect() }
    }

    #[test]
    fn a_block_is_followed_to_another_file_once() {
        let with_more = format!("// new\n{}", BODY.replace("    ", "\t"));
        let moves = find(&[block(0, 10, BODY)], [block(1, 4, &with_more), block(2, 0, BODY)].into_iter());
        let (from, to) = (Place { file: 0, lines: 10..13 }, Place { file: 1, lines: 5..8 });
        assert_eq!(moves, [Move { from, to, reindented: true }]);
    }

    #[test]
    fn braces_and_a_change_in_place_are_not_moves() {
        assert_eq!(find(&[block(0, 0, "}\n}\n}\n")], [block(1, 0, "}\n}\n}\n")].into_iter()), []);
        assert_eq!(find(&[block(0, 0, BODY)], [block(0, 0, BODY)].into_iter()), []);
    }
}
