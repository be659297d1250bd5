//! Which rules a file is read by.

use super::language::{Family, LANGUAGES, Language};
use super::markup::keeps_space;
use super::token::{find, is_among, line_end};
use crate::model::RepoPath;

/// What names a file or a folder of output that a test compares byte for byte.
const EXPECTED: &str = "expected golden goldens testdata __snapshots__";

/// The same, but also an ordinary name for code.
const OFTEN_EXPECTED: &str = "snap snapshot snapshots baseline baselines fixture fixtures __fixtures__ approved \
                              verified stdout stderr gold want";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Code(&'static Language),
    Markdown,
    Yaml,
    /// Lines that a shell or `make` takes whole, trailing space and all.
    Recipes,
    Html,
    Xml,
    /// Text in which a blank line ends something.
    Paragraphs,
    Prose,
    /// A value goes on over the indented lines below it, blank ones included.
    Ini,
    /// Lists such as `.gitignore`, which drop a space at the end of a line and keep a tab.
    Patterns,
    /// Every byte counts.
    Data,
    Unknown,
}

impl Format {
    pub fn of(path: &RepoPath, source: &[u8]) -> Self {
        let format = Self::named(path.base_name(), source);
        if is_expected_output(path, format) { Self::Data } else { format }
    }

    pub fn named(name: &[u8], source: &[u8]) -> Self {
        let lower = name.to_ascii_lowercase();
        let stem = lower.split(|&byte| byte == b'.').find(|part| !part.is_empty()).unwrap_or_default();
        let extension = lower.rsplit(|&byte| byte == b'.').next().filter(|_| name.contains(&b'.'));
        let ends =
            |extensions| extension.is_some_and(|found| !found.is_empty() && is_among(found, extensions));
        let named =
            |name: &[u8]| LANGUAGES.iter().find(|known| !name.is_empty() && is_among(name, known.names));
        if let Some(language) = LANGUAGES.iter().find(|known| ends(known.extensions)) {
            Self::Code(language)
        } else if ends("md markdown mdc rmd qmd") {
            Self::Markdown
        } else if ends("yml yaml") {
            Self::Yaml
        } else if ends("html htm") {
            if keeps_space(source) { Self::Data } else { Self::Html }
        } else if ends("xml xsd csproj props plist") {
            if keeps_space(source) { Self::Data } else { Self::Xml }
        } else if ends("rst adoc asciidoc tex org scala sbt srt vtt pod lhs textile wiki")
            || name == b"control"
        {
            Self::Paragraphs
        } else if ends("patch diff csv tsv jsonl ndjson svg pem bat cmd http eml mdx tcl exp m4 ac ws")
            || ends(
                "j2 jinja jinja2 tpl tmpl tftpl gotmpl template erb ejs hbs mustache liquid in example sample dist",
            ) && is_of_known_format(name)
        {
            Self::Data
        } else if ends("mk mak make am env properties dockerfile vim vimrc sed")
            || is_among(stem, "makefile gnumakefile justfile dockerfile containerfile env")
        {
            Self::Recipes
        } else if let Some(language) = interpreter(source).or(Some(name)).and_then(named) {
            Self::Code(language)
        } else if lower.ends_with(b"ignore") || is_among(&lower, "exclude sparse-checkout codeowners") {
            Self::Patterns
        } else if ends("ini cfg") {
            Self::Ini
        } else if ends("txt") && stem != b"cmakelists" {
            Self::Prose
        } else {
            Self::Unknown
        }
    }
}

/// Whether a template's name, such as `app.yaml.j2`, says what it makes.
fn is_of_known_format(template: &[u8]) -> bool {
    let made = &template[..memchr::memrchr(b'.', template).unwrap_or(0)];
    !matches!(Format::named(made, b""), Format::Unknown | Format::Prose | Format::Recipes)
}

/// `python` for `#!/usr/bin/env python3.12`.
fn interpreter(source: &[u8]) -> Option<&[u8]> {
    let line = source[..line_end(source, 0)].strip_prefix(b"#!")?;
    let program = line
        .split(u8::is_ascii_whitespace)
        .filter_map(|word| word.rsplit(|&byte| byte == b'/').next())
        .find(|word| !word.is_empty() && !word.starts_with(b"-") && *word != b"env")?;
    program.split(u8::is_ascii_digit).next()
}

/// Whether `path` says that its file is what a test expects, as `expected.txt` and `a.golden.json` do.
fn is_expected_output(path: &RepoPath, format: Format) -> bool {
    let is_program =
        matches!(format, Format::Code(language) if !matches!(language.family, Family::Json | Family::Toml));
    let lower = path.as_bytes().to_ascii_lowercase();
    let mut parts = lower.rsplit(|&byte| byte == b'/');
    let name = parts.next().unwrap_or_default();
    let pieces = || name.split(|&byte| byte == b'.');
    if is_program {
        parts.chain(pieces()).any(|part| is_among(part, EXPECTED))
            || pieces().skip(1).any(|piece| is_among(piece, "snap approved verified out output"))
    } else {
        let words = name.split(|byte| !byte.is_ascii_alphabetic());
        parts.chain(words).any(|part| is_among(part, EXPECTED) || is_among(part, OFTEN_EXPECTED))
            || [&b"expected"[..], b"golden"].iter().any(|word| find(&lower, 0, word).is_some())
            || pieces().any(|piece| is_among(piece, "out output"))
    }
}
