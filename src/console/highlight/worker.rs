//! The child process that runs syntect. A grammar can loop for ever on a short line; a thread
//! would then spin until the console quits, whereas a process can be ended.

use std::collections::HashMap;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::grammar::{Grammars, Parser};
use super::token::{Token, Urgency};

/// The worker's only argument. It is not a command for users.
pub const ARGUMENT: &str = "--internal-highlight-worker";

/// Replies are sent in batches, since each write wakes the console. A longer wait would look like a hang.
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);

/// Some lines to colour, as one line of JSON. Each gets a line of JSON in reply: a `Reply`.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// A parse of each urgency can be under way, so that a long one can be interrupted.
    pub urgency: Urgency,
    /// Starts a parse in this language; without it, the last one goes on.
    pub start: Option<String>,
    pub lines: Vec<String>,
}

/// `None` when there is no grammar, or it failed.
pub type Reply = Option<Vec<Token>>;

/// Becomes the worker, if this process was started as one.
pub fn serve_if_asked() -> Option<ExitCode> {
    (std::env::args_os().nth(1)? == ARGUMENT).then(|| {
        // A lower priority, so that git and the console get the processor first.
        _ = rustix::process::nice(5);
        let (requests, received) = mpsc::channel();
        std::thread::spawn(move || serve(&received));
        // This pipe closes however the console ends. The process then exits, even in a parse that hangs.
        for request in io::stdin().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok()) {
            if requests.send(request).is_err() {
                break;
            }
        }
        ExitCode::SUCCESS
    })
}

fn serve(requests: &mpsc::Receiver<Request>) -> io::Result<()> {
    let grammars = Grammars::load();
    let mut parsers: HashMap<Urgency, Option<Parser>> = HashMap::new();
    let mut out = io::BufWriter::new(io::stdout().lock());
    for Request { urgency, start, lines } in requests {
        let parser = parsers.entry(urgency).or_default();
        if let Some(language) = start {
            *parser = grammars.parser(&language, lines.first().map_or("", String::as_str));
        }
        let mut flushed = Instant::now();
        for line in &lines {
            let reply: Reply = parser.as_mut().and_then(|parser| grammars.colour(parser, line));
            writeln!(out, "{}", serde_json::to_string(&reply)?)?;
            if flushed.elapsed() > FLUSH_INTERVAL {
                out.flush()?;
                flushed = Instant::now();
            }
        }
        out.flush()?;
    }
    Ok(())
}
