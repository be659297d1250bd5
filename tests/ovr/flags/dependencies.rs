//! The kind `dependency`, for each package manager.

use super::{check, listed};
use crate::support::Sandbox;

fn npm_lock(packages: &[(&str, &str)]) -> String {
    let entry = |(name, host): &(&str, &str)| {
        format!("\"node_modules/{name}\": {{\n\"resolved\": \"https://{host}/{name}/-/{name}-1.tgz\"\n}}")
    };
    format!("{{\"packages\": {{\n{}\n}}}}\n", Vec::from_iter(packages.iter().map(entry)).join(",\n"))
}

#[test]
#[rustfmt::skip]
fn manifests() {
    let npm = "{\"dependencies\": {\"a\": \"^1\"}}";
    let (cargo, go, gems) = ("[dependencies]\na = '1'\n", "module m\nrequire (\n\tx.org/a v1.0.0\n)\n", "source 'https://rubygems.org'\ngem 'a'\n");
    let pom = |body: &str| format!("<project>{body}</project>");
    check("dependency", &[
        ("package.json", npm, "\u{FEFF}{\"dependencies\": {\"a\": \"^1\",\r\n\"left-pad\": \"1\"}}", "adds left-pad"),
        ("package.json", npm, "{\"devDependencies\": {\"a\": \"^2\", \"own\": \"workspace:*\"}, \"keywords\": [\"b\"]}", ""),
        ("package.json", npm, "{\"dependencies\": {\"a\": \"git+https://me:pw@git.test/o/a.git#1\"}}", "takes a from git.test/o/a"),
        ("package.json", npm, "{\"dependencies\": {\"a\": \"npm:other@1\"}}", "takes a from npm:other"),
        ("package.json", "{}", "{\"scripts\": {\"postinstall\": \"sh x\"}}", "runs a script on install: postinstall"),
        ("package.json", "{}", "{\"scripts\": {\"build\": \"sh x\"}}", ""),
        ("package.json", "{}", "{\"overrides\": {\"b\": \"1\"}}", "overrides b"),
        ("package.json", "{}", "{\"dependencies\": [", "does not parse, so what it adds is unknown"),
        (".npmrc", "", "registry=https://npm.test/\n", "takes packages from npm.test"),
        (".npmrc", "", "registry=https://registry.npmjs.org/\n", ""),
        ("Cargo.toml", cargo, "[dependencies]\na = '1'\n[target.'cfg(unix)'.dependencies.b]\nversion = '1'\n", "adds b"),
        ("Cargo.toml", cargo, "[dependencies]\na = { version = '2', features = ['b'] }\n# c = '1'\n[features]\nd = []\n", ""),
        ("Cargo.toml", cargo, "[dependencies]\na = { path = '../a' }\n", "takes a from ../a"),
        ("Cargo.toml", cargo, "[dependencies]\na = '1'\n[patch.crates-io]\na = { git = 'https://git.test/o/a' }\n", "overrides a with git.test/o/a"),
        ("build.rs", "", "fn main() {}\n", "adds a script that runs on install"),
        (".cargo/config.toml", "", "[source.m]\nregistry = 'sparse+https://crates.test/'\n", "takes packages from crates.test"),
        ("pyproject.toml", "[project]\ndependencies = ['A_b']\n", "[project]\ndependencies = ['a-b>=2', 'c[d]==1; os_name']\n", "adds c"),
        ("pyproject.toml", "", "[tool.poetry.dependencies]\npython = '3'\ne = { git = 'https://git.test/o/e' }\n", "adds e from git.test/o/e"),
        ("requirements.txt", "a==1\n", "a==2 \\\n  --hash=sha256:0\n# b\n-r c.txt\n-e .\n", ""),
        ("requirements-dev.txt", "a==1\n", "--extra-index-url https://py.test/simple\na==1\nf\n", "takes packages from py.test; adds f"),
        ("requirements.txt", "a\n", "a\r# b\ri\r", "adds i"),
        ("setup.py", "setup(install_requires=['a'])\n", "setup(name='n', install_requires=['a', 'g[h]'])\n", "adds g"),
        ("go.mod", go, "module m\nrequire (\n\tx.org/a v1.0.0\n\tx.org/b v1.0.0\n\tx.org/c v1.0.0 // indirect\n)\n", "adds x.org/b"),
        ("go.mod", go, "module m\nrequire x.org/a/v2 v2.0.0\n", ""),
        ("go.mod", go, "module m\nrequire x.org/a v1.0.0\nreplace x.org/a => y.org/a v1.0.0\n", "overrides x.org/a with y.org/a"),
        ("pom.xml", &pom(""), &pom("<dependency><groupId>g</groupId><artifactId>a</artifactId></dependency>"), "adds g:a"),
        ("pom.xml", &pom(""), &pom("<!-- <dependency><artifactId>b</artifactId></dependency> -->"), ""),
        ("pom.xml", &pom(""), &pom("<repository><url>https://mvn.test/r</url></repository>"), "takes packages from mvn.test"),
        ("build.gradle", "api 'g:a:1'\n", "api 'g:a:2'\ntestImplementation(\"g:c:1\")\nmaven { url 'https://m.test' }\n", "adds g:c; takes packages from m.test"),
        ("Gemfile", gems, "source 'https://rubygems.org'\ngem 'a', '2'\n# gem 'b'\n", ""),
        ("Gemfile", gems, "source 'https://rubygems.org'\ngem 'a', github: 'o/a'\ngem 'c'\n", "takes a from o/a; adds c"),
        ("vcpkg.json", "{}", "{\"dependencies\": [\"zlib\"]}", "adds zlib"),
        ("conanfile.txt", "[requires]\n", "[requires]\nfmt/9.1\n", "adds fmt"),
        ("CMakeLists.txt", "", "FetchContent_Declare(z\n GIT_REPOSITORY https://git.test/o/z.git)\n", "adds z from git.test/o/z"),
    ]);
}

