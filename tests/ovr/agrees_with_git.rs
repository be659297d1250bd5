//! On random histories and working trees, our changes are git's.

use std::collections::BTreeMap;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::Value;

use crate::support::Sandbox;

const NAMES: &[&str] = &[
    "a/f",
    "b/g",
    "a/with space",
    "a/b/deep",
    "é界",
    "q\"uote",
    "tab\there",
    "x.log",
    "a/y.log",
    "-dash",
    "c/*",
];

fn some_lines(random: &mut fastrand::Rng, count: usize) -> Vec<String> {
    let line = |random: &mut fastrand::Rng| match random.u8(..10) {
        0 => "}\n".into(),
        1 => "\n".into(),
        2 => format!("{}\r\n", random.u32(..)),
        _ => format!("{}line {}\n", " ".repeat(random.usize(..3) * 2), random.u32(..)),
    };
    (0..count).map(|_| line(random)).collect()
}

fn act(sandbox: &Sandbox, random: &mut fastrand::Rng) {
    let name = NAMES[random.usize(..NAMES.len())];
    let (path, other) = (sandbox.repo.join(name), sandbox.repo.join(NAMES[random.usize(..NAMES.len())]));
    [&path, &other].iter().for_each(|path| std::fs::create_dir_all(path.parent().unwrap()).unwrap());
    let is_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
    let replace = |content: &[u8]| {
        _ = std::fs::remove_file(&path);
        sandbox.write(name, content);
    };
    match random.u8(..16) {
        0..=4 if is_file => {
            let mut lines: Vec<String> =
                sandbox.read(name).split_inclusive('\n').map(str::to_owned).collect();
            let (at, count) = (random.usize(..=lines.len()), random.usize(..4));
            lines.splice(at..(at + random.usize(..3)).min(lines.len()), some_lines(random, count));
            sandbox.write(name, lines.concat());
        }
        0..=5 => replace(some_lines(random, 25).concat().trim_end().as_bytes()),
        6 => _ = std::fs::remove_file(&path),
        7 | 8 => _ = std::fs::rename(&path, &other),
        9 if is_file => std::fs::set_permissions(
            &path,
            PermissionsExt::from_mode(if random.bool() { 0o755 } else { 0o644 }),
        )
        .unwrap(),
        10 => _ = symlink(format!("target{}", random.u32(..)), &path),
        11 => replace(format!("\0{}", random.u32(..)).as_bytes()),
        12 => sandbox.write(
            [".gitignore", "a/.gitignore"][random.usize(..2)],
            ["*.log\n", "!y.log\n", "b/\n"][random.usize(..3)],
        ),
        13 | 14 => {
            _ = sandbox.git(["add -A", "add -A a", "add -u", "reset -q", "add -N ."][random.usize(..5)])
        }
        _ => _ = sandbox.git("commit -qm step --allow-empty"),
    }
}

/// `old>new` or the path, with its added and removed lines; `None` for a link, which has no lines for us.
fn gits_changes(sandbox: &Sandbox, base: &str, tree: &str) -> BTreeMap<String, Option<(u64, u64)>> {
    let links = sandbox.sh(&format!("git ls-tree -rz {base}; git ls-tree -rz {tree}"));
    let is_link = |path: &str| {
        links.split('\0').any(|entry| entry.starts_with("120000") && entry.ends_with(&format!("\t{path}")))
    };
    let output = sandbox.git(&format!("diff -M --numstat -z {base} {tree}"));
    let mut fields = output.split_terminator('\0');
    let mut changes = BTreeMap::new();
    while let Some(field) = fields.next() {
        let [added, removed, path] = field.splitn(3, '\t').collect::<Vec<_>>()[..] else { panic!("{field}") };
        let names =
            if path.is_empty() { vec![fields.next().unwrap(), fields.next().unwrap()] } else { vec![path] };
        let counts = (added.parse().unwrap_or(0), removed.parse().unwrap_or(0));
        changes.insert(names.join(">"), (!names.iter().any(|name| is_link(name))).then_some(counts));
    }
    changes
}

fn check(sandbox: &Sandbox, report: &Value, base: &str, tree: &str, seed: u64) {
    let mut theirs = gits_changes(sandbox, base, tree);
    for file in report["files"].as_array().unwrap() {
        let (path, old_path) = (file["path"].as_str().unwrap(), file["old_path"].as_str());
        let name = old_path.into_iter().chain([path]).collect::<Vec<_>>().join(">");
        let Some(counts) = theirs.remove(&name) else {
            panic!("seed {seed}: git lacks {name}, and has {theirs:?}")
        };
        let spans = file["spans"].as_array().unwrap();
        let sum = |key: &str| spans.iter().map(|span| span[key].as_u64().unwrap()).sum::<u64>();
        assert!(
            counts.is_none_or(|counts| counts == (sum("new_lines"), sum("old_lines"))),
            "seed {seed}: {counts:?} {file}"
        );
        if counts.is_none() || spans.is_empty() {
            continue;
        }
        let text = |tree: &str, path: &str| {
            sandbox
                .command("git")
                .args(["cat-file", "blob", &format!("{tree}:{path}")])
                .output()
                .unwrap()
                .stdout
        };
        let (old, new) = (text(base, old_path.unwrap_or(path)), text(tree, path));
        let [mut patched, new_lines] =
            [&old, &new].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
        for span in spans.iter().rev() {
            let [old, new] = ["old", "new"].map(|side| {
                let [start, lines] =
                    ["start", "lines"].map(|key| span[format!("{side}_{key}")].as_u64().unwrap() as usize);
                start - lines.min(1)..start - lines.min(1) + lines
            });
            patched.splice(old, new_lines[new].to_vec());
        }
        assert_eq!(patched.concat(), new, "seed {seed}: {file}");
    }
    assert!(theirs.is_empty(), "seed {seed}: we lack {theirs:?}");
}

/// The working tree as `git add -A` sees it.
fn gits_tree(sandbox: &Sandbox) -> String {
    sandbox
        .sh("cp -p .git/index ../index; export GIT_INDEX_FILE=$PWD/../index; git add -A; git write-tree")
        .trim()
        .to_owned()
}

#[test]
fn paths_line_counts_and_hunks_equal_gits() {
    let cases = std::env::var("OVR_TEST_CASES").map_or(20, |cases| cases.parse().unwrap());
    for seed in 0..cases {
        let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(seed));
        (0..15).for_each(|_| act(&sandbox, &mut random));
        sandbox.sh("git add -Af; git commit -qm base --allow-empty; git tag base");
        let agent = sandbox.start("Work");
        (0..20).for_each(|_| act(&sandbox, &mut random));
        let reports = ["HEAD", "base"].map(|base| (base, sandbox.ovr(&["coverage", base, "--json"]).json()));
        agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
        let tree = gits_tree(&sandbox);
        for (base, report) in reports.into_iter().chain([("base", agent.coverage())]) {
            check(&sandbox, &report, base, &tree, seed);
        }
    }
}
