use std::io::Write;
use std::net::Shutdown;

use serde_json::json;

use super::rig::{Answer, Rig, Server, begin, column, count, request, text};

both!(
    files_are_stored_by_content_under_any_name,
    a_signed_url_holds_for_one_thing,
    half_an_upload_is_no_artifact
);

fn stored(rig: &Rig) -> Vec<String> {
    let listed = rig.sh(&format!("cd '{}/uploads' && find . -type f", rig.data.display()));
    listed.lines().map(str::to_owned).collect()
}

fn files_are_stored_by_content_under_any_name(rig: &Rig) {
    let session = rig.session();
    let file = rig.outside("page.html", "abc");
    let plain = session.call(&["artifact-upload-file", "--file", &file]).ok().json();
    assert_eq!(
        plain["artifact"]["metadata"],
        json!({"fileName": "page.html", "size": 3, "type": "application/octet-stream"})
    );
    let flags = ["--file-name", "../../é \"?#%2F\n.html", "--content-type", "text/html", "--label", "Odd"];
    let odd = session.call(&[&["attachment-upload-file", "--file", &file], &flags[..]].concat()).ok().json();
    assert_eq!(stored(rig), ["./ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"]);
    assert_eq!(
        column(&session.call(&["attachment-list"]).json()["attachments"], "label"),
        json!(["Odd", "page.html"])
    );

    let _server = rig.ensure_server();
    let signed = session
        .call(&["attachment-download-url", "--attachment-id", &text(&odd["attachment"]["id"])])
        .ok()
        .json();
    let answer = request("GET", &text(&signed["signedUrl"]), "", b"");
    assert_eq!((answer.status, &answer.body[..]), (200, &b"abc"[..]));
    for header in [
        "content-disposition: attachment; filename=\".-.-",
        "x-content-type-options: nosniff",
        "policy: sandbox",
    ] {
        assert!(answer.headers.contains(header), "{}", answer.headers);
    }

    session.call(&["artifact-upload-file", "--file", "a"]).fails(1, "is a folder");
    session.call(&["artifact-upload-file", "--file", "nothing"]).fails(1, "cannot read nothing");
    let other = rig.session();
    let id = text(&plain["artifact"]["id"]);
    other.call(&["artifact-download-url", "--artifact-id", &id]).fails(1, "was not found on 1:2");
    other
        .call(&["artifact-download-url", "--artifact-id", &id, "--ticket-id", "1:1"])
        .fails(1, "another ticket");
    let path = text(&plain["artifact"]["storage_path"]);
    other
        .call(&["artifact-finalize-upload", "--storage-path", &path])
        .fails(1, "no upload with that storage path");
}

fn a_signed_url_holds_for_one_thing(rig: &Rig) {
    let (session, _server) = (rig.session(), rig.ensure_server());
    let prepare = |name| {
        session
            .call(&["artifact-prepare-upload", "--file-name", name, "--content-type", "text/plain"])
            .ok()
            .json()
    };
    let (one, two) = (prepare("one"), prepare("two"));
    let (url, path) = (text(&one["upload"]["url"]), text(&one["draft"]["storagePath"]));
    for altered in [
        url.replace(&path, &text(&two["draft"]["storagePath"])),
        url.replace("expires=", "expires=9"),
        format!("{url}0"),
    ] {
        request("PUT", &altered, "", b"x").fails(403, "signature is invalid");
    }
    request("PUT", &url, "", b"first").ok();
    request("PUT", &url, "", b"other").fails(409, "already has its content");
    request("GET", &url, "", b"").fails(403, "is not for GET");

    let finalize =
        || session.call(&["artifact-finalize-upload", "--storage-path", &path, "--label", "One"]).ok().json();
    assert_eq!(finalize(), finalize());
    assert_eq!(finalize()["attachment"]["content_type"], "text/plain");
    let signed = session.call(&["artifact-download-url", "--storage-path", &path]).ok().json();
    request("PUT", &text(&signed["signedUrl"]), "", b"first").fails(403, "is not for PUT");
    assert_eq!(request("GET", &text(&signed["signedUrl"]), "", b"").body, b"first");
}

fn half_an_upload_is_no_artifact(rig: &Rig) {
    let (session, _server) = (rig.session(), rig.ensure_server());
    let prepared =
        session.call(&["artifact-prepare-upload", "--file-name", "log", "--file-size", "10"]).ok().json();
    let (url, path) = (text(&prepared["upload"]["url"]), text(&prepared["draft"]["storagePath"]));
    let mut stream = begin("PUT", &url, "", 10);
    stream.write_all(b"01234").unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    Answer::read(stream).fails(400, "broke off after 5 bytes");
    request("PUT", &url, "", b"01234").fails(400, "10 bytes were announced");

    let finalize = || session.call(&["artifact-finalize-upload", "--storage-path", &path]);
    finalize().fails(1, "missing or incomplete");
    assert_eq!((count(&session.show()["artifacts"]), stored(rig).len()), (0, 0));
    request("PUT", &url, "", b"0123456789").ok();
    assert_eq!(finalize().ok().json()["attachment"]["file_size"], 10);
}

#[test]
fn a_url_needs_a_running_server() {
    let rig = Rig::direct();
    let session = rig.session();
    let prepare = || session.call(&["artifact-prepare-upload", "--file-name", "log"]);
    prepare().fails(1, "Start one with `ovr serve`");
    let server = Server::start(&rig, &[]);
    assert!(text(&prepare().ok().json()["upload"]["url"]).starts_with(&server.origin));
    drop(server);
    prepare().fails(1, "Start one with `ovr serve`");
}

#[test]
fn a_url_expires() {
    let rig = Rig::over_http();
    let prepared = rig
        .session()
        .call(&["artifact-prepare-upload", "--file-name", "log", "--expires-in", "1"])
        .ok()
        .json();
    let mut answers = std::iter::repeat_with(|| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        request("PUT", &text(&prepared["upload"]["url"]), "", b"")
    });
    answers.by_ref().take(100).find(|answer| answer.status != 200).unwrap().fails(403, "the URL has expired");
}
