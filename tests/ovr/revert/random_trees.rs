use std::os::unix::fs::PermissionsExt;

use fastrand::Rng;

use super::*;

/// Each can be a file, a link or a folder, so that they swap places.
const PATHS: &[&str] = &[
    "a",
    "a/f",
    "a/s",
    "a/s/t.conf",
    "b",
    "b/g",
    "b/x.log",
    "c.txt",
    "d.conf",
    "e.log",
    "out",
    "out/o",
    "odd \n\\xE9",
];
const IGNORE_RULES: &[&str] = &["", "*.log\n", "out/\n", "a\n*.log\n", "*.conf\n"];
const ATTRIBUTES: &[&str] =
    &["", "* text=auto\n", "*.conf filter=strip\n", "*.txt eol=crlf\n*.conf filter=strip\n"];

fn clear(path: &Path) {
    _ = std::fs::remove_dir_all(path).or_else(|_| std::fs::remove_file(path));
}

fn edit(sandbox: &Sandbox, random: &mut Rng, may_be_large: bool) {
    let name = random.choice(PATHS).unwrap();
    let path = sandbox.repo.join(name);
    for folder in
        path.ancestors().skip(1).take_while(|folder| *folder != sandbox.repo).collect::<Vec<_>>().iter().rev()
    {
        if !folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            clear(folder);
            std::fs::create_dir(folder).unwrap();
        }
    }
    let (number, kind) = (random.u32(..), random.usize(..16));
    if kind >= 4 {
        clear(&path);
    }
    match kind {
        0 => sandbox.write(".gitignore", random.choice(IGNORE_RULES).unwrap()),
        1 => sandbox.write(".gitattributes", random.choice(ATTRIBUTES).unwrap()),
        2 | 3 if path.exists() && !path.is_symlink() => {
            let modes = if path.is_dir() { [0o700, 0o750, 0o777] } else { [0o600, 0o750, 0o466] };
            std::fs::set_permissions(&path, PermissionsExt::from_mode(random.choice(modes).unwrap()))
                .unwrap();
        }
        2..=5 => {}
        6 => std::fs::create_dir(&path).unwrap(),
        7 => std::os::unix::fs::symlink(sandbox.root.join("outside"), &path).unwrap(),
        8 => std::os::unix::fs::symlink(format!("nowhere{number}"), &path).unwrap(),
        9 if may_be_large => {
            std::fs::File::create(&path).unwrap().set_len((10 << 20) + 1 + u64::from(number % 9)).unwrap()
        }
        10 | 11 => sandbox.write(name, format!("{number}\r\nlocal {number}\r\n")),
        _ => sandbox.write(name, format!("{number}\nlocal {number}\n")),
    }
}

fn holds_the_promise(seed: u64, in_git: bool) {
    let (sandbox, mut random) = (Sandbox::plain(), Rng::with_seed(seed));
    sandbox.sh(
        "mkdir ../outside; echo theirs >../outside/f; git config --global filter.strip.clean 'sed /^local/d'",
    );
    sandbox.write(".gitignore", random.choice(IGNORE_RULES).unwrap());
    sandbox.write(".gitattributes", random.choice(ATTRIBUTES).unwrap());
    (0..10).for_each(|_| edit(&sandbox, &mut random, false));
    match in_git {
        true => _ = sandbox.sh("git init -q; git add -A; git commit -qm1"),
        false => _ = sandbox.ovr(&["init"]).ok(),
    }
    (0..5).for_each(|_| edit(&sandbox, &mut random, seed.is_multiple_of(4)));
    let began = disk(&sandbox.repo);
    let git = if in_git { "git" } else { "git init -q --bare ../list; git --git-dir=../list --work-tree=." };
    let listed = |options: &str| sandbox.sh(&format!("{git} ls-files -z --exclude-standard {options}"));
    let (seen, uncommitted) = (listed("-co"), listed("-mo"));

    let agent = sandbox.start("Work");
    (0..10).for_each(|_| edit(&sandbox, &mut random, seed.is_multiple_of(2)));
    if in_git && random.bool() {
        sandbox.sh("git add -A; git commit -q --allow-empty -m agent");
    }
    let (worked, outside) = (disk(&sandbox.repo), disk(&sandbox.root.join("outside")));
    let outcome = revert(&sandbox, &agent, &[]);
    assert_eq!(outcome.code, 0, "seed {seed}: {outcome:?}");
    let (response, reverted) = (outcome.json(), disk(&sandbox.repo));

    for name in seen.split_terminator('\0').filter(|name| !not_restored(&response).contains(name)) {
        let path = Path::new(name);
        let Some(then) =
            began.get(path).filter(|then| then.mode & 0o040_000 == 0 && then.bytes.len() < 10 << 20)
        else {
            continue;
        };
        let now = reverted.get(path).unwrap_or_else(|| panic!("seed {seed}: {name:?} is gone"));
        // A committed file comes back with the line ends of a checkout.
        let is_exact = uncommitted.split('\0').any(|each| each == name);
        let text = |item: &Item| {
            Vec::from_iter(item.bytes.iter().copied().filter(|&byte| is_exact || byte != b'\r'))
        };
        assert!(text(now) == text(then), "seed {seed}: {name:?} was {then:?} and is {now:?}");
        let before_revert =
            worked.get(path).filter(|item| item.mode >> 12 == then.mode >> 12).unwrap_or(then);
        assert_eq!(now.mode & !before_revert.mode & 0o666, 0, "seed {seed}: {name:?} is wider");
    }

    undo(&sandbox, &response["restore"]["safetyRef"]).ok();
    assert_eq!(disk(&sandbox.repo), worked, "seed {seed}");
    assert_eq!(disk(&sandbox.root.join("outside")), outside, "seed {seed}");
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("OVR_TEST_SEEDS").map_or(20, |count| count.parse().unwrap())
}

#[test]
fn in_repositories() {
    seeds().for_each(|seed| holds_the_promise(seed, true));
}

#[test]
fn in_plain_folders() {
    seeds().for_each(|seed| holds_the_promise(seed + 1_000_000, false));
}
