//! Which language a path is in.

use crate::model::RepoPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    Go,
    JavaScript,
    TypeScript,
    Tsx,
    Java,
    C,
    /// It has no grammar here, like `Other`.
    Ruby,
    /// Another programming language whose blocks have braces, such as Kotlin or C++.
    Other,
}

impl Language {
    /// `None` for prose, data and settings.
    pub fn of(path: &RepoPath) -> Option<Self> {
        let name = path.base_name();
        Some(match &name[memchr::memrchr(b'.', name)? + 1..] {
            b"rs" => Self::Rust,
            b"py" | b"pyi" => Self::Python,
            b"go" => Self::Go,
            b"js" | b"jsx" | b"mjs" | b"cjs" => Self::JavaScript,
            b"ts" | b"mts" | b"cts" => Self::TypeScript,
            b"tsx" => Self::Tsx,
            b"java" => Self::Java,
            b"c" | b"h" => Self::C,
            b"rb" | b"rake" => Self::Ruby,
            b"cc" | b"cpp" | b"cxx" | b"hpp" | b"cs" | b"kt" | b"kts" | b"swift" | b"scala" | b"php"
            | b"dart" | b"groovy" => Self::Other,
            _ => return None,
        })
    }

    /// JavaScript or TypeScript.
    pub fn is_script(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Tsx)
    }

    /// Whether its tests are usually blocks with a title, such as `it("adds", …)`.
    pub fn has_titled_tests(self) -> bool {
        self.is_script() || self == Self::Ruby
    }
}
