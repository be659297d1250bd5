//! `ovr serve`: the handler behind a bearer token.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::WWW_AUTHENTICATE;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use futures_util::StreamExt;
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;

use super::shared::{SILENCE, Shared};
use super::throttle::Throttle;
use super::{blocking, connections, failure, ovld, respond, transfer};
use crate::error::{Context, Error, Result};
use crate::model::Json;
use crate::protocol::limits::{self, BODY_BYTES};
use crate::protocol::secrets::Signer;
use crate::protocol::{Route, servers};
use crate::store::Store;

/// How many calls run at once. The rest wait.
const WORKERS: usize = 64;

pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
    _address_file: tempfile::NamedTempFile,
}

impl Server {
    pub fn bind(store: Store, address: SocketAddr, token: String, per_second: u32) -> Result<Self> {
        // A store that cannot be opened should stop the server now, not fail its first client.
        store.read(|_| Ok(()))?;
        let listener = TcpListener::bind(address).map_err(|error| {
            Error::failed(format!("cannot listen on {address}: {error}"))
                .hint("Choose another address with --listen.")
        })?;
        listener.set_nonblocking(true)?;
        let mut reachable = listener.local_addr()?;
        if reachable.ip().is_unspecified() {
            reachable.set_ip(IpAddr::V4(Ipv4Addr::LOCALHOST));
        }
        let origin = format!("http://{reachable}");
        let _address_file = servers::announce(store.folder(), &origin)?;
        let shared = Shared {
            signer: Signer::of(store.folder())?,
            store: Arc::new(store),
            token,
            origin,
            throttle: Throttle::new(per_second),
            body_bytes: Semaphore::new(2 * BODY_BYTES),
        };
        Ok(Self { listener, shared: Arc::new(shared), _address_file })
    }

    pub fn origin(&self) -> &str {
        &self.shared.origin
    }

    /// Serves until SIGINT or SIGTERM.
    pub fn run(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(WORKERS)
            .build()?;
        let router = Router::new()
            .route("/api/protocol/{*route}", any(call))
            .route("/files/{*path}", get(transfer::download).put(transfer::upload))
            .route("/api/health", get(async || respond(StatusCode::OK, json!({"ok": true}))))
            .fallback(async |uri: Uri| no_route(uri.path()))
            .with_state(self.shared);
        let served = runtime.block_on(async {
            let (mut interrupt, mut terminate) =
                (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
            let signalled = async {
                tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            };
            connections::serve(tokio::net::TcpListener::from_std(self.listener)?, router, SILENCE, signalled)
                .await;
            std::io::Result::Ok(())
        });
        runtime.shutdown_background();
        served.context(|| "the server failed")
    }
}

fn no_route(path: &str) -> Error {
    Error::not_found(format!("there is no route {path}")).hint("`ovr protocol --help` lists the commands.")
}

async fn call(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    if !shared.has_token(&headers) {
        let error = Error::refused("the bearer token is missing or wrong")
            .hint("Set OVR_TOKEN to the server's token. `ovr serve` says where it is kept.");
        let refusal = failure(StatusCode::UNAUTHORIZED, &error);
        return Ok(([(WWW_AUTHENTICATE, "Bearer")], refusal).into_response());
    }
    if let Some(refusal) = shared.over_rate() {
        return Ok(refusal);
    }
    let route: Route =
        uri.path().trim_start_matches("/api/protocol/").parse().map_err(|_| no_route(uri.path()))?;
    if method != Method::POST && (&method, route) != (&Method::GET, Route::Projects) {
        let error = Error::invalid(format!("{} takes POST", uri.path()));
        return Ok(failure(StatusCode::METHOD_NOT_ALLOWED, &error));
    }
    let length = axum::body::HttpBody::size_hint(&body).exact().unwrap_or(BODY_BYTES as u64);
    if length > BODY_BYTES as u64 {
        return Err(limits::body_too_large("the request"));
    }
    let _body_bytes = shared.body_bytes.acquire_many(length as u32).await;
    let bytes = read_body(body).await?;
    let handler = shared.handler(&headers);
    blocking(move || Ok(respond(StatusCode::OK, ovld::call(handler, route, parse(bytes)?)?))).await
}

async fn read_body(body: Body) -> Result<Vec<u8>> {
    let (mut bytes, mut chunks) = (Vec::new(), body.into_data_stream());
    let silent =
        || Error::invalid(format!("the request broke off: nothing came for {} seconds", SILENCE.as_secs()));
    while let Some(chunk) = tokio::time::timeout(SILENCE, chunks.next()).await.map_err(|_| silent())? {
        let chunk = chunk.map_err(|_| Error::invalid("the request broke off"))?;
        if bytes.len() + chunk.len() > BODY_BYTES {
            return Err(limits::body_too_large("the request"));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

fn parse(bytes: Vec<u8>) -> Result<Json> {
    if bytes.is_empty() {
        return Ok(Json::default());
    }
    limits::check_text(&bytes, "the request")?;
    crate::model::read_json(&bytes, "the request")
}
