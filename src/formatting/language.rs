//! The table of languages.

/// Selects the rules that are written as code, since they do not fit in the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    C,
    CSharp,
    Css,
    Dart,
    Go,
    Java,
    JavaScript,
    Json,
    Kotlin,
    Php,
    Python,
    Ruby,
    Rust,
    Shell,
    Sql,
    Swift,
    Toml,
}

#[derive(PartialEq)]
pub struct Language {
    pub family: Family,
    pub extensions: &'static str,
    /// Whole file names, and the interpreters that a `#!` line may name.
    pub names: &'static str,
    pub line_comments: &'static [&'static str],
    pub block_comments: bool,
    pub comments_nest: bool,
    /// Longest first.
    pub quotes: &'static [Quote],
    /// Part of a word, besides letters, digits and `_`.
    pub word_bytes: &'static [u8],
    /// Two characters that make one operator, besides the common ones.
    pub pairs: &'static str,
    /// Words after which an operand starts.
    pub keywords: &'static str,
    /// The closing brackets before which a comma may be optional.
    pub optional_commas: &'static [u8],
    /// A CRLF in a string is not read as LF.
    pub strings_keep_cr: bool,
    pub jsx: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Quote {
    pub open: &'static str,
    pub close: &'static str,
    pub escapes: bool,
    pub spans_lines: bool,
    /// What starts code inside it. Each holds the bracket that the code ends with.
    pub holes: &'static [&'static str],
}

const fn quote(mark: &'static str) -> Quote {
    Quote { open: mark, close: mark, escapes: true, spans_lines: false, holes: &[] }
}

impl Quote {
    const fn long(self) -> Self {
        Self { spans_lines: true, ..self }
    }

    pub const fn raw(self) -> Self {
        Self { escapes: false, ..self }
    }

    pub const fn holes(self, holes: &'static [&'static str]) -> Self {
        Self { holes, ..self }
    }

    const fn until(self, close: &'static str) -> Self {
        Self { close, ..self }
    }
}

const DOUBLE: Quote = quote("\"");
const SINGLE: Quote = quote("'");
const BACKTICK: Quote = quote("`");
const TRIPLE: Quote = quote("\"\"\"").long();
const TRIPLE_SINGLE: Quote = quote("'''").long();

const BRACES: Language = Language {
    family: Family::Java,
    extensions: "",
    names: "",
    line_comments: &["//"],
    block_comments: true,
    comments_nest: false,
    quotes: &[DOUBLE, SINGLE],
    word_bytes: b"$",
    pairs: "",
    keywords: "return case",
    optional_commas: b"",
    strings_keep_cr: false,
    jsx: false,
};

impl Language {
    pub fn has_generics(&self) -> bool {
        matches!(
            self.family,
            Family::Rust | Family::JavaScript | Family::Kotlin | Family::Java | Family::CSharp
        )
    }
}

const HASHES: Language = Language { line_comments: &["#"], block_comments: false, word_bytes: b"", ..BRACES };

const JAVASCRIPT: Language = Language {
    family: Family::JavaScript,
    quotes: &[DOUBLE, SINGLE, BACKTICK.long().holes(&["${"])],
    pairs: "?? ?= ?.",
    keywords: "return throw yield await case default typeof void delete new in of instanceof else do if while \
               for with switch const var import export from extends implements as satisfies keyof",
    optional_commas: b")]}>",
    ..BRACES
};

const CSS: Language = Language { family: Family::Css, word_bytes: b"-%", keywords: "", ..BRACES };

