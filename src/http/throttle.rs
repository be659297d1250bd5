//! The limit on request rate.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// A bucket that holds one second's requests and refills at that rate.
pub(super) struct Throttle {
    pub per_second: u32,
    bucket: Mutex<(f64, Instant)>,
}

impl Throttle {
    pub fn new(per_second: u32) -> Self {
        Self { per_second, bucket: Mutex::new((per_second.into(), Instant::now())) }
    }

    pub fn admit(&self, now: Instant) -> bool {
        let (left, since) = &mut *self.bucket.lock().unwrap_or_else(PoisonError::into_inner);
        let rate = f64::from(self.per_second);
        *left = rate.min(*left + now.saturating_duration_since(*since).as_secs_f64() * rate);
        *since = now;
        let admitted = *left >= 1.0;
        *left -= f64::from(admitted);
        admitted
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn it_admits_a_burst_and_then_its_rate() {
        let throttle = Throttle::new(10);
        let start = Instant::now();
        let admitted =
            |millis| (0..100).filter(|_| throttle.admit(start + Duration::from_millis(millis))).count();
        assert_eq!([admitted(0), admitted(50), admitted(550), admitted(60_000)], [10, 0, 5, 10]);
    }
}
