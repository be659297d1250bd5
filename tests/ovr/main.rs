//! The one integration-test binary. Every test drives the real `ovr`.

#![allow(clippy::unwrap_used)]
#![allow(dead_code, unused_imports)]

mod protocol;
mod support;
mod workflow;
