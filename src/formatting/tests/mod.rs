mod parsers_disagree;
mod properties;
mod read_by_tools;

use super::*;

fn verdicts(name: &str, old: &[u8], new: &[u8]) -> Vec<bool> {
    only_layout(&name.into(), &Lines::new(old), &Lines::new(new), &crate::diff::runs(old, new).unwrap())
}

/// Checks each case in both directions, and reports all that fail.
fn check(layout: bool, cases: &[(&str, &str, &str)]) {
    let is_layout = |name, old: &str, new: &str| {
        assert_ne!(old, new);
        verdicts(name, old.as_bytes(), new.as_bytes()).iter().all(|&verdict| verdict)
    };
    let wrong: Vec<String> = cases
        .iter()
        .filter(|(name, old, new)| is_layout(name, old, new) != layout || is_layout(name, new, old) != layout)
        .map(|case| format!("{case:?}"))
        .collect();
    assert!(wrong.is_empty(), "judged wrongly:\n{}", wrong.join("\n"));
}

#[rustfmt::skip]
const REFORMATTED: &[(&str, &str, &str)] = &[
    ("a.rs", "fn f<'a>(a:&'a str)->u8{g(a,-1,'\"')}\n", "fn f<'a>(\n    a: &'a str,\n) -> u8 {\n    g(a, -1, '\"')\n}\n"),
    ("a.rs", "let n = self.0.iter().sum();\n", "let n = self\n    .0\n    .iter()\n    .sum();\n"),
    ("a.rs", "let v = vec![A { a, b }, (c, d)];\n", "let v = vec![\n    A {\n        a,\n        b,\n    },\n    (\n c,\n d,\n),\n];\n"),
    ("a.rs", "let s = r#\"a \"\nb\"#;\nf( s );\n", "let s = r#\"a \"\r\nb\"#;\r\nf(s);"),
    ("a.c", "#include<a.h>\n#define F(x) x+1\nint*f(){return 1'000;} //ok\n", "#include <a.h>\n#define F(x) \\\n  x + 1\nint *f() {\n  return 1'000;\n}  // ok\n"),
    ("A.java", "class A{\n/**\n* Hi.\n*/\nvoid f(@B int b){}}\n", "class A {\n  /**\n   * Hi.\n   */\n  void f(\n      @B int b) {}\n}\n"),
    ("a.kt", "val a=b.c()?.d(e,f)?:g\nif(a){h()}\n", "val a =\n    b.c()\n        ?.d(\n e,\n f,\n)\n        ?: g\nif (a) {\n    h()\n}\n"),
    ("a.kt", "val a = if (b) c else d\n", "val a =\n    if (b) c\n    else d\n"),
    ("a.cs", "#region It's\nvoid F(){G($\"{a[\"b\"]}\",@\"c\\\");}\n", "#region It's\nvoid F()\n{\n    G($\"{a[\"b\"]}\", @\"c\\\");\n}\n"),
    ("a.go", "func f(){\nif a{return}\nx:=T{a:1,b:g(2)}\n}\n", "func f() {\n\tif a {\n\t\treturn\n\t}\n\tx := T{\n\t\ta: 1,\n\t\tb: g(2),\n\t}\n}\n"),
    ("a.swift", "let a=b+c\nfunc f(a:Int?,b:Int)->Int{g().h()}\n", "let a = b + c\nfunc f(\n  a: Int?,\n  b: Int\n) -> Int {\n  g()\n    .h()\n}\n"),
    ("a.js", "if(a)b(/'/,{c,d});else e(x=>x/2);\n", "if (a)\n  b(/'/, {\n    c,\n    d,\n  });\nelse e(x => x / 2);\n"),
    ("a.ts", "const f = (a: A<B>): C => a ? b : c\ng()\n", "const f = (\n  a: A<B>,\n): C =>\n  a\n    ? b\n    : c\ng()\n"),
    ("a.ts", "function f<T>(a: B<C<T>>) {}\n", "function f<\n  T,\n>(\n  a: B<\n    C<T>\n  >,\n) {}\n"),
    ("a.tsx", "f(<T,>(a) => <p id=\"a\" on={b}>It's a {c}<b/></p>)\n", "f(<T,>(a) =>\n  <p\n    id=\"a\"\n    on={b}\n  >\n    It's\n    a {c}\n    <b />\n  </p>,\n)\n"),
    ("a.py", "def f(a,b=-1):\n    return g(f'{a:#x}',[b]) #ok\n", "def f(\n    a,\n    b=-1,\n):\n\n    return g(\n        f'{a:#x}',\n        [\n b,\n],\n    )  # ok\n"),
    ("a.py", "x = a + b\n", "x = a + \\\n    b\n"),
    ("tool", "#!/usr/bin/env python3\nx=1\n", "#!/usr/bin/env python3\nx = 1\n"),
    ("a.rb", "def f(a,b)\nx=a.map{|y|y+1}.sum\ng(k: 1,j: :a)\nend\n", "def f(a, b)\n  x = a\n    .map { |y| y + 1 }\n    .sum\n  g(\n    k: 1,\n    j: :a,\n  )\nend\n"),
    ("a.php", "<?php\nfunction f($a){return [$a,'b'];}\n", "<?php\n\nfunction f($a)\n{\n    return [\n        $a,\n        'b',\n    ];\n}\n"),
    ("a.css", "a>b,c:hover{color:red!important;margin:0 1px}\n@media (min-width:1px){}\n", "a > b,\nc:hover {\n  color: red !important;\n  margin: 0\n    1px\n}\n@media (min-width: 1px) {\n}\n"),
    ("a.json", "{\"a\":[1,-2.5]}", "{\n  \"a\": [\n    1,\n    -2.5\n  ]\n}\n"),
    ("a.toml", "[a]\nb=[\"c\",[1]]\n", "[a]\n\n  b = [\n    \"c\",\n    [1],\n  ]\n"),
    ("a.sql", "select a,b from t where c='it''s' and d=-1;\n", "select\n  a,\n  b\nfrom t\nwhere c = 'it''s'\n  and d = -1;\n"),
    ("a.rs", "type A = B<C<D>>;\n", "type A = B<\n    C<D>,\n>;\n"),
    ("a.sh", "f()\n{\na=( b )\ncat <<-A\n\tA\n}\n", "f() {\n  a=(b)\n  cat <<- A\n\tA\n}\n"),
    ("a.sh", "if a;then\nb \"$(c \"d\")\"|e >f\nfi\n", "if a; then\n  b \\\n    \"$(c \"d\")\" |\n    e > f\nfi\n"),
    ("a.yml", "a:   1  \nb: |\n  c\nd:\n  - e\n", "a: 1\n\nb: |\n  c\n\nd:\r\n\n  - e\n"),
    ("a.md", "# A\nOne two\nthree. \n", "# A\n\n\nOne\ntwo three.\n"),
    ("a.kt", "@Test fun f(){}\n", "@Test\nfun f() {}\n"),
    ("a.swift", "@objc func f(){}\n", "@objc\nfunc f() {}\n"),
    ("a.html", "<!DOCTYPE html>\n<ul>\n<li><a b=\"c\" d>It's e</a><br f=\"g\"/></li>\n<pre>\n h</pre>\n</ul>\n", "<!DOCTYPE html>\n<ul>\n  <li><a\n    b=\"c\"\n    d\n  >It's\n  e</a><br f=\"g\" /></li>\n  <pre>\n h</pre>\n</ul>\n"),
    ("a.xml", "<?xml version=\"1.0\"?>\n<a>\n<b c=\"d\">e f</b>\n</a>\n", "<?xml version=\"1.0\"?>\r\n<a>\n\n  <b\n    c=\"d\">e f</b>\n</a>"),
    ("a.rst", "a \n\nb\n", "a\n\n\nb\n"),
    ("a.pl", "# It's\na('b', 1 << c); \nd();\n", "# It's\na('b', 1 << c);\n\nd();\n"),
    ("a.go", "// A.\npackage a\nimport \"b\"\n", "// A.\npackage a\n\nimport \"b\"\n"),
    ("a.sql", "select count(*) from {{ a }} where b in(1);\n", "select count(*)\nfrom {{ a }}\nwhere b in (1);\n"),
    ("a.md", "::: tip\nA b\nc [d](e \"f\").\n:::\n", "::: tip\nA\nb c\n[d](e \"f\").\n:::\n"),
    ("a.rs", "fn f<T>() where T: A<B> {}\n", "fn f<T>()\nwhere\n    T: A<B>,\n{\n}\n"),
    ("a.sh", "a=$((b+1))\nif (( $c>(d*2) )); then e; fi\n", "a=$((b + 1))\nif (($c > (d * 2))); then e; fi\n"),
    ("a.yml", "a: [b, {c: 'd'}]  # e\nf: g  # h\n", "a:\n  [\n    b,\n    { c: 'd' },\n  ] # e\nf: g # h\n"),
    ("a.html", "<p>a</p>\n<tr><td>b</td><td></td></tr>\n", "<p>\n  a\n</p>\n<tr>\n  <td>b</td>\n  <td></td>\n</tr>\n"),
    ("a.md", "- a `b` *c*\n\n[d]: e\n", "- a\n  `b`\n  *c*\n\n[d]:\n  e\n"),
    ("a.dart", "a = B<C>(d);\n", "a = B<C>(\n  d,\n);\n"),
    ("a.rs", "#[derive(A, B)]\n", "#[derive(\n    A,\n    B,\n)]\n"),
    ("a.php", "<?php $a = match ($b) { 1 => 2 };\n", "<?php $a = match ($b) {\n    1 => 2,\n};\n"),
    ("Makefile", "a:\n\tb\nc:\n", "a:\n\tb\n\nc:\n"),
    ("a.xyz", "a b \nc", "a b\r\n\nc\n"),
];

