//! What a file is for, by its name. It orders and folds files, and never changes their coverage.

use std::sync::LazyLock;

use super::generated::{has_generated_name, is_lock_file};
use crate::model::{RepoPath, words};

words!(
    /// From what most needs a reviewer to what least does.
    FileCategory, "category" { Source = "source", Test = "test", Docs = "docs", Generated = "generated" }
);

const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "e2e", "testdata", "fixtures"];
const DOC_ENDINGS: &[&str] = &[".md", ".mdx", ".rst", ".adoc"];
const BINARY_ENDINGS: &str = "7z a avif bin bmp bz2 class db dll dylib eot exe gif gz icns ico jar jpeg jpg mov mp3 mp4 \
    o ogg otf pdf png pyc so sqlite tar tgz ttf wasm wav webm webp woff woff2 xz zip zst";

/// Enough to list a file last. Only its content says whether it is binary.
pub(super) fn has_binary_name(path: &RepoPath) -> bool {
    let ending = path.as_path().extension().unwrap_or_default();
    static KNOWN: LazyLock<Vec<&str>> = LazyLock::new(|| BINARY_ENDINGS.split_whitespace().collect());
    KNOWN.iter().any(|known| ending.eq_ignore_ascii_case(known))
}

impl FileCategory {
    /// By its name alone, which is enough to order a file but not to fold it.
    pub fn of(path: &RepoPath) -> Self {
        if is_lock_file(path) || has_generated_name(path) { Self::Generated } else { Self::of_written(path) }
    }

    /// Of a file that is not taken to be generated.
    pub(super) fn of_written(path: &RepoPath) -> Self {
        let path = String::from_utf8_lossy(path.as_bytes()).to_lowercase();
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let within = |folders: &[&str]| folder.split('/').any(|part| folders.contains(&part));
        let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let holds = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if within(TEST_FOLDERS)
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
