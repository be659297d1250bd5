//! One ticket from delivery to approval: on both fakes and, when asked, on a real server.

use serde_json::json;

use super::{FORMS, Form, Team, column, says, start, states};

fn deliver_send_back_and_approve(team: &Team, form: Form) {
    let covered = if form == Form::Old { "a/f explained" } else { "a/f listed" };
    let mission = team.create("Spell out seven");
    mission.attach();
    mission.protocol("write-context", json!({"--key": "language", "--value": "English"}));
    team.sandbox.replace("a/f", "7\n", "seven\n");
    team.sandbox.write("b/g", "unsaid\n");
    mission.deliver(&[("Spell it", "a/f")]);

    let waiting = team.ovr(&["tickets", "--status", "review", "--json"]).ok().json();
    assert!(column(&waiting, "short_id").contains(&&*mission.short_id));
    let shown = mission.show();
    assert_eq!(column(&shown["objectives"], "objective"), ["Spell out seven"]);
    assert_eq!(column(&shown["context"], "value"), ["English"]);
    assert_eq!(column(&shown["artifacts"], "content"), ["13 passed"]);
    assert_eq!(
        shown["deliveries"][0]["report"],
        json!([
            {"title": "Verification", "items": ["Ran the tests."]},
            {"title": "Human actions", "items": ["Blocking: Set the key; Why: It has no default."]},
            {"title": "Risks", "items": ["Sorting changes."]},
            {"title": "Assumptions", "items": ["English will do."]},
            {"title": "Deferred work", "items": ["Eight"]},
        ])
    );
    assert_eq!(states(&mission.coverage()), [covered, "b/g unexplained"]);
    mission.approve().fails(1, "b/g");

    mission.send_back("Put b/g back.").ok();
    assert_eq!(mission.row()["statusType"], "execute");
    assert_eq!(mission.waiting(), ["Put b/g back."]);
    assert_eq!(mission.next_instruction(), "Put b/g back.");
    team.sandbox.write("b/g", "g\n");
    mission.deliver(&[]);

    assert_eq!(states(&mission.coverage()), [covered]);
    team.ovr(&["approve", &mission.short_id, "-m", "Thanks."]).ok();
    assert_eq!(mission.row()["statusType"], "complete");
    let shown = mission.show();
    assert_eq!(column(&shown["verdicts"], "kind"), ["send-back", "approve"]);
    assert_eq!(column(&shown["deliveries"], "checkpoint_id"), column(&shown["checkpoints"], "id"));
    let [note] = &mission.notes()[..] else { panic!("{:?}", mission.notes()) };
    team.sandbox.commit();
    let tree = team.sandbox.git("rev-parse HEAD^{tree}");
    for words in
        ["Approved by reviewer", column(&shown["checkpoints"], "git_commit_id")[1], tree.trim(), "Thanks."]
    {
        says(note, words);
    }
}

#[test]
fn a_round_without_a_change_says_so_and_a_file_that_is_put_back_is_reverted() {
    for repeats in [false, true] {
        let (_fake, team) = start(Form::Old);
        let mission = team.create("Spell out seven");
        let said = [("Spell it", "a/f"), ("Lengthen", "b/g")];
        mission.attach();
        team.sandbox.sh("echo seven >> a/f; echo gee > b/g");
        mission.deliver(&said);
        let another_round = |script: &str, said: &[(&str, &str)]| {
            mission.send_back("Put b/g back.").ok();
            mission.next_instruction();
            team.sandbox.sh(script);
            mission.deliver(said);
            mission.show()["ticket"]["no_change"].clone()
        };
        assert_eq!(another_round("true", &said), true);
        assert_eq!(
            another_round("git checkout b/g", if repeats { &said } else { &[("Put back", "b/g")] }),
            false
        );
        let coverage = mission.coverage();
        assert_eq!(column(&coverage["reverted"], "path"), ["b/g"]);
        assert_eq!(column(&coverage["orphans"], "label"), Vec::from_iter(repeats.then_some("Lengthen")));
    }
}

#[test]
fn on_an_old_and_a_new_server() {
    for form in FORMS {
        let (_fake, team) = start(form);
        deliver_send_back_and_approve(&team, form);
    }
}

/// It leaves a project and a mission behind, so give it a scratch server on this machine.
#[test]
#[ignore = "needs a scratch Overlord server: set OVERLORD_BACKEND_URL and OVERLORD_USER_TOKEN"]
fn on_a_real_server() {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"));
    let team =
        Team::at(variable("OVERLORD_BACKEND_URL").trim_end_matches('/'), &variable("OVERLORD_USER_TOKEN"));
    deliver_send_back_and_approve(&team, Form::Old);
}
