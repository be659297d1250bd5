use serde_json::json;

use super::fake::{Fake, Mishap, TOKEN};
use super::{Form, column, says, start};
use crate::support::Outcome;

#[test]
fn each_failure_gets_a_plain_message_without_the_token() {
    let (fake, team) = start(Form::Old);
    let echo = json!({"error": format!("bad {TOKEN}\u{1b}[2J")}).to_string();
    let page = "<!DOCTYPE html><html>Bad gateway</html>";
    let cases = [
        (Mishap::Answer(401, echo.clone()), "refused the login from OVERLORD_USER_TOKEN (401): bad [token]"),
        (Mishap::Answer(403, echo.clone()), "does not allow this (403)"),
        (Mishap::Answer(409, echo.clone()), "reports a conflict (409)"),
        (Mishap::Answer(500, echo), "failed (500)"),
        (Mishap::Answer(502, page.into()), "failed (502)"),
        (Mishap::Answer(200, page.into()), "an HTML page, not JSON"),
        (Mishap::Answer(200, "[{\"id\": ".into()), "broken JSON"),
        (Mishap::Answer(200, json!(TOKEN).to_string()), "JSON of an unknown shape"),
        (Mishap::Redirect("/api/projects".into()), "redirects without end"),
        (Mishap::LostReply, "broke"),
    ];
    for (mishap, message) in cases {
        fake.recover();
        fake.fail("GET /api/projects", mishap);
        let stderr = team.ovr(&["tickets"]).fails(2, message).fails(2, "hint: ").stderr;
        assert!(![TOKEN, "<html", "\x1b"].iter().any(|text| stderr.contains(text)), "{stderr}");
    }
}

#[test]
fn a_refused_connection_says_to_start_the_server() {
    let (_fake, team) = start(Form::Old);
    // The near end of a connection holds its port, and listens on it for nobody.
    let held = std::net::TcpStream::connect(team.url.trim_start_matches("http://")).unwrap();
    let url = format!("http://{}", held.local_addr().unwrap());
    Outcome::of(team.command(&["tickets"]).env("OVERLORD_BACKEND_URL", &url))
        .fails(2, &format!("cannot connect to {url}: connection refused"))
        .fails(2, "Start the Overlord server");
}

#[test]
fn no_token_follows_a_redirect_to_another_origin() {
    let (fake, team) = start(Form::Old);
    let mission = team.delivered();
    let other = Fake::start(Form::Old);
    other.fail("GET /first", Mishap::Redirect("/second".into()));
    fake.fail("POST /hook-event", Mishap::Redirect(format!("{}/note", other.url)));
    mission.approve().fails(2, "redirected the request elsewhere");
    fake.fail("GET /api/projects", Mishap::Redirect(format!("{}/first", other.url)));
    team.ovr(&["tickets"]).fails(2, "which was sent no token");
    let seen = other.take_requests();
    assert_eq!(seen.iter().map(|request| &*request.path).collect::<Vec<_>>(), ["/first", "/second"]);
    assert!(seen.iter().all(|request| request.header("authorization").is_none()));
}

#[test]
fn a_ticket_era_server_is_recognised() {
    for protocol in [(200, json!({"projects": [], "count": 0})), (401, json!({"error": "Bad token"}))] {
        let (fake, team) = start(Form::Old);
        fake.fail("GET /api/protocol/projects", Mishap::Answer(protocol.0, protocol.1.to_string()));
        fake.fail("GET /login", Mishap::Answer(200, "<html>Sign in</html>".into()));
        fake.fail("GET ", Mishap::Redirect("/login".into()));
        for command in [&["tickets"][..], &["show", "1:42"]] {
            team.ovr(command).fails(2, "ticket-era Overlord server: its API does not return rationales");
        }
    }
}

#[test]
fn a_part_that_fails_leaves_the_rest() {
    let (fake, team) = start(Form::Old);
    let mission = team.delivered();
    let broken = super::id(&team.call("POST", "/api/projects", &json!({"name": "Broken"})));
    for pattern in ["GET /artifacts", "GET /file-changes", &format!("GET {broken}/missions")] {
        fake.fail(pattern, Mishap::Answer(500, json!({"error": "Disk full"}).to_string()));
    }
    let listed = team.ovr(&["tickets"]).ok();
    says(&listed.stdout, "acme:1");
    says(listed.stdout + &listed.stderr, "The tickets of Broken were not read");
    let shown = mission.show();
    assert_eq!(column(&shown["deliveries"], "summary"), ["It is spelt out."]);
    says(&shown["notices"], "The artifacts were not read");
    mission.approve().fails(1, "rationales were not read");
}
