//! The thread that feeds the worker, a few lines at a time, and replaces it when it hangs or dies.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::worker::{ARGUMENT, Order, Reply};
use super::{Shared, Text, Tokens, Urgency};

/// Longer lines stay uncoloured: they are generated, and grammars take quadratic time on them.
const LONGEST_LINE: usize = 1000;
/// How long one line may take, on each try. The second is for a machine that was merely busy.
const PATIENCE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];

/// A passage to work on, as the cache had it when it was chosen.
struct Task {
    key: u64,
    language: String,
    urgency: Urgency,
    lines: Arc<Vec<String>>,
    coloured: usize,
    failures: usize,
}

pub fn run(shared: &Shared, wake: &dyn Fn()) {
    // The worker is this same program, which a unit test is not.
    while !cfg!(test)
        && let Ok(mut worker) = Worker::spawn()
    {
        loop {
            let task = next_task(shared);
            let outcome = worker.advance(&task);
            let mut cache = shared.lock();
            // Only this thread removes entries.
            let Some(entry) = cache.entries.get_mut(&task.key) else { break };
            match outcome {
                Ok(Some(tokens)) => {
                    entry.coloured.extend(tokens);
                    if entry.coloured.len() >= task.lines.len() {
                        entry.text = Text::Spent;
                    }
                    let shown = entry.urgency == Urgency::Now || entry.coloured.len() >= entry.needed;
                    cache.trim();
                    drop(cache);
                    if shown {
                        wake();
                    }
                }
                Ok(None) => entry.text = Text::Spent,
                Err(_) => {
                    entry.failures += 1;
                    if entry.failures >= PATIENCE.len() || entry.urgency == Urgency::Later {
                        entry.text = Text::Spent;
                    }
                    break;
                }
            }
        }
    }
}

/// Waits for the most pressing passage. One whose grammar has failed before comes last.
fn next_task(shared: &Shared) -> Task {
    let mut cache = shared.lock();
    loop {
        let unfinished = cache.wanted.iter().filter_map(|&key| {
            let entry = cache.entries.get(&key)?;
            let open = !matches!(entry.text, Text::Spent) && entry.coloured.len() < entry.needed;
            open.then_some((key, (entry.failures, entry.urgency)))
        });
        let chosen = unfinished.min_by_key(|&(_, rank)| rank).map(|(key, _)| key);
        let Some((key, entry)) = chosen.and_then(|key| Some((key, cache.entries.get_mut(&key)?))) else {
            cache = shared.asked.wait(cache).unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        match std::mem::replace(&mut entry.text, Text::Spent) {
            Text::Read(lines) => {
                entry.text = Text::Read(Arc::clone(&lines));
                let (language, urgency) = (entry.language.clone(), entry.urgency);
                let (coloured, failures) = (entry.coloured.len(), entry.failures);
                return Task { key, language, urgency, lines, coloured, failures };
            }
            Text::Unread(read) => {
                // Stays wanted while the lock is open, though there is nothing in it yet.
                entry.text = Text::Read(Arc::default());
                drop(cache);
                let lines = read().split_inclusive(|&byte| byte == b'\n').map(parseable).collect();
                cache = shared.lock();
                cache.entries.entry(key).and_modify(|entry| entry.text = Text::Read(Arc::new(lines)));
            }
            Text::Spent => {}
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
    orders: ChildStdin,
    replies: BufReader<ChildStdout>,
    /// The passage that each of its parsers is in, and the next line there.
    parsing: HashMap<Urgency, (u64, usize)>,
}

impl Worker {
    fn spawn() -> io::Result<Self> {
        // After an upgrade, only this link still leads to the program that is running.
        let running = std::path::Path::new("/proc/self/exe");
        let program = if running.exists() { running.to_owned() } else { std::env::current_exe()? };
        let mut command = Command::new(program);
        // In a group of its own, it gets no Ctrl-C that was meant for an editor.
        command.arg0("ovr").arg(ARGUMENT).process_group(0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (orders, replies) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, orders, replies: BufReader::new(replies), parsing: HashMap::new() })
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
        let order = Order { urgency: task.urgency, start: (from == 0).then(|| task.language.clone()), lines };
        self.orders.write_all((serde_json::to_string(&order)? + "\n").as_bytes())?;
        let patience = PATIENCE[task.failures.min(PATIENCE.len() - 1)];
        let replies = (from..to).map(|_| self.reply(patience)).collect::<io::Result<Vec<Reply>>>()?;
        self.parsing.insert(task.urgency, (task.key, to));
        Ok(replies.into_iter().skip(task.coloured - from).map(|reply| reply.map(Tokens::from)).collect())
    }

    fn reply(&mut self, patience: Duration) -> io::Result<Reply> {
        if self.replies.buffer().is_empty() {
            let timeout = Timespec::try_from(patience).map_err(io::Error::other)?;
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
