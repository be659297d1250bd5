//! Files, arguments and terminals as people really have them.

mod arguments;
mod conversions;
mod habits;

use serde_json::Value;

use crate::support::Sandbox;

fn coverage(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.ovr(&[&["coverage", "--json"], args].concat()).json()
}
