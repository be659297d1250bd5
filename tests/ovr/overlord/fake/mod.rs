//! A stateful Overlord on loopback, with the traps of the real one, in an old and a new form.

mod agents;
mod objectives;
mod requests;
mod routes;
mod world;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};
pub use world::{Form, World};

pub const TOKEN: &str = "out_0123456789abcdef";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    headers: Vec<(String, String)>,
    pub body: Value,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }

    /// Whether `pattern`, as in `GET /events`, has its method and the end of its path.
    pub fn is(&self, pattern: &str) -> bool {
        let (method, end) = pattern.split_once(' ').unwrap();
        self.method == method && self.path.ends_with(end)
    }
}

/// What happens to a request instead of its answer.
#[derive(Clone)]
pub enum Mishap {
    Answer(u16, String),
    Redirect(String),
    /// The server does the work, and the reply never comes.
    LostReply,
}

#[derive(Default)]
pub struct State {
    pub world: World,
    pub requests: Vec<Request>,
    /// The first whose pattern fits applies, until it is removed.
    pub mishaps: Vec<(String, Mishap)>,
    /// Every request waits.
    pub stalled: bool,
    /// The stream sends half of its next frame and closes.
    pub cut_stream: bool,
    stopped: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

pub struct Fake {
    pub url: String,
    shared: Arc<Shared>,
}

impl Fake {
    pub fn start(form: Form) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let fake = Self { url: format!("http://{}", listener.local_addr().unwrap()), shared: Arc::default() };
        fake.with(|state| state.world.form = form);
        let shared = Arc::clone(&fake.shared);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.lock().stopped) {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || shared.serve(&stream));
            }
        });
        fake
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        let result = work(&mut self.shared.lock());
        self.shared.changed.notify_all();
        result
    }

    pub fn fail(&self, pattern: &str, mishap: Mishap) {
        self.with(|state| state.mishaps.push((pattern.to_owned(), mishap)));
    }

    pub fn recover(&self) {
        self.with(|state| state.mishaps.clear());
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        self.with(|state| std::mem::take(&mut state.requests))
    }

    #[track_caller]
    pub fn wait_for(&self, what: &str, seen: impl Fn(&Request) -> bool) {
        let waiting = |state: &mut State| !state.requests.iter().any(&seen);
        let waited =
            self.shared.changed.wait_timeout_while(self.shared.lock(), Duration::from_secs(60), waiting);
        assert!(!waited.unwrap().1.timed_out(), "never saw {what}");
    }
}

impl Drop for Fake {
    fn drop(&mut self) {
        self.with(|state| state.stopped = true);
        _ = TcpStream::connect(self.url.trim_start_matches("http://"));
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn serve(&self, mut stream: &TcpStream) -> Option<()> {
        let request = read_request(stream)?;
        let mut state = self.lock();
        state.requests.push(request.clone());
        self.changed.notify_all();
        state = self.changed.wait_while(state, |state| state.stalled && !state.stopped).ok()?;
        let mishap =
            state.mishaps.iter().find(|(pattern, _)| request.is(pattern)).map(|(_, mishap)| mishap.clone());
        let (status, header, body) = match &mishap {
            Some(Mishap::Answer(status, body)) => (*status, String::new(), body.clone()),
            Some(Mishap::Redirect(to)) => (307, format!("Location: {to}\r\n"), String::new()),
            _ if request.header("authorization") != Some(&format!("Bearer {TOKEN}")) => {
                (401, String::new(), json!({"error": "Authentication required"}).to_string())
            }
            _ if request.path == "/realtime" => return self.feed(state, stream, &request),
            _ => {
                let (status, body) = state.world.answer(&request);
                let body = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
                let tag = format!("W/\"{}\"", hex::encode(<sha2::Sha256 as sha2::Digest>::digest(&body)));
                match request.header("if-none-match") == Some(&tag) {
                    true => (304, String::new(), String::new()),
                    false => (status, format!("ETag: {tag}\r\n"), body),
                }
            }
        };
        drop(state);
        self.changed.notify_all();
        if matches!(mishap, Some(Mishap::LostReply)) {
            return None;
        }
        let head =
            format!("HTTP/1.1 {status} X\r\n{header}Content-Length: {}\r\nConnection: close", body.len());
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).ok()
    }

    fn feed(
        &self,
        mut state: MutexGuard<'_, State>,
        mut stream: &TcpStream,
        request: &Request,
    ) -> Option<()> {
        let head = state.world.changes.len();
        let mut sent = request.header("last-event-id").map_or(head, |id| id.parse().unwrap());
        let hello = format!("retry: 100\n\nevent: hello\nid: {head}\ndata: {}\n\n", json!({"cursor": head}));
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n{hello}").ok()?;
        while !state.stopped {
            let head = state.world.changes.len();
            if head > sent {
                let data = json!({"changes": state.world.changes[sent..], "cursor": head});
                let frame = format!("event: change\nid: {head}\ndata: {data}\n\n");
                if std::mem::take(&mut state.cut_stream) {
                    return stream.write_all(&frame.as_bytes()[..frame.len() / 2]).ok();
                }
                stream.write_all(frame.as_bytes()).ok()?;
                sent = head;
            }
            state = self.changed.wait(state).ok()?;
        }
        None
    }
}

fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut words = head.first()?.split(' ');
    let (method, target) = (words.next()?.to_owned(), words.next()?);
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let headers =
        head.iter().filter_map(|line| line.split_once(": ")).map(|(key, value)| (key.into(), value.into()));
    let mut request = Request {
        method,
        path: path.into(),
        query: query.into(),
        headers: headers.collect(),
        body: Value::Null,
    };
    let mut body = vec![0; request.header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    request.body = serde_json::from_slice(&body).unwrap_or_default();
    Some(request)
}
