//! The server's change feed, on a thread of its own that reconnects and resumes.

use std::io::Read;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use futures_util::{FutureExt, StreamExt};
use reqwest::{Method, header};
use serde_json::Value;
use sse_stream::{Sse, SseByteStream};

use super::http::Http;
use super::{Client, Fault, Reply, wire};
use crate::error::Error;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A connection that lasted this long was healthy, so the next failure starts the backoff again.
const HEALTHY: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq)]
pub enum StreamEvent {
    /// Anything may have changed: the stream has just begun, or the server says so.
    Anything,
    Changes(Vec<wire::Change>),
    Lost(String),
}

/// Dropping it ends the thread at the thread's next event.
pub struct Stream(Receiver<StreamEvent>);

impl Stream {
    pub fn follow(client: &Client) -> Self {
        let (sender, receiver) = mpsc::channel();
        let http = client.http.for_stream();
        std::thread::spawn(move || reconnect(&http, &sender));
        Self(receiver)
    }

    /// All that has come, after waiting up to `timeout` for the first.
    pub fn next(&self, timeout: Duration) -> Vec<StreamEvent> {
        self.0.recv_timeout(timeout).into_iter().chain(self.0.try_iter()).collect()
    }
}

fn reconnect(http: &Http, sender: &Sender<StreamEvent>) {
    let mut progress = ResumeState::default();
    loop {
        let began = Instant::now();
        let reason = match connect(http, progress.cursor.as_deref()) {
            Ok(body) => {
                if !frames(body)
                    .filter_map(|frame| progress.take(frame))
                    .all(|live| sender.send(live).is_ok())
                {
                    return;
                }
                "the event stream was cut".to_owned()
            }
            Err(fault) => fault.cause().to_owned(),
        };
        if sender.send(StreamEvent::Lost(reason)).is_err() {
            return;
        }
        std::thread::sleep(progress.pause(began.elapsed()));
    }
}

fn connect(http: &Http, cursor: Option<&str>) -> Reply<impl Read + use<>> {
    let response = http.request(&Method::GET, "/realtime", |request| {
        let request = request.header(header::ACCEPT, "text/event-stream");
        match cursor {
            Some(cursor) => request.header("Last-Event-ID", cursor),
            None => request,
        }
    })?;
    match response.headers().get(header::CONTENT_TYPE) {
        Some(kind) if kind.as_bytes().starts_with(b"text/html") => {
            Err(Fault::unexpected(&http.login, 200, "answered with an HTML page, not an event stream"))
        }
        _ => Ok(response),
    }
}

/// The whole frames of a body, until it ends or breaks. One that was cut short is dropped.
pub(super) fn frames(mut body: impl Read) -> impl Iterator<Item = Sse> {
    let chunks = std::iter::from_fn(move || {
        let mut chunk = vec![0; 8192];
        let length = body.read(&mut chunk).ok().filter(|&length| length > 0)?;
        chunk.truncate(length);
        Some(Ok::<_, Error>(std::io::Cursor::new(chunk)))
    });
    let mut frames = Box::pin(SseByteStream::new(futures_util::stream::iter(chunks)));
    // The reads block, so the decoder is never left pending.
    std::iter::from_fn(move || frames.next().now_or_never()??.ok())
}

#[derive(Debug, Default)]
pub(super) struct ResumeState {
    /// The last change that arrived whole.
    cursor: Option<String>,
    /// The first pause, if the server named one.
    retry: Option<Duration>,
    failures: u32,
}

impl ResumeState {
    pub(super) fn take(&mut self, frame: Sse) -> Option<StreamEvent> {
        self.retry = frame.retry.map(Duration::from_millis).or(self.retry);
        let data = wire::parse(frame.data?.as_bytes()).and_then(|data| serde_json::from_value(data).ok());
        let Some(wire::Frame { cursor, changes }) = data else { return Some(StreamEvent::Anything) };
        let cursor = frame.id.or(match cursor {
            Value::String(cursor) => Some(cursor),
            Value::Number(cursor) => Some(cursor.to_string()),
            _ => None,
        });
        let cursor = cursor.filter(|cursor| cursor.bytes().all(|byte| byte.is_ascii_graphic()));
        match frame.event.as_deref()? {
            // On a resume, the greeting names the newest change before the missed ones arrive, so it must not move the cursor.
            "hello" => self.cursor = self.cursor.take().or(cursor),
            "change" => {
                self.cursor = cursor.or(self.cursor.take());
                self.failures = 0;
                return Some(StreamEvent::Changes(changes));
            }
            "snapshot_required" => self.cursor = cursor,
            "refresh" => {}
            _ => return None,
        }
        Some(StreamEvent::Anything)
    }

    /// How long to wait after a connection that lasted `lasted`.
    fn pause(&mut self, lasted: Duration) -> Duration {
        if lasted >= HEALTHY {
            self.failures = 0;
        }
        let first = self.retry.unwrap_or(FIRST_PAUSE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let pause = (first * (1 << self.failures.min(10))).min(LONGEST_PAUSE);
        self.failures += 1;
        pause
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HELLO: &str = "retry: 2000\n\nevent: hello\nid: 90\ndata: {\"cursor\":90}\n\n";
    const CHANGE: &str =
        "event: change\nid: 12\ndata: {\"changes\":[{\"entityType\":\"é\"}],\"cursor\":12}\n\n";

    fn after(cursor: Option<&str>, body: &[u8]) -> (ResumeState, Vec<StreamEvent>) {
        let mut progress = ResumeState { cursor: cursor.map(str::to_owned), ..ResumeState::default() };
        let told = frames(body).filter_map(|frame| progress.take(frame)).collect();
        (progress, told)
    }

    #[test]
    fn a_stream_cut_at_any_byte_resumes_from_its_last_whole_change() {
        let body = [HELLO, ": ping\n\nevent: new-kind\nid: 95\ndata: {}\n\n", CHANGE].concat();
        for length in 0..=body.len() {
            let (progress, _) = after(Some("7"), &body.as_bytes()[..length]);
            assert_eq!(progress.cursor.unwrap(), if length == body.len() { "12" } else { "7" }, "{length}");
        }
    }

    #[test]
    fn a_first_hello_and_an_expired_cursor_give_the_place_to_resume_from() {
        assert_eq!(after(None, HELLO.as_bytes()).0.cursor.unwrap(), "90");
        let (progress, told) = after(Some("7"), b"event: snapshot_required\ndata: {\"cursor\":400}\n\n");
        assert_eq!((progress.cursor.unwrap(), told), ("400".to_owned(), vec![StreamEvent::Anything]));
    }

    #[test]
    fn pauses_double_up_to_a_limit_and_start_again_after_a_good_connection() {
        let (mut progress, _) = after(None, HELLO.as_bytes());
        let pauses: Vec<_> = (0..6).map(|_| progress.pause(Duration::ZERO).as_secs()).collect();
        assert_eq!(pauses, [2, 4, 8, 16, 30, 30]);
        assert_eq!(progress.pause(HEALTHY).as_secs(), 2);
    }

    #[test]
    fn no_bytes_leave_a_cursor_that_cannot_be_sent() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..3000 {
            let mut body = [HELLO, CHANGE].concat().into_bytes();
            for _ in 0..3 {
                let at = random.usize(..body.len());
                body[at] = random.u8(..);
            }
            let cursor = after(None, &body).0.cursor.unwrap_or_default();
            assert!(header::HeaderValue::try_from(cursor).is_ok());
        }
    }
}
