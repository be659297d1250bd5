//! A sandbox whose protocol calls go to the store directly, or through a server of its own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::ops::Deref;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, binary};

pub const TOKEN: &str = "a-token-for-tests";

pub struct Rig {
    pub server: Option<Server>,
    sandbox: Sandbox,
}

impl Deref for Rig {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Rig {
    pub fn direct() -> Self {
        Self::on(Sandbox::new())
    }

    pub fn on(sandbox: Sandbox) -> Self {
        Self { sandbox, server: None }
    }

    pub fn over_http() -> Self {
        let sandbox = Sandbox::new();
        sandbox.ovr(&["init"]).ok();
        Self { server: Some(Server::start(&sandbox, &[])), sandbox }
    }

    /// A program with the agent's environment. Over HTTP it has no way to the store but the server.
    pub fn as_agent(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.command(program);
        if let Some(server) = &self.server {
            command.env("OVR_URL", &server.origin).env("OVR_TOKEN", TOKEN).env("OVR_HOME", "/dev/null/none");
        }
        command
    }

    pub fn protocol(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.as_agent(binary()).arg("protocol").args(args))
    }

    /// The new ticket's id.
    pub fn create(&self, flags: &[&str]) -> String {
        text(&self.protocol(&[&["create"], flags].concat()).ok().json()["ticket"]["id"])
    }

    pub fn session(&self) -> Session<'_> {
        self.join(&self.create(&["--objective", "Add retries"]))
    }

    pub fn join(&self, ticket: &str) -> Session<'_> {
        let attached = self.protocol(&["attach", "--ticket-id", ticket]).ok().json();
        Session { rig: self, ticket: ticket.into(), key: text(&attached["session"]["sessionKey"]), attached }
    }

    /// A server for signed URLs, unless one runs already.
    pub fn ensure_server(&self) -> Option<Server> {
        self.server.is_none().then(|| Server::start(self, &[]))
    }

    pub fn show(&self, ticket: &str) -> Value {
        self.ovr(&["show", ticket, "--json"]).ok().json()
    }

    /// Writes a file beside the project, and returns its path.
    pub fn outside(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        std::fs::write(self.root.join(name), content).unwrap();
        self.root.join(name).display().to_string()
    }

    pub fn store(&self) -> rusqlite::Connection {
        let connection = rusqlite::Connection::open(self.data.join("ovr.sqlite")).unwrap();
        connection.busy_timeout(std::time::Duration::from_secs(60)).unwrap();
        connection
    }
}

pub struct Session<'a> {
    rig: &'a Rig,
    pub ticket: String,
    pub key: String,
    pub attached: Value,
}

impl Session<'_> {
    pub fn environment(&self) -> [(&str, &str); 2] {
        [("SESSION_KEY", &self.key), ("TICKET_ID", &self.ticket)]
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.rig.as_agent(binary());
        command.arg("protocol").args(args).envs(self.environment());
        command
    }

    pub fn call(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    pub fn deliver(&self, rationales: &[Value]) -> Outcome {
        self.call(&[
            "deliver",
            "--summary",
            "Done.",
            "--change-rationales-json",
            &json!(rationales).to_string(),
        ])
    }

    pub fn show(&self) -> Value {
        self.rig.show(&self.ticket)
    }

    /// A request's body, with this session's two fields.
    pub fn body(&self, mut fields: Value) -> Value {
        (fields["sessionKey"], fields["ticketId"]) = (json!(self.key), json!(self.ticket));
        fields
    }
}

/// `ovr serve` on a free port of loopback.
pub struct Server {
    pub process: Child,
    pub origin: String,
}

impl Server {
    pub fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        Self::of(sandbox.command(binary()).env("OVR_TOKEN", TOKEN), flags)
    }

    pub fn of(ovr: &mut Command, flags: &[&str]) -> Self {
        let serve = ovr.args(["serve", "--listen", "127.0.0.1:0"]).args(flags);
        let mut process = serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { process, origin: line.trim().strip_prefix("Listening on ").unwrap().to_owned() }
    }

    pub fn post(&self, route: &str, body: &Value) -> Answer {
        self.post_bytes(route, body.to_string().as_bytes())
    }

    pub fn post_bytes(&self, route: &str, body: &[u8]) -> Answer {
        let url = format!("{}/api/protocol/{route}", self.origin);
        request("POST", &url, &format!("Authorization: Bearer {TOKEN}\r\n"), body)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    /// In lower case.
    pub headers: String,
    pub body: Vec<u8>,
}

impl Answer {
    /// Reads until the server closes the connection, which it may do abruptly after a refusal.
    pub fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        _ = stream.read_to_end(&mut bytes);
        let split = bytes.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
        let headers = String::from_utf8_lossy(&bytes[..split]).to_lowercase();
        Self { status: headers[9..12].parse().unwrap(), headers, body: bytes[split + 4..].to_vec() }
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", String::from_utf8_lossy(&self.body));
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, status: u16, message: &str) {
        let error = text(&serde_json::from_slice::<Value>(&self.body).unwrap()["error"]);
        assert!(self.status == status && error.contains(message), "{}: {error}", self.status);
    }
}

/// Sends a request's head. `headers` are whole lines.
pub fn begin(method: &str, url: &str, headers: &str, length: usize) -> TcpStream {
    let (host, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    assert!(host.starts_with("127.0.0.1:"), "{url}");
    let mut stream = TcpStream::connect(host).unwrap();
    let head = format!(
        "{method} /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n"
    );
    stream.write_all(head.as_bytes()).unwrap();
    stream
}

pub fn request(method: &str, url: &str, headers: &str, body: &[u8]) -> Answer {
    let mut stream = begin(method, url, headers, body.len());
    _ = stream.write_all(body);
    Answer::read(stream)
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string")).to_owned()
}

/// One field of each row.
#[track_caller]
pub fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[track_caller]
pub fn count(rows: &Value) -> usize {
    rows.as_array().unwrap().len()
}
