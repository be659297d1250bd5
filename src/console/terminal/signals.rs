//! Signals and other threads wake the loop through one socket.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};

pub struct Signals {
    /// Becomes readable after a signal or a call of `waker`.
    pub wake_reader: UnixStream,
    wake_writer: Arc<UnixStream>,
    raised: Vec<(i32, Arc<AtomicBool>)>,
}

impl Signals {
    pub fn listen() -> io::Result<Self> {
        let (wake_reader, wake_writer) = UnixStream::pair()?;
        wake_reader.set_nonblocking(true)?;
        wake_writer.set_nonblocking(true)?;
        let mut raised = Vec::new();
        for signal in [SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGWINCH, SIGCONT] {
            let flag = Arc::default();
            signal_hook::flag::register(signal, Arc::clone(&flag))?;
            signal_hook::low_level::pipe::register(signal, wake_writer.try_clone()?)?;
            raised.push((signal, flag));
        }
        Ok(Self { wake_reader, wake_writer: Arc::new(wake_writer), raised })
    }

    pub fn waker(&self) -> impl Fn() + Send + Sync + use<> {
        let wake_writer = Arc::clone(&self.wake_writer);
        // If the socket is full, the loop is about to wake anyway.
        move || _ = (&*wake_writer).write(&[0])
    }

    pub fn clear_wakes(&self) {
        while (&self.wake_reader).read(&mut [0; 512]).is_ok_and(|length| length == 512) {}
    }

    /// Whether any of `signals` has come since the last time it was asked for.
    pub fn take(&self, signals: &[i32]) -> bool {
        let asked = self.raised.iter().filter(|(signal, _)| signals.contains(signal));
        asked.filter(|(_, flag)| flag.swap(false, Ordering::SeqCst)).count() > 0
    }

    /// From here on Ctrl-C ends the process, so that a stuck last write can be cut short.
    pub fn stop_catching(&self) {
        for signal in [SIGINT, SIGQUIT] {
            _ = signal_hook::flag::register_conditional_default(signal, Arc::new(true.into()));
        }
    }
}
