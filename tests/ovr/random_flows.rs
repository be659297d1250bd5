//! Random flows of git commands. No line that the agent wrote may be missing from the review.

use fastrand::Rng;
use serde_json::Value;

use crate::support::{Sandbox, binary};

const FILES: &[&str] = &["p", "q", "r", "lib/l"];
/// Each file starts as the numbers up to this, and a new line goes after one of them.
const LINES: usize = 160;
const STEPS: usize = 12;

/// Conflicts are settled by keeping both sides. A step that git refuses all the same is given up.
const PRELUDE: &str = r#"
add() { sed -i "/^$2\$/a $3" "$1"; }
save() { git add -A; git commit -qm work --allow-empty; }
as_team() { cd ../team; export GIT_AUTHOR_EMAIL=team@example.com; git pull -q --rebase; }
in_side() { git worktree add -q -b $1 ../$1; cd ../$1; }
remove() { git worktree remove --force ../$1; git branch -qD $1; }
give_up() { for command in merge rebase cherry-pick; do git $command --abort || true; done; }
"#;

const SET_UP: &str = "
git config --global user.email test@example.com
git config --global protocol.file.allow always
mkdir -p ~/.config/git; echo '* merge=union' >~/.config/git/attributes
git init -q -b main ../lib; (cd ../lib; seq $lines >l; save)
git init -q -b main; for file in p q r; do seq $lines >$file; done; git submodule -q add ../lib lib; save
git clone -q --bare . ../origin; git remote add origin ../origin; git push -qu origin main; git clone -q ../origin ../team
git checkout -qb older; add p 1 older; save; git checkout -q main
";

struct Flow {
    random: Rng,
    lines_written: usize,
}

impl Flow {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    /// A command that adds a line which occurs nowhere else.
    fn edit(&mut self, author: &str, files: &[&str]) -> String {
        self.lines_written += 1;
        let (file, after) = (self.pick(files), self.random.usize(1..LINES));
        format!("add {file} {after} {author}-{}", self.lines_written)
    }

    /// A teammate takes the pushed branch `name` into the remote's main, and then the agent pulls.
    fn through_the_remote(&mut self, name: &str) -> String {
        let more = self.edit("squashed", &FILES[..3]);
        // A forge keeps the author of what it squashes.
        let squash = "git merge -q --squash $b; export GIT_AUTHOR_EMAIL=test@example.com";
        let merge = self.pick(&[
            "git merge -q --no-edit $b",
            "git merge -q --no-ff --no-edit $b",
            "git cherry-pick -x --no-merges --keep-redundant-commits ..$b",
            "eval $squash; save",
            "eval $squash; eval $more; save",
        ]);
        let delete = self.pick(&["true", "git push -q origin :${b#origin/}"]);
        let pull = self.pick(&["--rebase", "--no-rebase --no-edit"]);
        format!(
            "b=origin/{name} squash='{squash}' more='{more}'; (as_team; {merge}; git push -q; {delete})
             git pull -q --prune --autostash {pull} origin main; git fetch -q --prune"
        )
    }

    fn side_worktree(&mut self, name: &str) -> String {
        let (one, two) = (self.edit("agent", &FILES[..3]), self.edit("agent", &FILES[..3]));
        let work = format!("save; (in_side {name}; {one}; save; {two}; save)");
        let remove = self.pick(&["true", "remove", "remove"]);
        if self.random.usize(..3) == 0 {
            return format!(
                "{work}; git push -q origin {name}; {remove} {name}; {}",
                self.through_the_remote(name)
            );
        }
        let merge = self.pick(&[
            "git merge -q $b",
            "git merge -q --no-ff --no-edit $b",
            "git merge -q --squash $b",
            "save; git rebase -q $b",
            "git cherry-pick ..$b",
            "git pull -q --no-rebase --no-edit ../$b $b",
            "(cd ../$b; git pull -q --rebase origin main; git push -q origin HEAD:main); git pull -q --rebase origin main",
        ]);
        format!("b={name}; {work}; {merge}; {remove} $b")
    }

