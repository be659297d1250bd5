//! Missions whose agent ran with `ovr`'s hooks.

use serde_json::json;

use super::{FORMS, Form, Team, column, says, start, states};
use crate::agents::{Conversation, tickets};
use crate::support::report;

fn agent<'a>(team: &'a Team, id: &str, variable: Option<&'static str>) -> Conversation<'a> {
    team.sandbox.ovr(&["setup", "claude"]).ok();
    let mut agent = Conversation::new(&team.sandbox, "claude", id);
    agent.variables.extend(variable.map(|name| (name, "acme:1".into())));
    agent
}

#[test]
fn the_review_has_the_hooks_rationales_and_an_approval_ends_their_ticket() {
    for (form, variable) in FORMS.into_iter().zip(["TICKET_ID", "MISSION_ID"]) {
        let (_fake, team) = start(form);
        let (mission, agent) = (team.create("Spell"), agent(&team, "one", Some(variable)));
        agent.prompt("Work on acme:1");
        mission.attach();
        team.sandbox.sh("sed -i 's/^7$/seven/; s/^30$/thirty/' a/f");
        agent.write("b/g", "committed\n");
        team.sandbox.sh("git commit -qm g b/g");
        mission.deliver(&[("All of it", "a/f")]);
        // The reviewer opens it before the agent has stopped.
        mission.show();
        agent.explain("Seven", &["a/f:7", "b/g"]);
        let coverage = mission.coverage();
        assert_eq!(report::spans(&coverage, "a/f"), ["-7,1 +7,1 explained", "-30,1 +30,1 unclaimed"]);
        assert_eq!(states(&coverage), ["a/f unclaimed", "b/g explained"]);
        agent.explain("Thirty", &["a/f:30"]);
        assert_eq!(agent.stop("Done."), None);
        assert_eq!(tickets(&team.sandbox).len(), 0);
        says(
            team.sandbox.ovr(&["tickets"]).ok().stderr,
            "The work on acme:1 is reviewed with `ovr --overlord`",
        );

        mission.approve().ok();
        agent.deliver("Something else", "c", "new\n");
        assert_eq!(column(&json!(tickets(&team.sandbox)), "title"), ["Something else"]);
        assert_eq!(states(&crate::agents::coverage(&team.sandbox, "1:2")), ["c explained"]);
    }
}

#[test]
fn later_work_of_the_missions_agents_is_a_gap_and_then_the_next_round() {
    let (_fake, team) = start(Form::New);
    let mission = team.create("Spell");
    mission.attach();
    agent(&team, "one", Some("MISSION_ID")).deliver("First", "one", "1\n");
    mission.deliver(&[]);
    assert_eq!(states(&mission.coverage()), ["one explained"]);
    let second = agent(&team, "two", Some("OVERLORD_MISSION_ID"));
    second.prompt("Second");
    second.write("two", "2\n");
    team.sandbox.sh("git add two; git commit -qm two");
    second.explain("Second", &["two"]);
    assert_eq!(second.stop("Done."), None);
    assert_eq!(column(&mission.coverage()["since_delivery"], "path"), ["two"]);
    mission.send_back("Deliver that.").ok();
    mission.attach();
    mission.deliver(&[]);
    assert_eq!(states(&mission.coverage()), ["one explained", "two explained"]);
}

#[test]
fn an_objective_that_names_the_conversation_links_its_ticket_and_no_other() {
    let (fake, team) = start(Form::New);
    let mission = team.create("Spell");
    mission.attach();
    agent(&team, "mine", None).deliver("For the mission", "one", "1\n");
    agent(&team, "other", None).deliver("Unrelated", "two", "2\n");
    fake.with(|state| state.world.table("objectives")[0]["externalSessionId"] = json!("mine"));
    mission.deliver(&[]);
    assert_eq!(states(&mission.coverage()), ["one explained", "two other-ticket"]);
    assert_eq!(column(&json!(tickets(&team.sandbox)), "title"), ["Unrelated"]);
}

#[test]
fn work_that_no_review_of_the_mission_showed_returns_to_the_local_inbox() {
    for closed_elsewhere in [false, true] {
        let (fake, team) = start(Form::New);
        let mission = team.create("Spell");
        mission.attach();
        agent(&team, "one", Some("MISSION_ID")).deliver("Astray", "one", "1\n");
        assert_eq!(tickets(&team.sandbox).len(), 0);
        team.sandbox.sh("git worktree add -qb fix ../w; echo 41 >>../w/a/f");
        fake.with(|state| state.world.table("objectives")[0]["branch"] = json!("fix"));
        mission.deliver(&[("On", "a/f")]);
        if closed_elsewhere {
            fake.with(|state| state.world.move_to(&mission.id, "complete"));
            team.ovr(&["tickets"]).ok();
        } else {
            mission.approve().ok();
        }
        assert_eq!(column(&json!(tickets(&team.sandbox)), "status"), ["review"]);
    }
}

#[test]
fn a_helpers_worktree_and_a_newly_ignored_file_are_part_of_the_mission() {
    let (_fake, team) = start(Form::New);
    let (mission, agent) = (team.create("Spell"), agent(&team, "one", Some("MISSION_ID")));
    agent.prompt("Work");
    mission.attach();
    team.sandbox.sh("git worktree add -qb side ../side; echo hidden | tee hidden >>.git/info/exclude");
    agent.write(team.sandbox.root.join("side/b/g").to_str().unwrap(), "by a helper\n");
    agent.write("one", "1\n");
    mission.deliver(&[]);
    let coverage = mission.coverage();
    assert_eq!(states(&coverage), ["@side/b/g unexplained", "one unexplained"]);
    assert_eq!(column(&coverage["not_captured"], "path"), ["hidden"]);
}
