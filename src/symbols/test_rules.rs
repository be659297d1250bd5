//! Which definitions a test runner collects.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};

use super::{Definition, Kind, Language};
use crate::model::RepoPath;

/// A pattern of our own, over ASCII. The tests compile each one.
pub fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("a built-in pattern is valid")
}

/// An attribute of Rust, an annotation of Java or Kotlin, or an attribute of C#, outside a comment.
static TEST_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^[^/*\n]*(?:#\[(?:cfg_attr\(.*\b)?(?:\w+::)*(?:\w*test|test_case|test_matrix|quickcheck)\s*[\](,)]",
        r"|@(?:\w+\.)*(?:\w*Test|TestFactory|TestTemplate|Theory|Property)\b",
        r"|\[(?:Fact|Theory|Test|TestCase|TestMethod)[\](,])",
    ))
});

static FIXTURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"@[\w.]*fixture\b"));

/// Whether a file's name or folder says that it holds tests, or code for them.
pub fn is_test_path(path: &RepoPath) -> bool {
    let words = ["test", "tests", "spec", "specs", "e2e", "unittest", "conftest"];
    let is_word = |word: &[u8]| words.iter().any(|each| word.eq_ignore_ascii_case(each.as_bytes()));
    path.as_bytes().split(|byte| b"/._-".contains(byte)).any(is_word) || is_named_as_test(path)
}

/// Whether the name alone has a form that runners look for, such as `a.test.ts`, `test_a.py` or `ATest.java`.
pub fn is_named_as_test(path: &RepoPath) -> bool {
    let name = path.base_name();
    let stem = &name[..memchr::memrchr(b'.', name).unwrap_or(name.len())];
    let last = stem.rsplit(|byte| b"._-".contains(byte)).next().unwrap_or_default();
    matches!(last, b"test" | b"tests" | b"spec" | b"e2e" | b"cy" | b"unittest")
        || ["Test", "Tests", "TestCase", "IT", "Spec"].iter().any(|end| stem.ends_with_str(end))
        || ["test_", "test-", "Test"].iter().any(|start| stem.starts_with_str(start))
}

/// Whether the language's runner looks in this file. Where settings decide that, any test's path will do.
fn is_collected(path: &RepoPath, language: Language) -> bool {
    let name = path.base_name();
    match language {
        Language::Rust | Language::Java => true,
        Language::Go => name.ends_with(b"_test.go") && !name.starts_with(b"_"),
        Language::Python => {
            name.starts_with(b"test") || name.ends_with(b"_test.py") || name.ends_with(b"_tests.py")
        }
        Language::Ruby => {
            name.starts_with(b"test_") || name.ends_with(b"_test.rb") || name.ends_with(b"_spec.rb")
        }
        _ => is_test_path(path),
    }
}

/// What a call of `callee` defines, for `it`, `xit`, `test.each(…)`, `describe.skip` and the like.
pub(super) fn block_kind(callee: &[u8]) -> Option<Kind> {
    let path = &callee[..callee.find_byteset(b"(`<").unwrap_or(callee.len())];
    let mut parts = path.split(|&byte| byte == b'.').map(<[u8]>::trim_ascii);
    let mut kind = match parts.find(|part| !matches!(*part, b"Deno" | b"RSpec" | b"QUnit"))? {
        b"it" | b"xit" | b"fit" | b"test" | b"xtest" | b"specify" | b"xspecify" | b"scenario"
        | b"xscenario" => Kind::Test,
        b"describe" | b"xdescribe" | b"fdescribe" | b"context" | b"xcontext" | b"fcontext" | b"suite"
        | b"feature" => Kind::Suite,
        _ => return None,
    };
    for part in parts {
        match part {
            b"describe" => kind = Kind::Suite,
            b"only" | b"skip" | b"todo" | b"each" | b"for" | b"concurrent" | b"sequential" | b"serial"
            | b"parallel" | b"failing" | b"fails" | b"fail" | b"fixme" | b"skipIf" | b"runIf" | b"ignore" => {
            }
            _ => return None,
        }
    }
    Some(kind)
}

/// Makes a test of each function that a runner would collect, and a function of each block that none would.
pub(super) fn mark_tests(path: &RepoPath, language: Language, text: &[u8], definitions: &mut [Definition]) {
    let collected = is_collected(path, language);
    for index in 0..definitions.len() {
        let definition = &definitions[index];
        let parent = definition.parent.map(|parent| &definitions[parent]);
        definitions[index].kind = match definition.kind {
            Kind::Function if collected && is_test(language, text, definition, parent) => Kind::Test,
            Kind::Test if !collected => Kind::Function,
            kind => kind,
        };
    }
}

fn is_test(language: Language, text: &[u8], function: &Definition, parent: Option<&Definition>) -> bool {
    let name = function.name.as_str();
    let parent_has = |word: &str| parent.is_some_and(|parent| text[parent.head()].contains_str(word));
    match language {
        Language::Rust => {
            text[function.head()].contains(&b'#') && TEST_ATTRIBUTE.is_match(&text[function.head()])
        }
        Language::Java | Language::Other => {
            TEST_ATTRIBUTE.is_match(&text[function.head()])
                || name.starts_with("test") && parent_has("TestCase")
        }
        Language::Python => {
            // A class with a base may be a `TestCase`, and a mixin's tests run in the classes that use it.
            let is_suite = |class: &Definition| {
                class.kind == Kind::Type
                    && (class.name.contains("Test") || parent_has("(") || parent_has("Mixin"))
            };
            name.starts_with("test")
                && parent.is_none_or(is_suite)
                && !FIXTURE.is_match(&text[function.head()])
        }
        Language::Go => {
            let rest = ["Test", "Fuzz", "Example"].iter().find_map(|start| name.strip_prefix(start));
            name != "TestMain" && rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        }
        Language::Ruby => name.starts_with("test_"),
        Language::C => name.starts_with("test") || name.ends_with("_test"),
        Language::JavaScript | Language::TypeScript | Language::Tsx => false,
    }
}
