//! `ovr serve`

use std::net::{SocketAddr, ToSocketAddrs};

use super::output;
use crate::config::Folders;
use crate::error::Result;
use crate::http::Server;
use crate::protocol::secrets::stored_token;
use crate::store::Store;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// HOST:PORT, or a port on loopback. Port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7420", value_parser = address)]
    listen: SocketAddr,
    /// The most requests to take in a second
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    max_rate: u32,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found = match text.trim_start_matches(':').parse() {
        Ok(port) => Some(SocketAddr::from(([127, 0, 0, 1], port))),
        Err(_) => text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6)),
    };
    found.ok_or_else(|| "write it like 127.0.0.1:7420".into())
}

pub fn run(args: &Args, folders: &Folders) -> Result<()> {
    let (token, kept) = match std::env::var("OVR_TOKEN").ok().filter(|token| !token.trim().is_empty()) {
        Some(token) => (token.trim().to_owned(), "OVR_TOKEN".to_owned()),
        None => stored_token(&folders.data).map(|(token, file)| (token, file.display().to_string()))?,
    };
    let server = Server::bind(Store::at(&folders.data), args.listen, token, args.max_rate)?;
    output::print(&format!("Listening on {}", server.origin()))?;
    output::note(&format!("Agents set OVR_URL to that address, and OVR_TOKEN to the token in {kept}."));
    if !args.listen.ip().is_loopback() {
        output::note(&format!(
            "warning: other machines can reach {}, and HTTP does not encrypt the token. Use a tunnel or a TLS proxy",
            args.listen
        ));
    }
    server.run()
}