pub static LANGUAGES: &[Language] = &[
    Language {
        family: Family::Rust,
        extensions: "rs",
        comments_nest: true,
        quotes: &[DOUBLE.long()],
        pairs: ".=",
        keywords: "return break in if else match while for let mut const as dyn impl where yield move ref box pub",
        optional_commas: b")]}>",
        ..BRACES
    },
    Language {
        family: Family::C,
        extensions: "c h cc cpp cxx c++ hh hpp hxx h++ inl ipp cu cuh mm ino",
        pairs: "## .* <: :> <% %> %:",
        ..BRACES
    },
    Language { extensions: "java", quotes: &[TRIPLE, DOUBLE, SINGLE], ..BRACES },
    Language { extensions: "proto", ..BRACES },
    Language {
        family: Family::CSharp,
        extensions: "cs",
        word_bytes: b"$@",
        pairs: "?? ?= ?.",
        optional_commas: b"}",
        strings_keep_cr: true,
        ..BRACES
    },
    Language {
        family: Family::Kotlin,
        extensions: "kt kts",
        comments_nest: true,
        quotes: &[TRIPLE.raw().holes(&["${"]), DOUBLE.holes(&["${"]), SINGLE, BACKTICK.raw()],
        pairs: "?. ?: !! .<",
        keywords: "return throw in is as if else when while for do try",
        optional_commas: b")]>",
        ..BRACES
    },
    Language {
        family: Family::Swift,
        extensions: "swift",
        comments_nest: true,
        quotes: &[TRIPLE.holes(&["\\("]), DOUBLE.holes(&["\\("]), BACKTICK.raw()],
        keywords: "return throw in case if guard else while for switch where try await let var",
        optional_commas: b")]",
        ..BRACES
    },
    Language {
        family: Family::Dart,
        extensions: "dart",
        comments_nest: true,
        quotes: &[
            TRIPLE.holes(&["${"]),
            TRIPLE_SINGLE.holes(&["${"]),
            DOUBLE.holes(&["${"]),
            SINGLE.holes(&["${"]),
        ],
        pairs: "?? ?= ?. ?[ ~/",
        keywords: "return throw yield await case in is as if else const final var when import",
        optional_commas: b")]}",
        ..BRACES
    },
    Language {
        family: Family::Go,
        extensions: "go",
        quotes: &[DOUBLE, SINGLE, BACKTICK.long().raw()],
        pairs: ":= <- &^",
        keywords: "return case if for switch range import var const type",
        optional_commas: b")]}",
        ..BRACES
    },
    Language { extensions: "js jsx mjs cjs tsx", names: "node", jsx: true, ..JAVASCRIPT },
    Language { extensions: "ts mts cts", ..JAVASCRIPT },
    Language {
        family: Family::Python,
        extensions: "py pyi pyw bzl",
        names: "python",
        quotes: &[TRIPLE, TRIPLE_SINGLE, DOUBLE, SINGLE],
        pairs: ":= // @=",
        keywords: "return yield await in is not and or if elif else while for with as assert del raise except \
                   from lambda match case",
        optional_commas: b")]}",
        ..HASHES
    },
    Language {
        family: Family::Ruby,
        extensions: "rb rake gemspec ru",
        names: "ruby Gemfile Rakefile",
        quotes: &[DOUBLE.long().holes(&["#{"]), SINGLE.long(), BACKTICK.long().holes(&["#{"])],
        word_bytes: b"@$",
        pairs: "=~ !~ &.",
        keywords: "return yield if elsif else unless while until when in and or not then do",
        optional_commas: b")]}",
        ..HASHES
    },
    Language {
        family: Family::Php,
        extensions: "php",
        names: "php",
        line_comments: &["//", "#"],
        quotes: &[DOUBLE.long().holes(&["{$", "${"]), SINGLE.long(), BACKTICK.long()],
        word_bytes: b"$\\",
        pairs: "?? ?= ?- .= <> |>",
        keywords: "return case echo if elseif while for foreach switch match catch declare empty print exit die \
                   clone include include_once require require_once",
        optional_commas: b")]}",
        strings_keep_cr: true,
        ..BRACES
    },
    Language { extensions: "css", line_comments: &[], ..CSS },
    Language {
        extensions: "scss less",
        quotes: &[
            DOUBLE.holes(&["#{"]),
            SINGLE.holes(&["#{"]),
            quote("#{").until("}").holes(&["#{"]),
            quote("@{").until("}"),
        ],
        ..CSS
    },
    Language {
        family: Family::Json,
        extensions: "json jsonc json5 webmanifest ipynb",
        names: ".babelrc composer.lock flake.lock",
        word_bytes: b"$+-.",
        ..BRACES
    },
    Language {
        family: Family::Toml,
        extensions: "toml",
        names: "Cargo.lock poetry.lock uv.lock Pipfile",
        quotes: &[TRIPLE, TRIPLE_SINGLE.raw(), DOUBLE, SINGLE.raw()],
        word_bytes: b"+-:.",
        optional_commas: b"]",
        strings_keep_cr: true,
        ..HASHES
    },
    Language {
        family: Family::Sql,
        extensions: "sql",
        line_comments: &["--", "#"],
        quotes: &[
            TRIPLE,
            SINGLE.long().raw(),
            DOUBLE.long().raw(),
            BACKTICK.raw(),
            quote("[").until("]").long().raw(),
        ],
        word_bytes: b"$@",
        pairs: ":=",
        keywords: "",
        strings_keep_cr: true,
        ..BRACES
    },
    Language {
        family: Family::Shell,
        extensions: "sh bash zsh ksh bats",
        names: "sh bash zsh ksh dash ash .bashrc .zshrc .profile .bash_profile .envrc",
        quotes: &[
            DOUBLE.long().holes(&["$(", "${"]),
            SINGLE.long().raw(),
            quote("$'").until("'").long(),
            BACKTICK.long(),
        ],
        word_bytes: b"\r",
        pairs: ";; ;& |& &> >& <& >| <> <-",
        keywords: "",
        strings_keep_cr: true,
        ..HASHES
    },
];
