//! White space that the grammar ignores, and that a macro, a tool or the program itself reads.

use super::check;

#[test]
#[rustfmt::skip]
fn the_spaces_of_a_stringified_argument_count() {
    check(false, &[
        ("a.c", "#define S(x) #x\nf(S(a+b));\n", "#define S(x) #x\nf(S(a + b));\n"),
        ("a.c", "#define S(...) # __VA_ARGS__\nS(a,b)\n", "#define S(...) # __VA_ARGS__\nS(a,\nb)\n"),
        ("a.c", "#define X(x) S(x)\n#define S(x) #x\nX(f(a))\n", "#define X(x) S(x)\n#define S(x) #x\nX(f( a ))\n"),
        ("a.c", "#define S(x) #x\n#define X(x) S(x)\n#define V 1-2\nX(V)\n", "#define S(x) #x\n#define X(x) S(x)\n#define V 1 - 2\nX(V)\n"),
        ("a.c", "#define S(x) #x\n#define ALL(F) F(a+b)\nALL(S)\n", "#define S(x) #x\n#define ALL(F) F(a + b)\nALL(S)\n"),
        ("a.c", "#define S(x) #x\nAPPLY(S, a+b)\n", "#define S(x) #x\nAPPLY(S, a + b)\n"),
        ("a.c", "#define S(x) #x\nS(a+\\\nb)\n", "#define S(x) #x\nS(a+\\\n b)\n"),
        ("a.c", "#define H <a/b.h>\n#include H\n", "#define H <a / b.h>\n#include H\n"),
        ("a.c", "__stringify(a+b)\n", "__stringify(a + b)\n"),
        ("a.c", "assert(a>b);\n", "assert(a > b);\n"),
        ("a.rs", "f(stringify!(a+b));\n", "f(stringify!(a + b));\n"),
        ("a.rs", "macro_rules! m { ($($t:tt)*) => { stringify!($($t)*) } }\nm![a+b];\n", "macro_rules! m { ($($t:tt)*) => { stringify!($($t)*) } }\nm![a + b];\n"),
        ("a.cs", "void F(bool b, [CallerArgumentExpression(\"b\")] string s = null) {}\nF(a > b);\n", "void F(bool b, [CallerArgumentExpression(\"b\")] string s = null) {}\nF(a  > b);\n"),
    ]);
    check(true, &[
        ("a.c", "#define S(x) #x\nf(S(a + b),c+d);\n", "#define S(x) #x\nf(S(\n  a +\n  b), c + d);\n"),
        ("a.c", "#define J(a,b) a##b\nJ(c,d+e)\n", "#define J(a, b) a##b\nJ(c, d + e)\n"),
        ("a.rs", "f(stringify!(a + b),c);\n", "f(\n    stringify!(\n        a + b\n    ),\n    c,\n);\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_place_of_a_comment_for_a_tool_counts() {
    check(false, &[
        ("a.sh", "#!/bin/sh\n#SBATCH -n1\na\n", "#!/bin/sh\n #SBATCH -n1\na\n"),
        ("a.sh", "a\n#PBS -q b\n", "a\n\t#PBS -q b\n"),
        ("a.sh", "a\n#$ -cwd\n", "a\n #$ -cwd\n"),
        ("a.sh", "a\n### BEGIN INIT INFO\n# Provides: b\n", "a\n### BEGIN INIT INFO\n # Provides: b\n"),
        ("a.py", "#SBATCH -n1\na\n", "# SBATCH -n1\na\n"),
        ("a.py", "a\n# /// script\n# b = 1\n# ///\n", "a\n# /// script\n # b = 1\n# ///\n"),
        ("a.py", "# /// script\n# b = 1\n# ///\n", "# /// script\n# b = 1\n\n# ///\n"),
        ("A.java", "//DEPS a:b:1\nclass A {}\n", "// DEPS a:b:1\nclass A {}\n"),
        ("a.sql", "a;\n-- +goose Down\nb;\n", "a;\n  -- +goose Down\nb;\n"),
        ("a.sql", "a;\n-- Down\nb;\n", "a;\n  -- Down\nb;\n"),
        ("a.go", "//go:build a\n\npackage b\n", " //go:build a\n\npackage b\n"),
        ("a.go", "package b\n//go:generate c\n", "package b\n\t//go:generate c\n"),
        ("a.go", "package b\n//export F\nfunc F() {}\n", "package b\n//export F\n\nfunc F() {}\n"),
        ("a.go", "package b\n// int a;\n// int b;\nimport \"C\"\n", "package b\n// int a;\n\n// int b;\nimport \"C\"\n"),
        ("a.go", "package b\n/*\n#define A \\\n 1\n*/\nimport \"C\"\n", "package b\n/*\n#define A \\\n\n 1\n*/\nimport \"C\"\n"),
        ("a.go", "func Example() {\n\t// Output:\n\t// a\n}\n", "func Example() {\n\t// Output:\n\n\t// a\n}\n"),
        ("a.ts", "// @ts-expect-error\nf(a, b);\n", "// @ts-expect-error\nf(\n  a,\n  b,\n);\n"),
        ("a.js", "/* eslint-disable-next-line */\nf();\n", "/* eslint-disable-next-line */\n\nf();\n"),
        ("a.py", "f(a, b)  # noqa\n", "f(\n    a, b\n)  # noqa\n"),
        ("a.go", "f(a,\n b) //nolint\n", "f(a, b) //nolint\n"),
    ]);
    check(true, &[
        ("a.sh", "if a; then\n# Say so.\nb\nfi\n", "if a; then\n  # Say so.\n  b\nfi\n"),
        ("a.rs", "impl A {\n/// Says so.\n// TODO: more\nfn f() {}\n}\n", "impl A {\n    /// Says so.\n    // TODO: more\n    fn f() {}\n}\n"),
        ("a.ts", "{\n  // @ts-expect-error\n  f(a,b);\n  g(c);\n}\n", "{\n    // @ts-expect-error\n    f(a, b);\n    g(\nc);\n}\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_name_or_a_date_keeps_its_spaces() {
    check(false, &[
        ("a.sql", "select 1 from my-project.d.t;\n", "select 1 from my - project.d.t;\n"),
        ("a.sql", "select 1 FROM a, p-12.d.t;\n", "select 1 FROM a, p -12.d.t;\n"),
        ("a.sql", "select 1 from p.region-us.t;\n", "select 1 from p.region- us.t;\n"),
        ("a.sql", "create table my-table (a int);\n", "create table my -\ntable (a int);\n"),
        ("a.sql", "copy into t from @s/a/b;\n", "copy into t from @s / a / b;\n"),
        ("a.toml", "a = 1979-05-27 07:32:00\n", "a = 1979-05-27  07:32:00\n"),
        ("a.toml", "a = [1979-05-27 07:32:00]\n", "a = [1979-05-27\n07:32:00]\n"),
        ("a.rb", "alias a= b=\n", "alias a = b=\n"),
        ("a.rb", "alias a= b=\n", "alias a= b =\n"),
        ("a.rb", "undef a, b=\n", "undef a, b =\n"),
    ]);
    check(true, &[
        ("a.sql", "select a-b, t.c-t.d from my-project.d.t where e-1>0;\n", "select a - b, t.c - t.d\nfrom\n  my-project.d.t\nwhere e - 1 > 0;\n"),
        ("a.toml", "a=1979-05-27 07:32:00\n", "a = 1979-05-27 07:32:00\n"),
        ("a.rb", "alias a  b\nc=1\n", "  alias a b\nc = 1\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn strings_with_unusual_quotes_keep_their_lines() {
    let quotes = [
        ("x = /", "/"), ("f(1, /", "/)"), ("x = $/", "/$"), ("print q(()", ")"), ("print qq {", "}"), ("x =~ s/a/", "/"),
        ("x = %q[", "]"), ("x = ~s(", ")"), ("x = {id|", "|id}"), ("x = [r|", "|]"), ("x = [===[", "]===]"),
        ("as $body$", "$body$"), ("x = «", "»"), ("# in: /tmp\nx = /", "/"), ("x: |\n  ", ""),
    ];
    for (open, close) in quotes {
        let with = |middle: &str, end: &str| format!("{open}a\n  b{middle}\n  c{close}\nnext{end}\n");
        let plain = with("", "");
        check(false, &[("a.xyz", &plain, &with("\n", "")), ("a.xyz", &plain, &with(" ", "")), ("a.xyz", &plain, &with("\r", ""))]);
        check(true, &[("a.xyz", &plain, &with("", " \n"))]);
    }
    check(false, &[("a.zig", "a =\n  \\\\b\n;\n", "a =\n  \\\\b \n;\n"), ("a.tcl", "set a {b\nc}\n", "set a {b\n\nc}\n")]);
    check(true, &[("a.groovy", "a = b / c\nd = e / f // g\n", "a = b / c \n\nd = e / f // g\n")]);
}

#[test]
#[rustfmt::skip]
fn data_keeps_its_white_space() {
    check(false, &[
        ("setup.cfg", "a = b\n  c\n", "a = b\n\n  c\n"),
        (".pylintrc", "[s]\na:\n  b\n# c\n  d\n", "[s]\na:\n  b\n\n# c\n  d\n"),
        (".gitignore", "a\n", "a\t\n"),
        (".dockerignore", "a\n", "a\n\t\n"),
        (".gitignore", "a\\\n", "a\\ \n"),
        ("rows.txt", "a\tb\n", "a\tb\t\n"),
        ("a.json", "{\"a\":1}\n{\"a\":2}\n", "{\"a\":1} {\"a\":2}\n"),
        ("a.json", "{\"a\":1}\n[2]\n", "{\n\"a\":1}\n[2]\n"),
        ("a.json", "1\n2\n", "1 2\n"),
        ("a.json", "{\"a\": ${B}}\n", "{\"a\": $ {B}}\n"),
        ("a.json", "{\"a\": {{b}}}\n", "{\"a\": { {b} }}\n"),
        ("a.yml", "a: |\n  b\n{{ if c }}\n  d: 1\n  e: 2\n", "a: |\n  b\n{{ if c }}\n  d:  1\n  e: 2\n"),
    ]);
    check(true, &[
        ("tox.ini", "[s]\na =\n  b\nc = d\n[t]\n", "[s]\na =\n  b\n\nc = d \n\n[t]\n"),
        (".gitconfig", "[s]\n\ta = b\n\tc = d\n", "[s]\n\n\ta = b\n\n\tc = d\n"),
        (".gitignore", "/a\n/b\n", "/a \r\n\n/b"),
    ]);
}

#[test]
fn what_a_test_expects_is_data() {
    let verdicts = |layout, paths: &str| {
        let cases: Vec<_> = paths.split_whitespace().map(|path| (path, "[1]\n", "[1] \n\n")).collect();
        check(layout, &cases);
    };
    verdicts(
        false,
        "expected.txt a.golden.json t/expected_output.md expectedTree.xml a.approved.txt a.out a.expected.js \
         expected.js testdata/a.go golden/a.html t/fixtures/a.json __snapshots__/a.ts a.snap",
    );
    verdicts(true, "src/snapshot.rs golden_test.go fixtures/db.py output.rs notes.txt package.json");
}

#[test]
#[rustfmt::skip]
fn what_follows_the_end_of_a_script_is_data() {
    check(false, &[
        ("a.sh", "a\nexit 0\nb c\n", "a\nexit 0\nb  c\n"),
        ("a.sh", "if a; then\n b\nfi; exit\nc\nd\n", "if a; then\n b\nfi; exit\nc\n\nd\n"),
        ("a.sh", "case a in b) c;; esac\nexit\nd\n", "case a in b) c;; esac\nexit\n\nd\n"),
        ("a.sh", "#!/bin/sh\nexit\na b\n", "#!/bin/sh\nexit\na  b\n"),
        ("a.sh", "exec a\n# b\n", "exec a\n  # b\n"),
        ("a.sh", "tail -n +2 \"$0\" && exit\na\n", "\ntail -n +2 \"$0\" && exit\na\n"),
        ("a.sh", "me=$0\ntail -n +4 $me\nexit\na\n", "me=$0\n\ntail -n +4 $me\nexit\na\n"),
        ("a.rb", "a\n__END__\nb\n", "a\n__END__\nb\r\n"),
        ("a.pl", "a; __DATA__\nb\n", "a; __DATA__\nb \n"),
        ("a.pl", "__END__\nb\n", "__END__\nb\r\n"),
        ("a.php", "<?php __Halt_Compiler();a + b\n", "<?php __Halt_Compiler();a+b\n"),
    ]);
    check(true, &[
        ("a.sh", "if a; then\nexit 1\nfi\nb || exit\nexec 2>c\nd  e\nexit\n", "if a; then\n  exit 1\nfi\nb || exit\nexec 2>c\nd e\nexit\n\n"),
        ("a.sh", "#!/bin/sh\nif a; then\nexit\nfi\nb  c\n", "#!/bin/sh\nif a; then\n  exit\nfi\nb c\n"),
        ("a.sh", "cd \"$(dirname \"$0\")\"\nawk '{ print $0 }'\nexec a b\n", "cd \"$(dirname \"$0\")\"\n\nawk '{ print $0 }'\nexec a \\\n  b\n"),
    ]);
}
