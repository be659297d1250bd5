//! The thread that sends the worker process a few lines at a time, and restarts it when it hangs or dies.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::cache::{Shared, Text};
use super::token::{Tokens, Urgency};
use super::worker::{ARGUMENT, Reply, Request};

/// Longer lines stay uncoloured: they are generated, and grammars take quadratic time on them.
const LONGEST_LINE: usize = 1000;
/// How long one line may take, on each try. The second is for a machine that was merely busy.
const LINE_TIMEOUTS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];

/// A snippet to work on, as the cache had it when it was chosen.
struct Task {
    key: u64,
    language: String,
    urgency: Urgency,
    lines: Arc<Vec<String>>,
    coloured: usize,
    failures: usize,
}

pub fn run(shared: &Shared, wake: &dyn Fn()) {
    let mut idle = None;
    // The worker is this same program, which a unit test is not.
    while !cfg!(test) {
        let task = next_task(shared);
        // Until there is something to colour, its start would only take a core from git.
        let Ok(mut worker) = idle.take().map_or_else(Worker::spawn, Ok) else { return };
        let outcome = worker.advance(&task);
        idle = outcome.is_ok().then_some(worker);
        let mut cache = shared.lock();
        // Only this thread removes entries.
        let Some(entry) = cache.entries.get_mut(&task.key) else { continue };
        match outcome {
            Ok(Some(tokens)) => {
                entry.coloured.extend(tokens);
                if entry.coloured.len() >= task.lines.len() {
                    entry.text = Text::Finished;
                }
                let shown = entry.urgency == Urgency::Now || entry.coloured.len() >= entry.needed;
                cache.trim();
                drop(cache);
                if shown {
                    wake();
                }
            }
            Ok(None) => entry.text = Text::Finished,
            Err(_) => {
                entry.failures += 1;
                if entry.failures >= LINE_TIMEOUTS.len() || entry.urgency == Urgency::Later {
                    entry.text = Text::Finished;
                }
            }
        }
    }
}

/// Waits for the most urgent snippet. One whose grammar has failed before comes last.
fn next_task(shared: &Shared) -> Task {
    let mut cache = shared.lock();
    loop {
        let unfinished = cache.wanted.iter().filter_map(|&key| {
            let entry = cache.entries.get(&key)?;
            let open = !matches!(entry.text, Text::Finished) && entry.coloured.len() < entry.needed;
            open.then_some((key, (entry.failures, entry.urgency)))
        });
        let chosen = unfinished.min_by_key(|&(_, rank)| rank).map(|(key, _)| key);
        let Some((key, entry)) = chosen.and_then(|key| Some((key, cache.entries.get_mut(&key)?))) else {
            cache = shared.asked.wait(cache).unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        match std::mem::replace(&mut entry.text, Text::Finished) {
            Text::Read(lines) => {
                entry.text = Text::Read(Arc::clone(&lines));
                let (language, urgency) = (entry.language.clone(), entry.urgency);
                let (coloured, failures) = (entry.coloured.len(), entry.failures);
                return Task { key, language, urgency, lines, coloured, failures };
            }
            Text::Unread(read) => {
                // An empty text keeps frames asking for it while the cache is unlocked.
                entry.text = Text::Read(Arc::default());
                drop(cache);
                let lines = read().split_inclusive(|&byte| byte == b'\n').map(parseable).collect();
                cache = shared.lock();
                cache.entries.entry(key).and_modify(|entry| entry.text = Text::Read(Arc::new(lines)));
            }
            Text::Finished => {}
        }
    }
}

/// A line as grammars expect it, with every byte at the offset that it has in the file.
fn parseable(line: &[u8]) -> String {
    let mut text = String::new();
    if line.len() <= LONGEST_LINE {
        for chunk in line.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| '?'));
        }
    }
    text.truncate(text.trim_end_matches(['\r', '\n']).len());
    text + "\n"
}

struct Worker {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    /// The snippet that each of its parsers is in, and the next line there.
    parsing: HashMap<Urgency, (u64, usize)>,
}

impl Worker {
    fn spawn() -> io::Result<Self> {
        let mut command = crate::config::own_program()?;
        // In a group of its own, it gets no Ctrl-C that was meant for an editor.
        command.arg(ARGUMENT).process_group(0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (requests, replies) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, requests, replies: BufReader::new(replies), parsing: HashMap::new() })
    }

    /// The tokens of the task's next few lines, or `None` if it has no grammar.
    fn advance(&mut self, task: &Task) -> io::Result<Option<Vec<Tokens>>> {
        let resumed = self
            .parsing
            .remove(&task.urgency)
            .filter(|&(key, next)| key == task.key && next <= task.coloured);
        let from = resumed.map_or(0, |(_, next)| next);
        // Small steps put the first colours on screen early; reading ahead has them ready for a scroll.
        let step = if task.urgency == Urgency::Now { 8 } else { 64 };
        let to = task.lines.len().min(from + step);
        let lines = task.lines.get(from..to).unwrap_or_default().to_vec();
        let request =
            Request { urgency: task.urgency, start: (from == 0).then(|| task.language.clone()), lines };
        self.requests.write_all((serde_json::to_string(&request)? + "\n").as_bytes())?;
        let line_timeout = LINE_TIMEOUTS[task.failures.min(LINE_TIMEOUTS.len() - 1)];
        let replies = (from..to).map(|_| self.reply(line_timeout)).collect::<io::Result<Vec<Reply>>>()?;
        self.parsing.insert(task.urgency, (task.key, to));
        Ok(replies.into_iter().skip(task.coloured - from).map(|reply| reply.map(Tokens::from)).collect())
    }

    fn reply(&mut self, line_timeout: Duration) -> io::Result<Reply> {
        if self.replies.buffer().is_empty() {
            let timeout = Timespec::try_from(line_timeout).map_err(io::Error::other)?;
            let mut pipe = [PollFd::new(self.replies.get_ref(), PollFlags::IN)];
            if rustix::io::retry_on_intr(|| poll(&mut pipe, Some(&timeout)))? == 0 {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It may be gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_keep_their_offsets_and_long_ones_are_left_out() {
        assert_eq!(parseable(b"caf\xE9 = 1\r\n"), "caf? = 1\n");
        assert_eq!(parseable(b"last"), "last\n");
        assert_eq!(parseable(&[b'x'; LONGEST_LINE + 1]), "\n");
    }
}
