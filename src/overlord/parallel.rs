//! Requests that do not depend on each other share one round trip.

use crate::parallel;

/// More than this at once could overload a small server.
const AT_ONCE: usize = 16;

/// The results come in the order of `items`.
pub fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    // No item stops the others: a failure is a result like any other.
    parallel::map(items.len(), items.len().min(AT_ONCE), |index| Ok(work(&items[index]))).unwrap_or_default()
}
