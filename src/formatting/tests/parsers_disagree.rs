//! Changes of white space after which the language's own parser reads another program, or none.

use super::check;

#[test]
#[rustfmt::skip]
fn space_that_changes_the_syntax_tree_is_not_layout() {
    check(false, &[
        ("a.py", "match[a]\n", "match[a,\n]\n"),
        ("a.py", "a = r'b'\n", "a = r\\\n'b'\n"),
        ("a.js", "with (a) /b + c/.d\n", "with (a) /b+c/.d\n"),
        ("a.js", "for await (a of b) /c + d/.e\n", "for await (a of b) /c+d/.e\n"),
        ("a.js", "a = from\n++b\n", "a = from++\nb\n"),
        ("a.ts", "interface I { a: B\n<C>(d): E }\n", "interface I { a: B<C>(d): E }\n"),
        ("A.java", "a = \\u0022b + c\\u0022;\n", "a = \\u0022b+c\\u0022;\n"),
        ("a.c", "a = 0xe + 1;\n", "a = 0xe+ 1;\n"),
        ("a.c", "/\\\n* a */\n", "/ \\\n* a */\n"),
        ("a.c", "# /**/ define S(x) #x\nS(a+b)\n", "# /**/ define S(x) #x\nS(a + b)\n"),
        ("a.rb", "a = -1.abs\n", "a = - 1.abs\n"),
        ("a.rb", "a.*\nb\n", "a.* b\n"),
        ("a.rb", "a.or\nb\n", "a.or b\n"),
        ("a.rb", "a.+(b).c\n", "a.+ (b).c\n"),
        ("a.rb", "a[b]\n", "a\\\n[b]\n"),
        ("a.rb", "case a\nin [[b]] then c\nend\n", "case a\nin [[\nb,\n]] then c\nend\n"),
        ("a.kt", "a\n{ b }\n", "a { b }\n"),
        ("a.kt", "a\nfinally(b)\n", "a finally(b)\n"),
        ("a.kt", "a\nwhere(b)\n", "a where(b)\n"),
        ("a.rs", "struct A(pub (B));\n", "struct A(pub (\nB,\n));\n"),
        ("a.scss", "a { b: \"#{\"c / d\"}\" }\n", "a { b: \"#{\"c/d\"}\" }\n"),
        ("a.less", ".a@{b} c { d: e }\n", ".a@{b}c { d: e }\n"),
        ("a.sql", "select a #> '{\nb + c\n}', d #> '{\n}';\n", "select a #> '{\nb+c\n}', d #> '{\n}';\n"),
        ("a.kt", "do { a } while (b)\n(c)\n", "do { a } while (b) (c)\n"),
        ("a.md", "a\n\n[b]: c\n", "a\n[b]: c\n"),
        ("a.md", "a\n=\n", "a\n    =\n"),
        ("a.md", "[a]: b\n[c]: d\n", "[a]: b\n\t[c]: d\n"),
        ("a.md", "> a\n> b\n", "> a > b\n"),
        ("a.md", "- a\n- b\n- ```\n  c\n  ```\n", "- a\n- b\n\n- ```\n  c\n  ```\n"),
        ("a.md", "- a\n- b\n- c\n- d\n", "- a\n- b\n- c\n\n- d\n"),
        ("a.md", "```\na\n", "```\na\n\n"),
        ("a.xml", "<a>\n</a>\n", "<a>\n  </a>\n"),
        ("a.xml", "<a>\n<![CDATA[b]]></a>\n", "<a>\n  <![CDATA[b]]></a>\n"),
        ("a.xml", "<a>\n<b/>c</a>\n", "<a>\n  <b/>c</a>\n"),
        ("a.pl", "print <<A, <<B;\na\nA\nb\nB\n", "print <<A, <<B;\na\nA\n\nb\nB\n"),
        ("a.pl", "print <<A;\na\nA\n", "print <<A;\na\nA \n"),
        ("a.pl", "print q=a\nb=;\n", "print q=a\n\nb=;\n"),
        ("a.pl", "print q\n(a\nb);\n", "print q\n(a\n\nb);\n"),
        ("a.pl", "$x =~ s(a)(b\nc);\n", "$x =~ s(a)(b\n\nc);\n"),
        ("a.pl", "a() unless /b\nc/;\n", "a() unless /b \nc/;\n"),
        ("a.pl", "format STDOUT =\na\nb\n.\n", "format STDOUT =\na\n\nb\n.\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn space_that_breaks_the_syntax_is_not_layout() {
    check(false, &[
        ("a.py", "a\n", "a\n\\\n"),
        ("a.js", "a = from\nb()\n", "a = from b()\n"),
        ("a.ts", "type A<T> = T extends B ? C : D\n", "type A<T> = T\nextends B ? C : D\n"),
        ("a.ts", "interface I { a: B\nin: C }\n", "interface I { a: B in: C }\n"),
        ("A.java", "a = b >> 1;\n", "a = b >\n> 1;\n"),
        ("A.java", "non-sealed class A {}\n", "non - sealed class A {}\n"),
        ("a.rb", "a = :[]\n", "a = :[ ]\n"),
        ("a.rb", "a = ->(b) { c }\n", "a = ->\n(b) { c }\n"),
        ("a.php", "<?php $a = (int) $b;\n", "<?php $a = (\nint) $b;\n"),
        ("a.go", "func f() { a = T{{b}} }\n", "func f() { a = T{{b\n}} }\n"),
        ("a.rs", "let a = 1. + b;\n", "let a = 1 . + b;\n"),
        ("a.less", "a { &:extend(.b); }\n", "a { & :extend(.b); }\n"),
        ("a.rs", "r#a;\n", "r #a;\n"),
        ("a.rs", "a..=b;\n", "a.. =b;\n"),
        ("a.php", "<?php $a ??= 1;\n", "<?php $a ?? = 1;\n"),
        ("a.kt", "import a.b\n", "import a.\nb\n"),
        ("a.yml", "a: b\n", "a: b\n\t\n"),
        ("a.rs", "break 'a;\n", "break'a;\n"),
        ("a.js", "1..a\n", "1 ..a\n"),
        ("A.java", "a = b >>> 1;\n", "a = b >>\n> 1;\n"),
        ("a.go", "if a := (T{1}); b {}\n", "if a := (T{1\n}); b {}\n"),
        ("a.xml", "<a/>\n", "<a/ >\n"),
    ]);
}

#[test]
fn a_comma_at_the_end_of_what_is_no_list_is_not_layout() {
    let cases = [
        ("a.js", "a\n{ b", " }"),
        ("a.js", "a = b\n[c", "]"),
        ("a.js", "a?.[b", "]"),
        ("a.js", "function f(...a", ") {}"),
        ("a.js", "a = b", "> c"),
        ("a.js", "(0, a", ")(b)"),
        ("a.rs", "#[a(b", ")]"),
        ("a.rs", "A { b, ..c", " }"),
        ("a.rs", "impl A { fn f() {}", " }"),
        ("a.rb", "defined?(a", ")"),
        ("a.php", "<?php class A { function f(): B {}", " }"),
        ("a.jsx", "f(<a>{b", "}</a>)"),
        ("a.rs", "if a { b", " }"),
        ("a.rs", "fn f() -> A { b", " }"),
        ("a.rs", "#[a", "]"),
        ("a.rs", "let a = [b; 1", "];"),
        ("a.rs", "let A { b, ..", " } = c;"),
        ("a.go", "func f() { a()", " }"),
        ("a.go", "var (a int", ")"),
        ("a.rb", "a.each { |b| c", " }"),
        ("a.rb", "def a(b", ")\nend"),
        ("a.php", "<?php function f() { a();", " }"),
        ("a.php", "<?php switch ($a", ") {}"),
    ];
    for (name, start, end) in cases {
        check(false, &[(name, &format!("{start}{end}\n"), &format!("{start},\n{end}\n"))]);
    }
}