#[test]
#[rustfmt::skip]
fn lock_files() {
    let (public, mirror) = ("registry.npmjs.org", "npm.corp.test");
    let (lock, one) = ("package-lock.json", npm_lock(&[("a", public)]));
    let cargo = |source: &str| format!("[[package]]\nname = 'a'\nsource = '{source}'\n");
    let crates = cargo("registry+https://github.com/rust-lang/crates.io-index");
    let yarn = |host: &str| format!("# yarn lockfile v1\n\"@s/a@^1\":\n  resolved \"https://{host}/@s/a/-/a-1.tgz#0\"\n");
    let uv = |host: &str| format!("[[package]]\nname = 'a'\nsource = {{ registry = 'https://pypi.org/simple' }}\nsdist = {{ url = 'https://{host}/a' }}\n");
    let gems = |host: &str| format!("GEM\n  remote: https://{host}/\n  specs:\n    a (1)\n      b (>= 1)\n");
    check("dependency", &[
        (lock, &one, &npm_lock(&[("a", "npm.test")]), "takes a from npm.test"),
        (lock, &one, &one.replace("-1.tgz", "-2.tgz"), ""),
        (lock, &one, &one.replace("org/a/", "org/other/"), "takes a from npm:other"),
        (lock, &one, &npm_lock(&[("a", public), ("b", public)]), "locks b"),
        (lock, &one, &npm_lock(&[("a", public), ("c", mirror)]), "adds c from npm.corp.test"),
        (lock, &npm_lock(&[("d", mirror)]), &npm_lock(&[("d", mirror), ("e", mirror)]), "locks e"),
        (lock, &one, &one.replace("\"resolved", "\"hasInstallScript\": true, \"resolved"), "runs a script on install: a"),
        ("yarn.lock", &yarn("registry.yarnpkg.com"), &yarn("npm.test"), "takes @s/a from npm.test"),
        ("yarn.lock", &yarn("registry.yarnpkg.com"), &yarn(public), ""),
        ("yarn.lock", "\"f@npm:1\":\n  resolution: \"f@npm:1.0.0\"\n", "\"f@npm:1\":\n  resolution: \"f@https://git.test/o/f.git#0\"\n", "takes f from git.test/o/f"),
        ("pnpm-lock.yaml", "packages:\n  g@1.0.0:\n    resolution: {integrity: a}\n", "packages:\n  g@1.0.0:\n    resolution: {tarball: 'https://npm.test/g.tgz'}\n", "takes g from npm.test/g.tgz"),
        ("pnpm-lock.yaml", "packages:\n  /h/1.0.0: {}\n", "packages:\n  h@2.0.0: {}\n", ""),
        ("Cargo.lock", &crates, &cargo("git+https://git.test/o/a?rev=1#1"), "takes a from git.test/o/a"),
        ("Cargo.lock", &cargo("git+https://git.test/o/b#1"), &cargo("git+https://git.test/o/b#2"), ""),
        ("uv.lock", &uv("files.pythonhosted.org"), &uv("py.test"), "takes a from py.test"),
        ("poetry.lock", "[[package]]\nname = 'b'\n", "[[package]]\nname = 'b'\n[package.source]\ntype = 'legacy'\nurl = 'https://py.test/s'\n", "takes b from py.test"),
        ("Gemfile.lock", &gems("rubygems.org"), &gems("gems.test"), "takes a from gems.test"),
    ]);
}

#[test]
fn a_manifest_accounts_for_the_packages_of_its_lock_file_but_not_for_their_hosts() {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", "{\"scripts\": {\"dev\": \"a\"}, \"dependencies\": {\n\"a\": \"1\"}}");
    sandbox.write("package-lock.json", npm_lock(&[("a", "registry.npmjs.org"), ("b", "registry.npmjs.org")]));
    assert_eq!(listed(&sandbox.ovr(&["coverage", "--json"]).json()), ["dependency package.json:2"]);
    sandbox.write("package-lock.json", npm_lock(&[("a", "registry.npmjs.org"), ("b", "npm.test")]));
    let flags = listed(&sandbox.ovr(&["coverage", "--json"]).json());
    assert_eq!(flags, ["dependency package-lock.json:6", "dependency package.json:2"]);
}

#[test]
fn a_manifest_in_utf16_is_read_like_any_other() {
    let sandbox = Sandbox::new();
    sandbox.write("requirements.txt", "a\n");
    sandbox.commit();
    sandbox.write(
        "requirements.txt",
        Vec::from_iter("\u{FEFF}a\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    assert_eq!(sandbox.ovr(&["coverage", "--json"]).json()["flags"][0]["detail"], "adds b");
}
