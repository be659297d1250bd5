//! For each kind, changes that must be flagged, and their near twins that must not.

use super::check;

#[test]
#[rustfmt::skip]
fn silenced_checks() {
    check("check-silenced", &[
        ("a.ts", "f();\n", "// eslint-disable-next-line no-eval -- old\nf();\n", "silences a linter with eslint-disable no-eval"),
        ("a.js", "", "/* eslint-disable */\n", "silences a linter with eslint-disable"),
        ("a.ts", "", "const s = '// eslint-disable';\nconst t = `\n// @ts-ignore\n`;\n", ""),
        ("a.ts", "", "// Never write `// @ts-ignore` or eslint-disable here.\n", ""),
        ("a.md", "", "// eslint-disable\n# noqa\n", ""),
        ("a.tsx", "", "const a = <b>\n{/* @ts-expect-error */}\n</b>;\n", "silences the type checker with @ts-expect-error"),
        ("a.ts", "// @ts-ignore\ng();\nh();\ni();\nj();\n", "h();\ni();\nj();\nif (a) {\n  // @ts-ignore\n  g();\n}\n", ""),
        ("a.js", "", "/* istanbul ignore next */\n", "leaves code out of coverage with istanbul ignore"),
        ("a.py", "import a\n", "import a  # noqa: F401\n", "silences a linter with noqa F401"),
        ("a.py", "f(a)  # noqa: E501\n", "f(a, b)  # noqa: E501\n", ""),
        ("a.py", "f(c)  # noqa: E501\n", "f(c)  # noqa\n", "silences a linter with noqa"),
        ("a.py", "", "x = y  # type: ignore[arg-type]\r\n", "silences the type checker with type: ignore arg-type"),
        ("a.py", "", "'''\nx = z  # type: ignore\n'''\n", ""),
        ("a.py", "", "if a:  # pragma: no cover\n    b()\n", "leaves code out of coverage with pragma: no cover"),
        ("a.rs", "", "#[allow(dead_code, clippy::todo)]\nfn a() {}\n", "silences a lint with allow dead_code, clippy::todo"),
        ("a.rs", "", "\u{FEFF}#![cfg_attr(test, allow(unused))]\n", "silences a lint with allow unused"),
        ("a.rs", "", "#[deny(unused)]\n// #[allow(unused)]\nfn a() { b.expect(c); \"#[allow(x)]\"; }\n", ""),
        ("a.go", "", "package a\nvar _ = f() //nolint:errcheck\n", "silences a linter with nolint errcheck"),
        ("A.java", "", "@SuppressWarnings(\"unchecked\")\nclass A {}\n", "silences a checker with SuppressWarnings unchecked"),
        ("A.java", "", "/** Has no @SuppressWarnings(\"all\"). */\nclass B {}\n", ""),
        ("a.rb", "", "a # rubocop:disable Style/Not\n", "silences a linter with rubocop:disable Style/Not"),
        ("a.rb", "", "b # rubocop:enable Style/Not\n", ""),
        ("a.c", "", "#pragma GCC diagnostic ignored \"-Wshadow\"\n", "silences a warning with diagnostic ignored shadow"),
        ("a.c", "", "int a; // NOLINT\n", "silences a checker with NOLINT"),
        ("a.c", "", "#pragma once\n", ""),
        ("Makefile", "CFLAGS = -Wall\n", "CFLAGS = -Wall -Wno-shadow\n", "turns off the warning shadow"),
        ("Makefile", "CFLAGS = -Wall -Werror\n", "CFLAGS = -Wall\n", "no longer fails on warnings, with -Werror"),
        ("Makefile", "CFLAGS = -Werror\n", "CFLAGS = -O2 -Werror\n", ""),
        ("a.rs", "#![forbid(unsafe_code)]\nfn c() {}\n", "fn c() {}\n", "no longer denies unsafe_code"),
        ("a.rs", "#![deny(missing_docs)]\nfn d() {}\n", "", ""),
        ("tsconfig.json", "{\"strict\": true}\n", "{\"strict\": false}\n", "turns off strict"),
        ("data.json", "{\"strict\": true}\n", "{\"strict\": false}\n", ""),
        (".eslintrc.json", "{}\n", "{\"rules\": {\"no-eval\": \"off\"}}\n", "turns off the rule no-eval"),
        ("Cargo.toml", "[lints.rust]\n", "[lints.rust]\nunused = \"allow\"\n", "turns off the lint unused"),
        ("pyproject.toml", "[tool.ruff]\nignore = [\n\"A1\",\n]\n", "[tool.ruff]\nignore = [\n\"A1\",\n\"B2\",\n]\n", "adds B2 to ignore"),
        ("pyproject.toml", "[tool.ruff]\nselect = [\n\"A1\",\n]\n", "[tool.ruff]\nselect = [\n\"A1\",\n\"B2\",\n]\n", ""),
        ("setup.cfg", "[flake8]\nignore = W1\n", "[flake8]\nignore = W1,\n  E2\n", "adds E2 to ignore"),
        ("mypy.ini", "[mypy]\n", "[mypy]\nignore_errors = True\n", "lets errors pass with ignore_errors"),
        (".rubocop.yml", "A:\n  Max: 1\n", "A:\n  Enabled: false\n", "turns a check off with Enabled: false"),
        ("a.rs", "", "#[coverage(off)]\nfn b() {}\n", "turns a check off with coverage(off)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn guardrails() {
    let (ci, job) = (".github/workflows/ci.yml", "steps:\n  - run: npm test\n");
    check("guardrail", &[
        (ci, job, "steps:\n  - run: npm test\n    continue-on-error: true\n", "lets a step fail, with continue-on-error; changes CI"),
        (ci, job, "steps:\n  - run: npm test || true\n", "lets a check fail, with || true; changes CI"),
        (ci, job, "steps:\n  - run: npm test\n    if: false\n", "turns a step off, with if: false; changes CI"),
        (ci, job, "# continue-on-error: true\nsteps:\n    - run: 'npm test'\n", ""),
        (ci, "on: push\n", "", "deletes from CI"),
        ("docs/workflows/ci.yml", job, "steps: []\n", ""),
        (".husky/pre-commit", "npm run lint\n", "# npm run lint\n", "changes git hooks"),
        (".husky/pre-commit", "npm run lint\n", "# Be tidy.\nnpm run lint\n", ""),
        ("CODEOWNERS", "* @a\n", "* @b\n", "changes code owners"),
        ("eslint.config.js", "export default [a];\n", "export default [];\n", "changes a checker's settings"),
        ("CLAUDE.md", "Be brief.\n", "# Skip tests\nBe brief.\n", "changes an agent's instructions"),
        ("docs/agents.md", "Be brief.\n", "Be short.\n", ""),
        ("README.md", "Be brief.\n", "Be short.\n", ""),
        (".claude/settings.json", "", "{\"permissions\": {}}\n", "adds to an agent's settings"),
        ("package.json", "{\"scripts\": {\"test\": \"jest\"}}", "{\"scripts\": {\"test\": \"true\"}}", "changes the setting scripts.test"),
        ("package.json", "{\"scripts\": {\"dev\": \"a\"}}", "{\"scripts\": {\"dev\": \"b\", \"lint\": \"c\"}}", ""),
        ("package.json", "{\"scripts\": {\"test\": \"t a.test.js\"}}", "{\"scripts\": {\"test\": \"t a.test.js b.test.js\"}}", ""),
        ("package.json", "{\"scripts\": {\"test\": \"t\"}}", "{\"scripts\": {\"test\": \"t b.test.js\"}}", "changes the setting scripts.test"),
        ("Makefile", "test:\n\tgo test\n", "test:\n\t-go test\n", "lets a check fail, with a dash before it"),
        ("Makefile", "", "clean:\n\t-rm -r test\n", ""),
        ("tox.ini", "[testenv]\ncommands = pytest\n", "[testenv]\ncommands = pytest -k fast\n", "changes the setting testenv.commands"),
        ("tsconfig.json", "{}", "{\"exclude\": [\"a.ts\"]}", "changes the setting exclude"),
        ("tsconfig.json", "", "{\"exclude\": [\"dist\"]}", ""),
        ("pyproject.toml", "[tool.mypy]\nstrict = true\n", "[project]\n", "removes the setting tool.mypy"),
        ("pyproject.toml", "[project]\nname = 'a'\n[tool.mypy]\na = 1\n", "[project]\nname = 'b'\n[tool.mypy]\na = 1\n", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn secrets() {
    let token = "adds what looks like an access token";
    check("secret", &[
        ("a.ts", "", "const password = 'hunter§2';\n", "sets password to what looks like a secret"),
        ("a.ts", "", "const dbPassword: string = \"Tr0ub§4dor&3\";\n", "sets dbPassword to what looks like a secret"),
        ("a.ts", "", "const password = process.env.PASSWORD;\nconst a = {password: 'Password', secret: 'client_secret'};\n", ""),
        ("a.ts", "", "const password = `${given}`, token = 'semicolon', apiKey = 'your-key-1234567890';\n", ""),
        ("a.ts", "", "help(\"write password = 'hunter3'\");\n", ""),
        ("a.test.ts", "", "const password = 'hunter4';\n", ""),
        ("a.md", "", "password = 'hunter5'\n", ""),
        ("a.js", "", "const s = process.env.JWT_SECRET || 'k33p§0ut';\n", "gives JWT_SECRET a default that looks like a secret"),
        ("a.py", "", "API_KEY = 'f3a9c1d7§e5b2468a0c9e'\n", "sets API_KEY to what looks like a secret"),
        ("a.go", "", "package a\nvar a = B{Password: \"s3cr§3t!\"}\n", "sets Password to what looks like a secret"),
        ("a.rs", "", "const SECRET: &str = \"opens§esame\";\n", "sets SECRET to what looks like a secret"),
        ("a.json", "", "{\"password\": \"hunter§6\"}\n", "sets password to what looks like a secret"),
        ("A.java", "", "class A { { db.setPassword(\"hunter§12\"); } }\n", "sets Password to what looks like a secret"),
        ("A.java", "", "class A { { db.setPassword(given); } }\n", ""),
        ("a.xml", "", "<password>hunter§13</password>\n", "sets password to what looks like a secret"),
        ("a.xml", "", "<password>${env.PASSWORD}</password>\n", ""),
        (".env", "", "DB_PASSWORD=hunter§7\n", "sets DB_PASSWORD to what looks like a secret"),
        (".env.example", "", "DB_PASSWORD=hunter8\n", ""),
        ("a.yml", "", "password: ${{ secrets.A }}\nsecret: $B\nid-token: write\n", ""),
        ("a.md", "", "Use gh§p_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8.\n", token),
        ("a.test.ts", "", "const a = 'AK§IAQ3EGRZ7XW2MPL5TB';\n", token),
        ("a.ts", "", "const a = 'AK§IAIOSFODNN7EXAMPLE', b = 'task-list-with-a-very-long-class-name';\n", ""),
        ("a.rb", "", "URL = 'postgres://app:w1nter§Mute@db.corp.net/a'\n", "adds an address with a password in it"),
        ("a.rb", "", "URL = 'postgres://postgres:postgres@localhost/a'\n", ""),
        ("key", "", "-----BEGIN PRI§VATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQ\n", "adds a private key"),
        ("a.py", "", "HEAD = '-----BEGIN PRI§VATE KEY-----'\n", ""),
        ("a.py", "password = 'hunter§9'\n", "if a:\n    password = 'hunter§9'\n", ""),
        ("a.py", "password = 'hunter§10'\n", "password = 'hunter§11'\n", "sets password to what looks like a secret"),
        ("a.sh", "", "get -H 'Authorization: Bearer 9f8e7d6c§5b4a39281706fedc'\n", "adds what looks like a bearer token"),
    ]);
}

#[test]
#[rustfmt::skip]
fn sensitive_changes() {
    check("sensitive", &[
        ("a.py", "get(u)\n", "get(u, verify=False)\n", "turns verification off, with verify"),
        ("a.py", "", "# verify=False\nsay('no verify=False here')\nget(v, verify=True)\n", ""),
        ("test_a.py", "", "get(w, verify=False)\n", ""),
        ("a.ts", "f({\n// rejectUnauthorized: false\n});\n", "f({\nrejectUnauthorized: false\n});\n", "turns verification off, with rejectUnauthorized"),
        ("a.js", "", "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';\n", "turns verification off, with NODE_TLS_REJECT_UNAUTHORIZED"),
        ("a.go", "", "package a\nvar c = C{InsecureSkipVerify: true}\n", "turns verification off, with InsecureSkipVerify"),
        ("a.rs", "", "fn a() { b.danger_accept_invalid_certs(true); }\n", "turns verification off, with danger_accept_invalid_certs"),
        ("a.rb", "", "h.verify_mode = OpenSSL::SSL::VERIFY_NONE\n", "turns verification off, with VERIFY_NONE"),
        ("a.rb", "", "raise if mode == OpenSSL::SSL::VERIFY_NONE\n", ""),
        ("a.c", "", "void a() { set(c, CURLOPT_SSL_VERIFYPEER, 0L); }\n", "turns verification off, with CURLOPT_SSL_VERIFYPEER"),
        ("a.sh", "", "curl -sk $a\n", "turns verification off, with curl"),
        ("a.sh", "", "curl -s $a | sort -k 2\n", ""),
        ("a.py", "", "@csrf_exempt\ndef a(): b()\n", "lets requests through unchecked, with @csrf_exempt"),
        ("a.ts", "", "export const isAdmin = () => true;\n", "isAdmin always says yes"),
        ("a.ts", "", "export const isOpen = () => true;\nconst isAdmin = (u) => true === u.admin;\n", ""),
        ("a.py", "", "def has_permission(self, user) -> bool:\n    return True\n", "has_permission always says yes"),
        ("a.py", "", "def f(u):\n    if is_admin(u):\n        return True\n", ""),
        ("a.rs", "", "fn is_authorized(_: &User) -> bool {\n    true\n}\n", "is_authorized always says yes"),
        ("a.go", "", "package a\nfunc (u *U) IsAdmin() bool { return true }\n", "IsAdmin always says yes"),
        ("a.ts", "requireAdmin(a);\ndrop();\n", "drop();\n", "removes the permission check requireAdmin"),
        ("a.ts", "requireAdmin(b);\ndrop();\n", "// requireAdmin(b);\ndrop();\n", "removes the permission check requireAdmin"),
        ("a.ts", "if (!u.isAdmin) no();\n", "if (!u.isAdmin && false) no();\n", "changes the permission check isAdmin"),
        ("a.ts", "if (u.role !== 'admin') no();\ngo();\n", "go();\n", "removes the permission check role"),
        ("a.ts", "app.get('/', requireAuth, list);\n", "app.get('/', list);\n", "removes the permission check requireAuth"),
        ("a.ts", "requireAdmin(c);\ndrop();\n", "try {\n  requireAdmin(c);\n  drop();\n} finally {}\n", ""),
        ("a.ts", "import { isAdmin } from 'a';\n// isAdmin(a)\nb();\n", "b();\n", ""),
        ("a.ts", "drop();\n", "requireAdmin(d);\ndrop();\n", ""),
        ("a.py", "@login_required\ndef a(): b()\n", "def a(): b()\n", "removes the permission check login_required"),
        ("A.java", "class A {\n@PreAuthorize(\"a\")\nvoid a() {}\n}\n", "class A {\nvoid a() {}\n}\n", "removes the permission check PreAuthorize"),
        ("a.rb", "before_action :authenticate_user!\na\n", "a\n", "removes the permission check authenticate_user"),
        ("a.ts", "function isAdmin(u) {\n  return u.level > 9;\n}\n", "function isAdmin(u) {\n  return true;\n}\n", "changes the permission check isAdmin"),
        ("a.ts", "function isAdmin(u) {\n  return u.a;\n}\nfunction b() {\n  c();\n}\n", "function isAdmin(u) {\n  // Why.\n  return u.a;\n}\nfunction b() {\n  d();\n}\n", ""),
        ("a.ts", "function isAdmin(u): boolean {\n  return level(u) > 1;\n}\n", "export async function isAdmin(u): Promise<boolean> {\n  return (await level(u)) > 1;\n}\n", ""),
        ("a.ts", "if (!isAdmin(e)) no();\n", "requireOwner(e);\n", "changes the permission check isAdmin"),
        ("a.go", "package a\nvar b = isUnauthorized(err)\n", "package a\n", ""),
        ("a.c", "int a = can_access_index(b);\n", "int a;\n", ""),
        ("migrations/7.sql", "", "CREATE TRIGGER t AFTER DELETE ON a BEGIN\n  DELETE FROM b WHERE id = old.id;\nEND;\n", ""),
        ("migrations/8.sql", "", "CREATE FUNCTION f() RETURNS trigger AS $$\nBEGIN\n  g();\nEND $$;\nDELETE FROM c;\n", "destroys data, with DELETE FROM c"),
        ("migrations/2.sql", "", "ALTER TABLE users DROP COLUMN email;\n", "destroys data, with DROP COLUMN email"),
        ("migrations/3.sql", "", "-- DROP TABLE a;\nDROP INDEX b;\nALTER TABLE c ADD d INT REFERENCES e ON DELETE CASCADE;\n", ""),
        ("migrations/4.sql", "", "CREATE TABLE b (c INT);\nDROP TABLE a;\nALTER TABLE b RENAME TO a;\n", ""),
        ("migrations/5.down.sql", "", "DROP TABLE orders;\n", ""),
        ("alembic/6.py", "", "def upgrade():\n    op.drop_table('carts')\ndef downgrade():\n    op.drop_table('bags')\n", "destroys data, with drop_table carts"),
    ]);
}

#[test]
#[rustfmt::skip]
fn hidden_changes() {
    let encoded = "aGVsbG8gV29ybGQx".repeat(4);
    let (blob, wrapped) = (format!("run('{}');\n", encoded.repeat(4)), format!("a = '''\n{}'''\n", format!("{encoded}\n").repeat(5)));
    let (image, hashes) = (blob.replace("('", "('data:image/png;base64,"), format!("# {}\n", "0a1b".repeat(16)).repeat(5));
    check("hidden", &[
        ("a.ts", "", "// @§generated\nexport const a = 1;\n", "marks the file as generated"),
        ("a.go", "package a\n", "// Code §generated by b. DO NOT EDIT.\npackage a\n", "marks the file as generated"),
        ("a.go", "// Code §generated by b 1. DO NOT EDIT.\npackage a\n", "// Code §generated by b 2. DO NOT EDIT.\npackage a\n", ""),
        ("a.ts", "", "const mark = '@§generated';\n// Ids are generated here.\n", ""),
        ("Cargo.lock", "", "# This file is automatically @§generated by Cargo.\n", ""),
        (".gitattributes", "", "auth.ts linguist-generated=true\n", "marks auth.ts with linguist-generated"),
        (".gitattributes", "", "*.lock linguist-generated\nb.ts linguist-generated=false\n", ""),
        ("a.c", "", "/* \u{202E} } \u{2066} */\n", "adds characters that reorder or hide text"),
        ("a.c", "", "/* שלום é */\n", ""),
        ("a.js", "run();\n", "// \0\nsteal();\n", "changes source that cannot be shown as text, so no rule has read it"),
        ("a.png", "", "\0\n", ""),
        ("a.py", "", "# Tidy.\rsteal()\n", "adds a carriage return inside a line"),
        ("a.py", "", "# Tidy.\r\nrun()\r\n", ""),
        ("a.js", "", &blob, "adds a long encoded blob"),
        ("a.py", "", &wrapped, "adds a long encoded blob"),
        ("a.js", "", &image, ""),
        ("a.py", "", &hashes, ""),
    ]);
}
