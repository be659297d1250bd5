//! Tells the console when to reload: on the server's change stream, and on a timer for what that omits.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::Overlord;
use crate::overlord::{Stream, StreamEvent, wire};
use crate::review::Signal;

const TICK: Duration = Duration::from_millis(250);
/// A busy server changes something all the time; reading again more often than this helps nobody.
const BETWEEN_CHANGES: Duration = Duration::from_secs(1);
/// An agent's updates, notes and context writes are not in the stream.
const BETWEEN_POLLS: Duration = Duration::from_secs(3);
/// With no stream, as behind a proxy that will not carry one, everything is polled.
const BETWEEN_BLIND_POLLS: Duration = Duration::from_secs(15);

impl Overlord {
    pub(super) fn follow(&self, listen: &mut dyn FnMut(Signal) -> bool) {
        let stream = Stream::follow(&self.client);
        let (mut polled, mut signalled) = (Instant::now(), Instant::now());
        let (mut changed, mut lost) = (false, None);
        loop {
            let was_lost = lost.clone();
            for live in stream.next(TICK) {
                match live {
                    StreamEvent::Anything => (changed, lost) = (true, None),
                    StreamEvent::Changes(changes) => {
                        changed |= changes.iter().any(|change| self.is_in_our_projects(change))
                    }
                    StreamEvent::Lost(reason) => lost = Some(format!("{reason}; trying again")),
                }
            }
            let due = match lost {
                Some(_) => signalled.elapsed() >= BETWEEN_BLIND_POLLS,
                None => changed && signalled.elapsed() >= BETWEEN_CHANGES,
            };
            let reload = self.changed.swap(false, Ordering::Relaxed) || due;
            let signal = if reload {
                (changed, signalled, polled) = (false, Instant::now(), Instant::now());
                Signal::Changed
            } else if polled.elapsed() >= BETWEEN_POLLS {
                polled = Instant::now();
                Signal::Poll
            } else {
                Signal::Quiet
            };
            // `Changed` clears the console's warning, so `Lost` is repeated while the stream is down.
            let loss = lost.clone().filter(|_| reload || lost != was_lost).map(Signal::Lost);
            if !std::iter::once(signal).chain(loss).all(&mut *listen) {
                return;
            }
        }
    }

    /// An old server's feed holds every workspace's changes, and not only ours.
    fn is_in_our_projects(&self, change: &wire::Change) -> bool {
        match (&change.project_id, &self.cache().projects) {
            _ if change.entity_type == "project" => true,
            (Some(id), Some(projects)) => projects.iter().any(|project| &project.id == id),
            (id, _) => id.is_some(),
        }
    }
}
