//! `.overlordignore`: like `.gitignore`, but with no character classes, and `!` works inside a folder.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::model::RepoPath;

#[derive(Debug, Default)]
pub struct IgnoreRules(Vec<Gitignore>);

impl IgnoreRules {
    pub const FILE: &str = ".overlordignore";

    pub fn parse(text: &str) -> Self {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        // One matcher a line, since git would let a nearer rule beat a later one.
        let rules = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).filter_map(|line| {
            let literal = ['[', ']', '{', '}']
                .iter()
                .fold(line.to_owned(), |line, mark| line.replace(*mark, &format!("\\{mark}")));
            GitignoreBuilder::new(".").add_line(None, &literal).ok()?.build().ok()
        });
        Self(rules.collect())
    }

    pub fn hides(&self, path: &RepoPath) -> bool {
        // A change to the rules themselves is always shown.
        if path.as_bytes() == Self::FILE.as_bytes() || path.as_path().has_root() {
            return false;
        }
        let mut matches =
            self.0.iter().rev().map(|rule| rule.matched_path_or_any_parents(path.as_path(), false));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_rule_that_matches_wins() {
        let rules =
            "\u{feff}*.gen\r\n# note\nout/\n!out/keep\n!late/a\nlate\n/top\n[id].ts\n{a,b}\nx/**/y\n.o*";
        let rules = IgnoreRules::parse(rules);
        for path in ["a/b.gen", "out/a", "a/out/b", "late/a", "top", "app/[id].ts", "{a,b}", "x/y", "x/1/2/y"]
        {
            assert!(rules.hides(&path.into()), "{path}");
        }
        for path in ["a.gent", "out", "out/keep", "a/top", "i.ts", "a", "# note", ".overlordignore"] {
            assert!(!rules.hides(&path.into()), "{path}");
        }
    }

    #[test]
    fn no_bytes_hide_the_rules_themselves() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..300 {
            let bytes: Vec<u8> = (0..10).map(|_| *random.choice(b"*?![]{}\\/\n.a\xff ").unwrap()).collect();
            let rules = IgnoreRules::parse(&String::from_utf8_lossy(&bytes));
            rules.hides(&bytes[..].into());
            assert!(!rules.hides(&IgnoreRules::FILE.into()));
        }
    }
}
