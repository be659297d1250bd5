//! Approved work goes through commit, amend, rebase, squash, cherry-pick and rename, beside a model of who wrote
//! each line. Every writer uses the same common lines, and some approved work never lands.

use fastrand::Rng;

use super::{NOTHING, approve, credited, repository, unapproved};
use crate::support::Sandbox;

const COMMON: [&str; 3] = ["}", "", "    log();"];
const FILES: usize = 2;
const SLOTS: usize = 12;

/// A line, and the short id of the ticket that wrote it; empty for a person.
type Line = (String, String);

/// Each file is a row of slots with lines between them that nobody changes, so that no rebase conflicts.
#[derive(Clone)]
struct Model {
    names: [String; FILES],
    slots: [[Vec<Line>; SLOTS]; FILES],
}

impl Model {
    fn new() -> Self {
        let line = |file, slot| vec![(format!("    let old = {file}{slot};"), String::new())];
        let slots = std::array::from_fn(|file| std::array::from_fn(|slot| line(file, slot)));
        Self { names: std::array::from_fn(|file| format!("file{file}.rs")), slots }
    }

    fn lines(&self, file: usize) -> Vec<Line> {
        let fixed = |text: String| (text, String::new());
        let slot = |(at, lines): (usize, &Vec<Line>)| {
            let above =
                ["", "#[inline]", &format!("fn slot_{file}_{at}() {{")].map(|text| fixed(text.into()));
            let below = [&format!("    end({file}, {at});"), "    log();", "}", "", "//"];
            [&above[..], lines, &below.map(|text| fixed(text.into()))].concat()
        };
        self.slots[file].iter().enumerate().flat_map(slot).collect()
    }

    /// A script that writes the files.
    fn script(&self) -> String {
        let write = |file: usize| {
            let text = String::from_iter(self.lines(file).into_iter().map(|(text, _)| text + "\n"));
            format!("cat >{} <<'END'\n{text}END\n", self.names[file])
        };
        (0..FILES).map(write).collect()
    }

    /// Changes a slot that is as it was at first, or rewrites one line of an earlier change.
    fn edit(&mut self, (file, slot): (usize, usize), writer: &str, random: &mut Rng) {
        let lines = &mut self.slots[file][slot];
        let common = (COMMON[random.usize(..COMMON.len())].to_owned(), writer.to_owned());
        let (kind, mut own) =
            (random.u8(..4), || (format!("    step({});", random.u32(..)), writer.to_owned()));
        match kind {
            _ if lines.len() != 1 || !lines[0].1.is_empty() => {
                _ = lines.splice(..lines.len().min(1), [own()])
            }
            0 => lines.push(common),
            1 => *lines = vec![own(), common, own()],
            2 => lines.extend([own(), own(), common]),
            _ => lines.clear(),
        }
    }
}

struct History {
    sandbox: Sandbox,
    model: Model,
    /// As at `base`, where a person commits.
    upstream: Model,
    random: Rng,
    tickets: usize,
    /// Slots that nobody has changed, and those that a ticket has.
    free: Vec<(usize, usize)>,
    taken: Vec<(usize, usize)>,
}

impl History {
    fn next_ticket(&mut self) -> String {
        self.tickets += 1;
        format!("1:{}", self.tickets)
    }

    /// Approves some edits. With `commits`, the agent commits the first by itself.
    fn approve_edits(&mut self, commits: bool) -> String {
        let (ticket, mut script) = (self.next_ticket(), String::new());
        let again = self.taken.pop().filter(|_| self.random.bool());
        let fresh = self.free.split_off(self.free.len() - 2);
        for &slot in fresh.iter().chain(&again) {
            self.model.edit(slot, &ticket, &mut self.random);
            if commits && script.is_empty() {
                script = format!("{}git commit -qam 'Begin {ticket}'\n", self.model.script());
            }
        }
        self.taken.extend(fresh);
        approve(&self.sandbox, "Edit", &(script + &self.model.script()))
    }