#[test]
fn a_formatters_work_is_layout() {
    check(true, REFORMATTED);
}

#[test]
#[rustfmt::skip]
fn space_inside_text_is_not_layout() {
    check(false, &[
        ("a.rs", "f(\"a b\");\n", "f(\"a  b\");\n"),
        ("a.rs", "f('\"', r#\"\"\na\n\"#);\n", "f('\"', r#\"\"\n  a\n\"#);\n"),
        ("a.rs", "/* /* */ \" */ f(\"\na\n\");\n", "/* /* */ \" */ f(\"\n\na\n\");\n"),
        ("a.rs", "f(' ');\n", "f('\t');\n"),
        ("a.cpp", "f(R\"x(\n)\"\na\n)x\");\n", "f(R\"x(\n)\"\na \n)x\");\n"),
        ("a.c", "#include <a b.h>\n", "#include <a  b.h>\n"),
        ("A.java", "s = \"\"\"\n a\n b\"\"\";\n", "s = \"\"\"\n  a\n b\"\"\";\n"),
        ("a.kt", "f(\"${g(\"a + b\")}\")\n", "f(\"${g(\"a+b\")}\")\n"),
        ("a.cs", "f(@\"\\\", \"a + b\");\n", "f(@\"\\\", \"a+b\");\n"),
        ("a.cs", "f(@\"a\nb\");\n", "f(@\"a\r\nb\");\n"),
        ("a.go", "s := `\\`+`\na\n`\n", "s := `\\`+`\n\ta\n`\n"),
        ("a.swift", "f(#\"\" a + b \"\"#)\n", "f(#\"\" a+b \"\"#)\n"),
        ("a.swift", "f(\"\\(g(\"a + b\"))\")\n", "f(\"\\(g(\"a+b\"))\")\n"),
        ("a.js", "f(`${`\na + b`}`)\n", "f(`${`\na+b`}`)\n"),
        ("a.js", "if (a) /b + c/.test(d)\n", "if (a) /b+c/.test(d)\n"),
        ("a.js", "f(/[/] + c/)\n", "f(/[/]+c/)\n"),
        ("a.jsx", "f(<p>a, b</p>)\n", "f(<p>a,b</p>)\n"),
        ("a.jsx", "f(<p><b/> <i/></p>)\n", "f(<p><b/>\n<i/></p>)\n"),
        ("a.jsx", "f(<p>a {b}</p>)\n", "f(<p>a\n{b}</p>)\n"),
        ("a.py", "'''\na\n'''\n", "'''\na \n'''\n"),
        ("a.py", "f'{a['b + c']}'\n", "f'{a['b+c']}'\n"),
        ("a.py", "f'{a = }'\n", "f'{a=}'\n"),
        ("a.rb", "f(<<~A, <<B)\n a\nA\nb + c\nB\n", "f(<<~A, <<B)\n a\nA\nb+c\nB\n"),
        ("a.rb", "a = %q(b (c) + d)\n", "a = %q(b (c)+d)\n"),
        ("a.rb", "a.split /b + c/\n", "a.split /b+c/\n"),
        ("a.rb", "__END__\na + b\n", "__END__\na+b\n"),
        ("a.php", "<?php f(<<<A\na + b\nA);\n", "<?php f(<<<A\na+b\nA);\n"),
        ("a.php", "<?php // a ?>\nb + c\n", "<?php // a ?>\nb+c\n"),
        ("a.php", "<?php a();\n", "\n<?php a();\n"),
        ("a.sql", "select $a$\nb + c$a$;\n", "select $a$\nb+c$a$;\n"),
        ("a.sql", "select 'a\\', b + c, \\'';\n", "select 'a\\', b+c, \\'';\n"),
        ("a.toml", "a = '''\nb\n'''\n", "a = '''\n\nb\n'''\n"),
        ("a.sh", "cat << 'A'\nb\nA\n", "cat << 'A'\n b\nA\n"),
        ("a.sh", "cat <<A\nb\nA\n", "cat <<A\nb\n  A\n"),
        ("a.sh", "a ${b:-c d}\n", "a ${b:-c  d}\n"),
        ("a.sh", "a \"$(b \"c d\")\"\n", "a \"$(b \"c  d\")\"\n"),
        ("a.sh", "a b\\ c\n", "a b\\  c\n"),
        ("a.yml", "a: |\n  b\n  c\n", "a: |\n  b\n\n  c\n"),
        ("a.yml", "- a: >\n    b: c\n", "- a: >\n    b: c \n"),
        ("a.yml", "a: |+\n  b\nc: 1\n", "a: |+\n  b\n\nc: 1\n"),
        ("a.yml", "a: |\n  b\n", "a: |\n  b"),
        ("a.yml", "a: b\n  c\n", "a: b\n\n  c\n"),
        ("a.yml", "a: \"b\nc: d\"\n", "a: \"b\n\nc: d\"\n"),
        ("a.yml", "a: b c\n", "a: b  c\n"),
        ("a.md", "```\na\n```\n", "```\n a\n```\n"),
        ("a.md", "```\na\n```\n", "```\na\n\n```\n"),
        ("a.md", "Run `a b`.\n", "Run `a  b`.\n"),
        ("a.lua", "a = [[\nb\n]]\n", "a = [[\nb \n]]\n"),
        ("a.tf", "a = <<A\nb\nA\n", "a = <<A\n\nb\nA\n"),
        ("a.html", "<pre>\na\n</pre>\n", "<pre>\n\na\n</pre>\n"),
        ("a.patch", " a\n", " a \n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn space_that_means_something_is_not_layout() {
    check(false, &[
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("a.py", "if a:\n  b()\n", "if a:\n    b()\n"),
        ("a.py", "a = b\n(c)\n", "a = b(c)\n"),
        ("a.py", "a = b \\\n+ c\n", "a = b\n+ c\n"),
        ("a.py", "a = b \\\n+ c\n", "a = b \\ \n+ c\n"),
        ("a.py", "a = b \\\n+ c\n", "a = b \\\n\n+ c\n"),
        ("a.py", "a = r'b'\n", "a = r 'b'\n"),
        ("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n"),
        ("a.yml", "a: b\n", "a:b\n"),
        ("a.yml", "a: [b c]\n", "a: [b  c]\n"),
        ("a.yml", "a: {b: c}\n", "a: {b:c}\n"),
        ("a.yml", "a: [b\n  c]\n", "a: [b\n\n  c]\n"),
        ("a.yml", "a:\n  b: [c]\n", "a:\n  b:\n  [c]\n"),
        ("a.yml", "a: {{ b }}\n", "a: { { b } }\n"),
        ("a.yml", "a: 'b #c'\n", "a: 'b  #c'\n"),
        ("a.sh", "((ls -l) | a)\n", "((ls - l) | a)\n"),
        ("a.sh", "a=$(($(ls -l)+1))\n", "a=$(($(ls - l)+1))\n"),
        ("a.sh", "((a - -b))\n", "((a --b))\n"),
        ("a.html", "<li>a</li><li>b</li>\n", "<li>a</li>\n<li>b</li>\n"),
        ("a.html", "<div></div>\n", "<div>\n</div>\n"),
        ("a.html", "a<p class=inline>b</p>\n", "a<p class=inline>\nb</p>\n"),
        ("a.css", "a:nth-child(+2n) {}\n", "a:nth-child(+ 2n) {}\n"),
        ("Makefile", "a:\n\tb\n", "a:\n    b\n"),
        ("Makefile", "A = b\n", "A = b \n"),
        ("a.c", "int a b;\n", "int ab;\n"),
        ("a.c", "a = b - -c;\n", "a = b --c;\n"),
        ("a.c", "a = b / *c; /**/\n", "a = b /*c; /**/\n"),
        ("a.c", "a = 1e+5;\n", "a = 1e +5;\n"),
        ("a.c", "// a\nb();\n", "// a b();\n"),
        ("a.c", "// a \\\nb();\n", "// a\nb();\n"),
        ("a.c", "#define F(x) x\n", "#define F (x) x\n"),
        ("a.c", "#define A 1\n+ 2\n", "#define A 1 + 2\n"),
        ("a.c", "#define A \\\n b\n", "#define A \\\n\n b\n"),
        ("a.c", "#define A \\\n b\n", "#define A \\ \n b\n"),
        ("a.c", "a;\n#if B\n", "a; #if B\n"),
        ("a.js", "a >> b;\n", "a > > b;\n"),
        ("a.rs", "a && b;\n", "a & &b;\n"),
        ("a.rs", "a();\nb();\n", "b();\na();\n"),
        ("a.js", "return a\n", "return\na\n"),
        ("a.js", "return (a)\n", "return /*\n*/ (a)\n"),
        ("a.js", "return /**/ {a}\n", "return /**/\n{a}\n"),
        ("a.js", "return -a\n", "return\n-a\n"),
        ("a.jsx", "return <a/>\n", "return\n<a/>\n"),
        ("a.js", "a\n++\nb\n", "a++\nb\n"),
        ("a.js", "a = 1\nb = 2\n", "a = 1 b = 2\n"),
        ("a.js", "async function f() {}\n", "async\nfunction f() {}\n"),
        ("a.js", "a() // off\nb()\n", "a()\n// off\nb()\n"),
        ("a.go", "a := b +\nc\n", "a := b\n+ c\n"),
        ("a.go", "if a {\n}\n", "if a\n{\n}\n"),
        ("a.go", "a <- b\n", "a < -b\n"),
        ("a.go", "//go:embed a\n", "// go:embed a\n"),
        ("a.kt", "val a = b + c\n", "val a = b\n+ c\n"),
        ("a.kt", "return a\n", "return\na\n"),
        ("a.swift", "a - b\n", "a -b\n"),
        ("a.rb", "a - b\n", "a -b\n"),
        ("a.rb", "a[1]\n", "a [1]\n"),
        ("a.rb", "a(b + c)\n", "a(b\n+ c)\n"),
        ("a.sh", "a=b\n", "a = b\n"),
        ("a.sh", "a b\n", "a\nb\n"),
        ("a.sh", "a 2>b\n", "a 2 >b\n"),
        ("a.sh", "case a in b|c) d;; esac\n", "case a in b|\nc) d;; esac\n"),
        ("a.sh", "#SBATCH -n1\n", "# SBATCH -n1\n"),
        ("a.sh", "a #b\n", "a#b\n"),
        ("a.sh", "a \\\n b\n", "a \\ \n b\n"),
        ("a.sh", "a\n", "a\r\n"),
        ("a.py", "#!/bin/python\n", "#!/bin/python\r\n"),
        ("a.py", "#!/bin/python\n", "\n#!/bin/python\n"),
        ("a.xyz", "#!/bin/x\n", "#!/bin/x\r\n"),
        ("a.css", "a .b {}\n", "a.b {}\n"),
        ("a.scss", "a { b :hover { c: d } }\n", "a { b:hover { c: d } }\n"),
        ("a.css", "a { b: calc(1px + 2px) }\n", "a { b: calc(1px+2px) }\n"),
        ("a.css", "a [b] {}\n", "a[b] {}\n"),
        ("a.toml", "a = 1\nb = 2\n", "a = 1 b = 2\n"),
        ("a.md", "a\nb\n", "a  \nb\n"),
        ("a.md", "a\nb\n", "a\n\nb\n"),
        ("a.md", "a\n---\n", "a\n\n---\n"),
        ("a.md", "a\n", "    a\n"),
        ("a.md", "- a\n- b\n", "- a\n  - b\n"),
        ("a.xyz", "a b\n", "a  b\n"),
        ("a.xyz", "a\n", " a\n"),
        ("a.xyz", "a \\\nb\n", "a \\ \nb\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn space_that_a_dialect_or_a_tool_reads_is_not_layout() {
    check(false, &[
        ("a.kt", "when(x){ 1 -> if (a) b\n else  -> c }\n", "when(x){ 1 -> if (a) b else  -> c }\n"),
        ("a.cpp", "#if __has_include(<a/b.h>)\n#endif\n", "#if __has_include(<a / b.h>)\n#endif\n"),
        ("a.cpp", "import <a/b.h>;\n", "import <a / b.h>;\n"),
        ("a.cpp", "#include_next <a/b.h>\n", "#include_next <a/ b.h>\n"),
        ("a.c", "__asm {\nmov a, b\nret\n}\n", "__asm {\nmov a, b ret\n}\n"),
        ("a.swift", "let a = try! f()\n", "let a = try !f()\n"),
        ("a.swift", "@Foo (a) var b\n", "@Foo(a) var b\n"),
        ("a.rb", "def a=(b)\nend\n", "def a = (b)\nend\n"),
        ("a.rb", "h = {:a= => 1}\n", "h = {:a = => 1}\n"),
        ("a.rb", "a.b\n\n  .c\n", "a.b\n  .c\n"),
        ("a.rb", "# encoding: binary\nx\n", "\n\n# encoding: binary\nx\n"),
        ("a.py", "# coding: latin-1\nx\n", "\n\n# coding: latin-1\nx\n"),
        ("a.php", "<?php __halt_compiler();a + b\n", "<?php __halt_compiler();a+b\n"),
        ("a.php", "<?php\n/**\n * @Route(\"/a b\")\n */\nfunction f(){}\n", "<?php\n/**\n * @Route(\"/a  b\")\n */\nfunction f(){}\n"),
        ("a.php", "<?php $a = \"${b[\"c + d\"]}\";\n", "<?php $a = \"${b[\"c+d\"]}\";\n"),
        ("a.sql", "select count(*) from t;\n", "select count (*) from t;\n"),
        ("a.sql", "select q'[it's a + b, it's]' from d;\n", "select q'[it's a+b, it's]' from d;\n"),
        ("a.sql", "/* a /* b */ it's */ select 'a + b'; -- '\n", "/* a /* b */ it's */ select 'a+b'; -- '\n"),
        ("a.sql", "/*!50001 select 'a b' */;\n", "/*!50001 select 'a  b' */;\n"),
        ("a.sql", "select * from t_{{ a }};\n", "select * from t_ {{ a }};\n"),
        ("a.sql", "select * from ${a}_b;\n", "select * from ${a} _b;\n"),
        ("a.sql", ".mode csv\n.import a b\n", ".mode csv .import a b\n"),
        ("a.sql", "COPY t FROM stdin WITH CSV;\n1,a b\n2,c\n\\.\n", "COPY t FROM stdin WITH CSV;\n1, a  b\n2,c\n\\.\n"),
        ("a.sql", "select r'''it's a + b it's''';\n", "select r'''it's a+b it's''';\n"),
        ("a.toml", "[[a]]\n", "[[a] ]\n"),
        ("a.toml", "[a]\n", "[\na\n]\n"),
        ("a.dart", "@a (b, c) f(){}\n", "@a(b, c) f(){}\n"),
        ("a.html", "<PRE>\na\n</PRE>\n", "<PRE>\n\na\n</PRE>\n"),
        ("a.html", "<input value='a\nb'>\n", "<input value='a \n\nb'>\n"),
        ("a.html", "<p>5\" nail</p>\n<script>x=\"\";y=`\"\na\nb`</script>\n", "<p>5\" nail</p>\n<script>x=\"\";y=`\"\na\n\nb`</script>\n"),
        ("a.xml", "<?xml version='1.0'?>\n<a>b\nc</a>\n", "<?xml version='1.0'?>\n<a>b\n\nc</a>\n"),
        ("a.pl", "print 'a\nb';\n", "print 'a\n\nb';\n"),
        ("a.pl", "print << \"E\";\na\nE\n", "print << \"E\";\na \nE\n"),
        ("a.pl", "print q{\na\n};\n", "print q{\na \n};\n"),
        ("a.pl", "x();\n\n=pod\n\na\n\n=cut\n__DATA__\na\n", "x();\n\n=pod\n\na\n\n=cut\n__DATA__\n\na\n"),
        ("a.nix", "x = ''\n a\n b\n'';\n", "x = ''\n a\n\n b\n'';\n"),
        ("a.ps1", "$a = @'\nb\n'@\n", "$a = @'\nb\n\n'@\n"),
        ("a.ps1", "a `\n -b `\n -c\n", "a `\n -b ` \n -c\n"),
        ("a.lua", "a = [==[\nb\n]==]\n", "a = [==[\nb \n]==]\n"),
        ("a.scala", "val a = b\n{ c }\n", "val a = b\n\n{ c }\n"),
        ("a.tf", "a = <<END\nend\nb\nEND\n", "a = <<END\nend\n\nb\nEND\n"),
        ("a.rst", "a\nb\n", "a\n\nb\n"),
        ("a.mdx", "a\nb\n", "a  \nb\n"),
        ("a.Rmd", "a\nb\n", "a  \nb\n"),
        ("a.http", "POST /a\nA: b\nC: d\n", "POST /a\nA: b\n\nC: d\n"),
        ("a.yaml.j2", "a: |\n  b\n  c\n", "a: |\n  b\n\n  c\n"),
        ("a.sh.in", "a\n", "a\r\n"),
        ("Dockerfile", "# syntax=a\nFROM b\n", "\n# syntax=a\nFROM b\n"),
        ("Dockerfile", "# escape=`\nFROM b\n", "\n# escape=`\nFROM b\n"),
        ("Dockerfile", "RUN cat << E\na\nE\n", "RUN cat << E\n\na\nE\n"),
        ("Makefile", "a:\n", "a:\n\t\n"),
        (".env", "A='b\nc'\n", "A='b\n\nc'\n"),
        ("t.stderr", "a\nb\n", "a \n\nb\n"),
        ("a.sh", "[[ $a =~\t(b|c) ]]\n", "[[ $a =~\t(b | c) ]]\n"),
        ("a.sh", "cat <<E-F\nE\na  b\nE-F\n", "cat <<E-F\nE\na b\nE-F\n"),
        ("a.sh", "a=([b c]=1)\n", "a=([b  c]=1)\n"),
        ("a.sh", "cat <<E\na\\\nE\nb  c\nE\n", "cat <<E\na\\\nE\nb c\nE\n"),
        ("a.zsh", "ls *(a|b)\nls x(a|b)\n", "ls *(a|b)\nls x(a | b)\n"),
        ("a.yml", "#cloud-config\na: 1\n", "\n#cloud-config\na: 1\n"),
        ("a.md", "[a](b \"c d\")\n", "[a](b \"c  d\")\n"),
        ("a.md", "[a](<b c>)\n", "[a](<b  c>)\n"),
        ("a.md", "---\na: 1\n---\n", "\n---\na: 1\n---\n"),
        ("a.md", "::: tip\na\n:::\n", "::: tip a :::\n"),
        ("a.md", "!!! note\n    a\n", "!!! note a\n"),
        ("a.md", "{% highlight py %}\nif a:\n  b\n{% endhighlight %}\n", "{% highlight py %}\nif a:\nb\n{% endhighlight %}\n"),
        ("a.md", "- [ ] a\n", "- [  ] a\n"),
        ("a.md", "term\n: def\n", "term : def\n"),
        ("a.go", "//go:build a\n\npackage b\n", "//go:build a\npackage b\n"),
        ("a.go", "package b\n// #include <a.h>\nimport \"C\"\n", "package b\n// #include <a.h>\n\nimport \"C\"\n"),
        ("a.html", "<b>a</b><i>b</i>\n", "<b>a</b>\n<i>b</i>\n"),
        ("a.html", "<p style=\"white-space: pre\">a b</p>\n", "<p style=\"white-space: pre\">a  b</p>\n"),
        ("a.html", "<a b=\"c > d\">\n", "<a b=\"c >  d\">\n"),
        ("a.html", "<script>\n// a\nb()\n</script>\n", "<script>\n// a b()\n</script>\n"),
        ("a.html", "{{ f('a b') }}\n", "{{ f('a  b') }}\n"),
        ("a.html", "<a b=c />\n", "<a b=c/>\n"),
        ("a.xml", "<a>b</a>\n", "<a> b</a>\n"),
        ("a.xml", "<a> </a>\n", "<a>  </a>\n"),
        ("a.xml", "<a>\nb\n</a>\n", "<a>\nb\n  </a>\n"),
        ("a.xyz", "# 5\" nail\na = \"b\nc\"\n# 6\" nail\n", "# 5\" nail\na = \"b\n\nc\"\n# 6\" nail\n"),
        ("a.md", "[a]: b \"c d\"\n", "[a]: b \"c  d\"\n"),
        ("a.kt", "a = this@B\nval c\n", "a = this@B val c\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_comma_that_may_mean_something_is_not_layout() {
    check(false, &[
        ("a.py", "a = (b)\n", "a = (\n b,\n)\n"),
        ("a.py", "return (b)\n", "return (\n b,\n)\n"),
        ("a.py", "a()\n(b)\n", "a()\n(\n b,\n)\n"),
        ("a.py", "a = (lambda b, c: d)\n", "a = (\n lambda b, c: d,\n)\n"),
        ("a.py", "a[b]\n", "a[\n b,\n]\n"),
        ("a.py", "a = b\n", "a = b, \n"),
        ("a.py", "f('a' 'b')\n", "f('a',\n 'b')\n"),
        ("a.rs", "type A = (B<C, D>);\n", "type A = (\n B<C, D>,\n);\n"),
        ("a.rs", "type A = &'a (B);\n", "type A = &'a (\n B,\n);\n"),
        ("a.rs", "mine!(f(a));\n", "mine!(f(\n a,\n));\n"),
        ("a.rs", "f(a);\n", "f(a,);\n"),
        ("a.js", "a = [b,]\n", "a = [\n b,,\n]\n"),
        ("a.js", "a = []\n", "a = [\n,\n]\n"),
        ("a.js", "f(() => { a() })\n", "f(() => {\n a(),\n})\n"),
        ("a.py", "f(a for a in b)\n", "f(\n a for a in b,\n)\n"),
        ("a.tsx", "f(<T>(a) => a)\n", "f(<\n T,\n>(a) => a)\n"),
        ("a.json", "[1]\n", "[\n 1,\n]\n"),
        ("a.c", "F(a);\n", "F(\n a,\n);\n"),
    ]);
}

#[test]
fn a_real_edit_leaves_other_runs_alone() {
    let old = "fn f() {\n  a( 1 );\n    keep();\n    b(2);\n    keep();\n  c( 3 );\n}\n";
    let new = "fn f() {\n    a(1);\n    keep();\n    b(20);\n    keep();\n    c(3);\n}\n";
    assert_eq!(verdicts("a.rs", old.as_bytes(), new.as_bytes()), [true, false, true]);
}

#[test]
fn an_edit_that_changes_how_a_distant_line_is_read_is_not_layout() {
    let (old, new) = ("a | b\n-|-\nc | d\n", "a | b\n- | -\nc | d\n");
    assert_eq!(verdicts("a.md", old.as_bytes(), new.as_bytes()), [false]);
    // Only with its definition is the first line a link.
    let (old, new) = ("[a]\n\nb\n\n[a]: c\nd\n", "[a]\n\nb\n\n[a]: c d\n");
    assert_eq!(verdicts("a.md", old.as_bytes(), new.as_bytes()), [false]);
}

#[test]
fn a_rewrap_that_the_diff_splits_is_layout() {
    let old = "f(g(\n    a\n), h(\n    a\n));\nkeep();\nb(1);\n";
    let new = "f(g(a), h(\n    a\n),\n);\nkeep();\nb(2);\n";
    assert_eq!(
        verdicts("a.rs", old.as_bytes(), new.as_bytes()).split_last().map(|(_, rest)| rest.contains(&false)),
        Some(false)
    );
    let (old, new) = ("a();\nb();\na(); b();\nkeep();\nc(1);\n", "a(); b();\na();\nb();\nkeep();\nc(2);\n");
    assert_eq!(verdicts("a.c", old.as_bytes(), new.as_bytes()), [true, true, false]);
}
