//! Keeps a message short when it lists files or faults, however many there are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

const LONGEST_LINE: usize = 1_000;
const MOST_FOLDERS: usize = 20;

/// The first lines that fit in about `bytes`, and then how many more there are.
pub fn first_lines(lines: impl IntoIterator<Item = String>, bytes: usize) -> Vec<String> {
    let (mut lines, mut kept, mut used) = (lines.into_iter(), Vec::new(), 0);
    for mut line in lines.by_ref() {
        if line.len() > LONGEST_LINE {
            line.replace_range(line.floor_char_boundary(LONGEST_LINE).., "…");
        }
        used += line.len();
        kept.push(line);
        if used >= bytes {
            break;
        }
    }
    if let more @ 1.. = lines.count() {
        kept.push(format!("and {more} more"));
    }
    kept
}

/// Counts paths by folder, as deep as a short list allows, the fullest first. A folder's name ends in `/`.
pub fn count_by_folder<'a>(paths: &[&'a str]) -> Vec<(&'a str, usize)> {
    let at_depth = |depth: usize| {
        let mut counts = BTreeMap::new();
        for path in paths {
            let folder = path.match_indices('/').nth(depth).map_or(*path, |(slash, _)| &path[..=slash]);
            *counts.entry(folder).or_default() += 1;
        }
        Vec::from_iter(counts)
    };
    let mut counts = at_depth(0);
    for deeper in (1..).map(at_depth) {
        if deeper.len() > MOST_FOLDERS || deeper == counts {
            break;
        }
        counts = deeper;
    }
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_are_as_deep_as_a_short_list_allows() {
        let generated = Vec::from_iter((0..100).map(|number| format!("src/generated/{number}/mod.rs")));
        let paths = Vec::from_iter(generated.iter().map(String::as_str).chain(["README", "src/main.rs"]));
        assert_eq!(count_by_folder(&paths), [("src/generated/", 100), ("README", 1), ("src/main.rs", 1)]);
    }

    #[test]
    fn what_is_left_out_is_counted() {
        let lines = ["a".into(), "é".repeat(900), "b".into(), "c".into()];
        assert_eq!(first_lines(lines, 100), ["a", &("é".repeat(500) + "…"), "and 2 more"]);
    }
}
