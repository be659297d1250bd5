//! What a file is for, by its name. It orders and folds files, and never changes their coverage.

use crate::model::{RepoPath, words};

words!(
    /// From what most needs a reviewer to what least does.
    FileCategory, "category" { Source = "source", Test = "test", Docs = "docs", Generated = "generated" }
);

const GENERATED_NAMES: &[&str] = &[
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "go.sum",
    "packages.lock.json",
    "package.resolved",
];
const GENERATED_ENDINGS: &[&str] = &[
    ".lock",
    ".lockb",
    ".lockfile",
    ".min.js",
    ".min.css",
    ".js.map",
    ".css.map",
    ".pb.go",
    "_pb2.py",
    ".g.dart",
];
const GENERATED_FOLDERS: &[&str] = &["generated", "__generated__", "node_modules", "vendor", "dist"];
const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "e2e", "testdata", "fixtures"];
const DOC_ENDINGS: &[&str] = &[".md", ".mdx", ".rst", ".adoc"];

impl FileCategory {
    pub fn of(path: &RepoPath) -> Self {
        let path = String::from_utf8_lossy(path.as_bytes()).to_lowercase();
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let within = |folders: &[&str]| folder.split('/').any(|part| folders.contains(&part));
        let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let holds = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if GENERATED_NAMES.contains(&name)
            || ends(GENERATED_ENDINGS)
            || within(GENERATED_FOLDERS)
            || holds(&[".generated."])
        {
            Self::Generated
        } else if within(TEST_FOLDERS)
            || name.starts_with("test_")
            || holds(&["_test.", ".test.", ".spec.", "_spec."])
        {
            Self::Test
        } else if within(&["doc", "docs"])
            || ends(DOC_ENDINGS)
            || ["readme", "license", "changelog"].contains(&name)
        {
            Self::Docs
        } else {
            Self::Source
        }
    }

    /// Whether the first lines carry one of the usual marks of a code generator.
    pub(super) fn says_generated(text: &[u8]) -> bool {
        let head = &text[..text.len().min(200)];
        let has = |mark: &str| memchr::memmem::find(head, mark.as_bytes()).is_some();
        has(concat!("@", "generated")) || has("Code generated") && has("DO NOT EDIT")
    }
}

#[cfg(test)]
mod tests {
    use super::FileCategory::{self, Docs, Generated, Source, Test};

    #[test]
    fn names_tell_categories() {
        let categories =
            ["src/contest.rs", "src/a.test.ts", "tests/x/a.rs", "docs/a.txt", "README.md", "web/Cargo.lock"]
                .map(|path| FileCategory::of(&path.into()));
        assert_eq!(categories, [Source, Test, Test, Docs, Docs, Generated]);
    }
}
