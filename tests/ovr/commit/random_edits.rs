//! Each line of a file is edited by one party or none, so what every version should hold is known.

use super::{approve, commit, repository};

#[derive(Clone, Copy, Debug, PartialEq)]
enum By {
    Nobody,
    /// The person, before the work.
    Staged,
    OnlyStaged,
    Earlier,
    /// The agent. It commits some edits, and a first try at others.
    Agent,
    Committed,
    Reworked,
    /// The person, after the approval.
    CommittedLater,
    Later,
}
use By::{Agent, Committed, CommittedLater, Earlier, Later, Nobody, OnlyStaged, Reworked, Staged};

const PARTIES: [By; 9] =
    [Nobody, Staged, OnlyStaged, Earlier, Agent, Committed, Reworked, CommittedLater, Later];

/// For each line: who edits it, and whether that replaces it (0), adds to it (1) or removes it (2).
struct Edits(Vec<(By, u8)>);

impl Edits {
    /// The file with the edits of `parties`. `word` is what a reworked line says.
    fn text(&self, parties: &[By], word: &str) -> String {
        let line = |(number, &(by, kind)): (usize, &(By, u8))| {
            let new = format!("{by:?} {number} {}\n", if by == Reworked { word } else { "" });
            let old = format!("line {number}\n");
            match kind {
                _ if !parties.contains(&by) => old,
                0 => new,
                1 => old + &new,
                _ => String::new(),
            }
        };
        self.0.iter().enumerate().map(line).collect()
    }
}

#[test]
fn every_party_keeps_its_own_edits() {
    let mut committed = 0;
    let seeds = std::env::var("OVR_TEST_SEEDS").map_or(12, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        // With an unchanged line between any two edits, the change must apply. Without, it may be refused.
        let is_crowded = seed % 3 == 0;
        let present = Vec::from_iter(PARTIES.into_iter().filter(|_| random.u8(..4) > 0).chain([Agent]));
        let mut any = |at: usize| match at {
            0 => (Agent, 0),
            _ if !is_crowded && at % 2 == 1 || random.bool() => (Nobody, 3),
            _ => (*random.choice(&present[..]).filter(|by| **by != Nobody).unwrap_or(&Agent), random.u8(..3)),
        };
        let edits = Edits((0..40).map(&mut any).collect());
        let sandbox = repository();
        let write = |parties: &[&[By]], word: &str, then: &str| {
            sandbox.write("f", edits.text(&parties.concat(), word));
            sandbox.sh(then);
        };
        let (save, staged, on_disk) =
            ("git add f; git commit -q --allow-empty -m x", [Staged, OnlyStaged], [Staged, Earlier]);
        let (first_try, work) = ([Committed, Reworked], [Agent, Committed, Reworked]);
        write(&[], "", save);
        write(&[&staged], "", "git add f");
        write(&[&on_disk], "", ":");
        let agent = sandbox.start("Work");
        write(&[&first_try], "draft", save);
        write(&[&first_try, &staged], "draft", "git add f");
        write(&[&on_disk, &work], "final", ":");
        approve(&sandbox, &agent, &["f"]);
        write(&[&first_try, &[CommittedLater]], "draft", save);
        write(&[&first_try, &[CommittedLater], &staged], "draft", "git add f");
        write(&[&on_disk, &work, &[CommittedLater, Later]], "final", ":");

        let versions = || ["HEAD:f", ":f"].map(|name| sandbox.git(&format!("show {name}")));
        let (before, outcome) = (versions(), commit(&sandbox, "1:1"));
        let head = [&work[..], &[CommittedLater]].concat();
        if is_crowded && outcome.stderr.contains("does not apply") {
            assert_eq!(versions(), before, "seed {seed}");
        } else {
            let expected = [edits.text(&head, "final"), edits.text(&[&head[..], &staged].concat(), "final")];
            assert_eq!(versions(), expected, "seed {seed}: {outcome:?}");
            committed += 1;
        }
    }
    assert!(committed > seeds * 2 / 3);
}
