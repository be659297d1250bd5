use std::time::Duration;

use super::*;
use crate::diff::{Lines, runs};
use crate::model::RepoPath;

fn listed(definitions: &[Definition]) -> String {
    let row = |each: &Definition| {
        format!("{:?} {} {}-{}", each.kind, each.qualified, each.lines.start + 1, each.lines.end)
    };
    definitions.iter().map(row).collect::<Vec<_>>().join("; ")
}

fn parsed(path: &str, text: &str) -> Result<Vec<Definition>, NotParsed> {
    parse(&RepoPath::from(path), text.as_bytes())
}

#[test]
fn each_grammar_gives_qualified_names_and_lines() {
    let cases = [
        (
            "a.rs",
            "/// Doc.\nstruct Q<T>(T);\nimpl<T> Drop for Q<T> {\n    fn drop(&mut self) {}\n}\n#[cfg(test)]\nmod tests {\n    #[tokio::test]\n    // Why.\n    async fn drops() {}\n    // #[test]\n    fn helper() {}\n}\n",
            "Type Q 1-2; Scope Q 3-5; Function Q::drop 4-4; Scope tests 6-13; Test tests::drops 8-10; Function tests::helper 11-12",
        ),
        (
            "test_a.py",
            "class TestQ:\n    @mark.slow\n    def test_a(self):\n        def test_inner(): pass\n\n@pytest.fixture\ndef test_db():\n    s = 'def test_no(): pass'\n",
            "Type TestQ 1-4; Test TestQ.test_a 2-4; Function TestQ.test_a.test_inner 4-4; Function test_db 6-8",
        ),
        ("app.py", "def test_connection():\n    pass\n", "Function test_connection 1-2"),
        (
            "a_test.go",
            "package a\n// Q queues.\ntype Q[T any] struct{}\nfunc (q *Q[T]) Push() {}\nfunc TestPush(t *testing.T) {\n}\nfunc Testify() {}\n",
            "Type Q 2-3; Function Q.Push 4-4; Test TestPush 5-6; Function Testify 7-7",
        ),
        (
            "a.test.js",
            "describe('queue', () => {\n  it.each([1])('adds %d', async () => {\n    mock({ run: () => 1 });\n  });\n  it.todo('drops');\n  /x/.test('a');\n});\nexports.run = function () {};\n",
            "Suite queue 1-7; Test queue › adds %d 2-4; Test queue › drops 5-5; Function exports.run 8-8",
        ),
        (
            "a.ts",
            "export const isAdmin = (u: U): boolean => true;\nconst n = list.map(x => x);\ninterface U {}\nexport class Q {\n  @log\n  push() {}\n  pop = () => {};\n}\n",
            "Function isAdmin 1-1; Type U 3-3; Type Q 4-8; Function Q.push 5-6; Function Q.pop 7-7",
        ),
        (
            "a.tsx",
            "const Row = memo(() => {\n  const open = useCallback(() => {}, []);\n  return <a>it's</a>;\n});\n",
            "Function Row 1-4; Function Row.open 2-2",
        ),
        (
            "QTest.java",
            "class QTest {\n  QTest() {}\n  @Test\n  void adds() {}\n  @BeforeEach void open() {}\n}\n",
            "Type QTest 1-6; Function QTest.QTest 2-2; Test QTest.adds 3-4; Function QTest.open 5-5",
        ),
        (
            "tests/q.c",
            "typedef struct q { int n; } q_t;\nstruct r { struct q *q; };\nstatic char *name(struct q *q) {\n}\nvoid test_push(void) {}\n",
            "Type q_t 1-1; Type r 2-2; Function name 3-4; Test test_push 5-5",
        ),
    ];
    for (path, text, expected) in cases {
        assert_eq!(listed(&parsed(path, text).unwrap()), expected, "{path}");
        let saved = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        assert_eq!(listed(&parsed(path, &saved).unwrap()), expected, "{path} with a BOM and CRLF");
    }
}

#[test]
fn patterns_find_definitions_without_a_grammar() {
    let cases = [
        (
            "q_spec.rb",
            "RSpec.describe Queue do\n  it \"adds\" do\n    add(1)\n  end\n\n  it { is_expected.to be }\n  def self.full?\n  end\nend\n",
            "Suite Queue 1-9; Test Queue › adds 2-4; Test Queue › { is_expected.to be } 6-6; Function Queue.full? 7-8",
        ),
        (
            "q_test.cc",
            "TEST(Queue, Adds) {\n  if (a) {\n  }\n}\nint Q::size(int a)\n{\n  return f(a)\n}\n",
            "Test Queue, Adds 1-4; Function Q::size 5-8",
        ),
        (
            "QTest.kt",
            "class QTest {\n  @Test\n  fun `adds one`() {\n  }\n}\n",
            "Type QTest 1-5; Test QTest.adds one 2-4",
        ),
    ];
    for (path, text, expected) in cases {
        let found = by_patterns(&RepoPath::from(path), text.as_bytes(), text.as_bytes());
        assert_eq!(listed(&found), expected, "{path}");
    }
}

#[test]
fn the_caller_is_told_why_a_text_was_not_parsed() {
    let long = "fn a() {}\n".repeat(10_000);
    assert_eq!(parsed("a.rb", "def a\nend\n"), Err(NotParsed::NoGrammar));
    assert_eq!(parsed("a.rs", &long.repeat(11)), Err(NotParsed::TooLarge));
    assert_eq!(parsed("a.py", ")) ((\n]] [[\n)) ((\n]] [[\n?? $$\n"), Err(NotParsed::Syntax));
    let rushed = tree::parse_within(&RepoPath::from("a.rs"), long.as_bytes(), Duration::ZERO);
    assert_eq!(rushed, Err(NotParsed::TooSlow));
}

#[test]
fn a_change_lists_the_innermost_definitions_that_it_touches() {
    let old = "class Q {\n  void a(int n) {\n    one();\n  }\n  void gone() {}\n  void moved() {}\n  void b() {\n    one();\n    two();\n  }\n}\n";
    let new = "class Q {\n  void a() {}\n  void a(int n) {\n    one();\n  }\n  void b() {\n    one();\n  }\n  void moved() {}\n}\n";
    let (before, after) = (parsed("Q.java", old).unwrap(), parsed("Q.java", new).unwrap());
    let (old, new) = (Lines::new(old.as_bytes()), Lines::new(new.as_bytes()));
    let found = changes((&old, &before), (&new, &after), &runs(old.bytes(), new.bytes()).unwrap());
    let described = found.iter().map(|change| {
        let definition = change.new.map_or_else(|| &before[change.old.unwrap()], |index| &after[index]);
        format!("{:?} {} {}", change.edit(), definition.qualified, definition.line + 1)
    });
    assert_eq!(Vec::from_iter(described), ["Added Q.a 2", "Removed Q.gone 5", "Changed Q.b 6"]);
}
