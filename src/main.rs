//! `ovr`: review and approve what coding agents deliver. `docs/architecture.md` maps the modules.

mod agents;
mod assess;
mod attribution;
mod cli;
mod config;
mod console;
mod coverage;
mod demo;
mod diff;
mod error;
mod flags;
mod formatting;
mod git;
mod history;
mod http;
mod model;
mod overlord;
mod parallel;
mod patch;
mod protocol;
mod review;
mod store;
mod symbols;
mod text;
mod tls;
mod workflow;

fn main() -> std::io::Result<std::process::ExitCode> {
    if let Some(code) = console::highlight::serve_if_asked().or_else(review::supervise_if_asked) {
        return Ok(code);
    }
    // Past a limit on file size, a write then fails with an error, and does not end the process.
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    Ok(cli::run())
}
