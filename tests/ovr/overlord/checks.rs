//! The reviewer's checks on a mission.

use super::{FORMS, Form, start};
use crate::checks::set_checks;

#[test]
fn checks_run_in_the_checkout_and_their_result_is_kept_here() {
    for form in FORMS {
        let (_fake, team) = start(form);
        let mission = team.delivered();
        set_checks(&team.sandbox, &[("tests", "grep seven a/f")]);
        team.ovr(&["check", "acme:1"]).ok();
        assert_eq!(mission.show()["checks"][0]["state"], "passed");
        let environment = team.environment();
        let variables = Vec::from_iter(environment.iter().map(|(name, value)| (*name, &**value)));
        let mut pty = team.sandbox.console_with(&["review", "acme:1", "--overlord"], (100, 30), &variables);
        pty.wait("checked here: passed");
        team.sandbox.write("b/g", "later\n");
        pty.keys("!").wait("check does not count").wait("before it ran: b/g");
    }
}

#[test]
fn without_a_checkout_nothing_runs() {
    let (_fake, mut team) = start(Form::Old);
    team.delivered();
    set_checks(&team.sandbox, &[("tests", "true")]);
    team.sandbox.sh("rm -rf ../shop");
    team.sandbox.repo = team.sandbox.root.join("home");
    team.ovr(&["check", "acme:1"]).fails(2, "checks cannot run on acme:1");
}