    /// A person commits on `base` a common line that a ticket, which never lands, has in the same place.
    fn commit_upstream(&mut self) {
        let (ticket, [(file, slot), other]) =
            (self.next_ticket(), [(); 2].map(|()| self.free.pop().unwrap()));
        self.sandbox.git("checkout -q --detach base");
        for model in [&mut self.upstream, &mut self.model] {
            model.slots[file][slot].push(("}".into(), String::new()));
        }
        let mut lost = self.upstream.clone();
        lost.slots[other.0][other.1].extend(["lost();", "also();"].map(|text| (text.into(), ticket.clone())));
        approve(&self.sandbox, "Lost", &lost.script());
        self.sandbox.sh(&format!(
            "{}git commit -qam person; git tag -f base; git checkout -q main",
            self.upstream.script()
        ));
    }

    fn land(&mut self, way: usize) {
        let commits = way != 1 && self.random.bool();
        let ticket = self.approve_edits(commits);
        if way == 1 {
            self.sandbox.ovr(&["commit", &ticket]).ok();
        } else {
            self.sandbox.commit();
        }
        match way {
            2 => _ = self.sandbox.git("commit -q --amend -m 'Other words'"),
            3 => _ = self.sandbox.sh("git reset -q --soft base; git commit -qm squashed"),
            4 => {
                self.commit_upstream();
                self.sandbox.git("rebase -q base");
            }
            5 => {
                self.sandbox.sh("git rev-list --reverse base..main >../picks");
                self.commit_upstream();
                self.sandbox.sh("git reset -q --hard base; git cherry-pick $(cat ../picks)");
            }
            6 => {
                let file = self.taken[self.taken.len() - 1].0;
                let old = std::mem::replace(&mut self.model.names[file], "renamed.rs".into());
                self.sandbox.sh(&format!("git mv {old} renamed.rs; git commit -qm rename"));
            }
            _ => {}
        }
    }

    fn check_why(&self, context: &str) {
        for file in 0..FILES {
            let lines = self.model.lines(file);
            let is_in_slot = |at: usize| lines[at + 1..].first().is_some_and(|next| next.0.contains("end("));
            for (at, (text, writer)) in lines.iter().enumerate() {
                if !writer.is_empty() || is_in_slot(at) && text == "}" {
                    let place = format!("{}:{}", self.model.names[file], at + 1);
                    assert_eq!(&credited(&self.sandbox, &place), writer, "{context}: {place} {text:?}");
                }
            }
        }
    }

    /// Amends, copies or moves a line that a ticket wrote, or removes one that none did.
    fn check_tampering(&mut self, context: &str) {
        let file = self.taken[0].0;
        let (name, mut lines) = (&self.model.names[file], self.model.lines(file));
        let written = Vec::from_iter((0..lines.len()).filter(|&at| !lines[at].1.is_empty()));
        let (at, before) = (self.random.choice(written).unwrap_or(2), lines.len());
        match self.random.u8(..4) {
            0 => lines[at].0.push('!'),
            1 => lines.insert(at, lines[at].clone()),
            2 => lines[at..(at + 10).min(before)].rotate_left(1),
            _ => _ = lines.remove(2),
        }
        self.sandbox.write(name, String::from_iter(lines.into_iter().map(|(text, _)| text + "\n")));
        self.sandbox.git("commit -qam tampered");
        assert_ne!(unapproved(&self.sandbox, "base..HEAD"), NOTHING, "{context}");
        self.sandbox.git("reset -q --hard HEAD^");
    }
}

#[test]
fn no_line_is_credited_to_the_wrong_ticket_and_no_other_change_passes() {
    let seeds = std::env::var("OVR_TEST_SEEDS").map_or(3, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (sandbox, model, mut random) = (repository(), Model::new(), Rng::with_seed(seed));
        sandbox.sh(&format!("{}git add .; git commit -qm start; git tag -f base", model.script()));
        let mut free = Vec::from_iter((0..FILES * SLOTS).map(|at| (at % FILES, at / FILES)));
        let mut ways = Vec::from_iter(0..7);
        random.shuffle(&mut free);
        random.shuffle(&mut ways);
        let upstream = model.clone();
        let mut history = History { sandbox, model, upstream, random, tickets: 0, free, taken: Vec::new() };
        for (step, &way) in ways.iter().enumerate() {
            let context = format!("seed {seed}, after {:?}", &ways[..=step]);
            history.land(way);
            assert_eq!(unapproved(&history.sandbox, "base..HEAD"), NOTHING, "{context}");
            history.check_tampering(&context);
            if step == 2 || step == 6 {
                history.check_why(&context);
            }
        }
    }
}