    fn step(&mut self, number: usize, update: &str) -> String {
        let (edit, name) = (self.edit("agent", &FILES[..3]), format!("b{number}"));
        let team = format!("(as_team; {}; save; git push -q)", self.edit("team", &FILES[..3]));
        match self.random.usize(..16) {
            0 => edit,
            1 => format!("{edit}; save"),
            2 => format!("save; {edit}; git commit -qa --amend --no-edit"),
            3 => format!("{edit}; git stash -q; {team}; git pull -q --rebase origin main; git stash pop -q"),
            4 => format!("{team}; git pull -q --autostash --rebase origin main"),
            5 => format!("{team}; save; git pull -q --no-rebase --no-edit origin main"),
            6 => format!(
                "{team}; save; git fetch -q; git {} origin/main",
                self.pick(&["rebase", "merge --no-edit"])
            ),
            7 => "save; git pull -q --rebase origin main; git push -q origin HEAD:main".into(),
            8 => format!("save; {edit}; save; git reset -q --soft HEAD~2; save"),
            9 => {
                let leave = self.pick(&["true", "git checkout -q -B main origin/main"]);
                format!(
                    "{edit}; save; git push -q origin HEAD:refs/heads/{name}; {leave}; {}",
                    self.through_the_remote(&name)
                )
            }
            10..=12 => self.side_worktree(&name),
            13 => format!("{}; {}", self.edit("agent", &FILES[3..]), self.pick(&["true", "(cd lib; save)"])),
            14 => "save; git merge -q --no-edit older".into(),
            _ => update.to_owned(),
        }
    }
}

/// Panics if the review lacks a line of the agent's. Returns how many those are, and whether it shows nothing else.
/// A teammate's line in a squash under the user's name is of uncertain origin, and may be shown with that reason.
fn check(sandbox: &Sandbox, review: &Value, story: &str) -> (usize, bool) {
    let (mut written, mut uncertain, mut shown) = (0, 0, 0);
    let gives_reason = review["notices"].to_string().contains("written under your address");
    let files = review["files"].as_array().unwrap();
    for path in FILES {
        let file = files.iter().find(|file| file["path"] == *path);
        let spans = file.map_or(&[][..], |file| file["spans"].as_array().unwrap());
        let number = |span: &Value, key: &str| span[key].as_u64().unwrap();
        shown += spans.iter().map(|span| number(span, "new_lines") + number(span, "old_lines")).sum::<u64>();
        for (line, at) in sandbox.read(path).lines().zip(1..) {
            let holds_it = |span: &Value| {
                (number(span, "new_start")..number(span, "new_start") + number(span, "new_lines"))
                    .contains(&at)
            };
            if line.starts_with("agent") {
                assert!(
                    spans.iter().any(holds_it),
                    "{path}:{at} `{line}` is not reviewed: {review}\n{story}"
                );
                written += 1;
            } else if line.starts_with("squashed") && gives_reason && spans.iter().any(holds_it) {
                uncertain += 1;
            }
        }
    }
    (written, shown == written as u64 + uncertain)
}

/// The agent's lines in the end, and whether the base was exactly right.
fn run(seed: u64) -> (usize, bool) {
    let sandbox = Sandbox::plain();
    sandbox.sh(&format!("lines={LINES}{PRELUDE}{SET_UP}"));
    let agent = sandbox.start("Work");
    let session = format!("--session-key {} --ticket-id {}", agent.key, agent.ticket);
    let update = format!("'{}' protocol update --summary Working. {session}", binary().display());
    let mut flow = Flow { random: Rng::with_seed(seed), lines_written: 0 };
    let steps = Vec::from_iter((0..STEPS).map(|number| flow.step(number, &update)));
    let script = String::from_iter(steps.iter().map(|step| {
        format!(
            "(set -e; {step})\n[ $? = 0 ] || {{ give_up; (cd ../team; give_up; git reset --hard @{{u}}); }}\n"
        )
    }));
    sandbox.sh(&format!("set +e{PRELUDE}{script}true"));

    let story = format!("seed {seed}:\n{}", steps.join("\n"));
    let live = check(&sandbox, &agent.coverage(), &story);
    agent.call("deliver", &["--summary", "Done.", "--skip-file-change-check"]).ok();
    assert_eq!(check(&sandbox, &agent.coverage(), &story), live, "{story}");
    live
}

#[test]
fn no_line_of_the_agents_is_missing_and_most_bases_are_exact() {
    let seeds: u64 = std::env::var("OVR_TEST_SEEDS").map_or(9, |count| count.parse().unwrap());
    let results = std::thread::scope(|scope| {
        let threads = [0, 1, 2].map(|first| {
            scope.spawn(move || Vec::from_iter((first..seeds).step_by(3).map(|seed| (seed, run(seed)))))
        });
        threads.map(|thread| thread.join().unwrap()).concat()
    });
    let written: usize = results.iter().map(|(_, (written, _))| written).sum();
    let inexact = Vec::from_iter(results.iter().filter(|(_, (_, is_exact))| !is_exact).map(|(seed, _)| seed));
    println!("{written} lines of the agent's in {seeds} flows; more than those is shown in {inexact:?}");
    assert!(written >= 5 * results.len(), "the flows left only {written} lines");
    // Lines that cannot be told apart are reviewed together, so some flows may show more.
    assert!(inexact.len() * 5 <= results.len(), "too much is reviewed with the seeds {inexact:?}");
}
