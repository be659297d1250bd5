//! The agent's protocol. Every test that `both!` names runs directly and again over HTTP.

/// Runs each function, which takes a `&Rig`, on both transports.
macro_rules! both {
    ($($name:ident),+ $(,)?) => {
        mod direct {
            $(#[test] fn $name() { super::$name(&super::Rig::direct()) })+
        }
        mod over_http {
            $(#[test] fn $name() { super::$name(&super::Rig::over_http()) })+
        }
    };
}

mod context;
mod deliver;
mod faults;
mod files;
mod folders;
mod kills;
mod limits;
mod load;
mod replay;
mod rig;
mod server;
mod spec;
mod tickets;
