//! The two routes that signed URLs lead to. Files stream through; none is held in memory.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio_util::io::{ReaderStream, StreamReader, SyncIoBridge};

use super::shared::{SILENCE, Shared, content_length};
use super::{blocking, respond};
use crate::error::{Error, Result};
use crate::protocol::secrets::Access;

type Signature = Query<HashMap<String, String>>;

fn verify(shared: &Shared, access: Access, storage_path: &str, Query(query): &Signature) -> Result<()> {
    let part = |name: &str| query.get(name).map_or("", String::as_str);
    let now = jiff::Timestamp::now().as_second();
    shared.signer.verify(access, storage_path, part("expires"), part("token"), now)
}

pub(super) async fn upload(
    State(shared): State<Arc<Shared>>,
    Path(storage_path): Path<String>,
    signature: Signature,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    // No rate limit here: preparing the upload was counted, and a client cannot retry a stream.
    verify(&shared, Access::Put, &storage_path, &signature)?;
    let chunks = stream::unfold(body.into_data_stream(), async |mut chunks| {
        let chunk = match tokio::time::timeout(SILENCE, chunks.next()).await {
            Ok(chunk) => chunk?.map_err(io::Error::other),
            Err(_) => Err(io::ErrorKind::TimedOut.into()),
        };
        Some((chunk, chunks))
    });
    let mut content = SyncIoBridge::new(StreamReader::new(Box::pin(chunks)));
    let (handler, length) = (shared.handler(&headers), content_length(&headers));
    blocking(move || handler.receive(&storage_path, length, &mut content)).await?;
    Ok(respond(StatusCode::OK, json!({"ok": true})))
}

pub(super) async fn download(
    State(shared): State<Arc<Shared>>,
    Path(storage_path): Path<String>,
    signature: Signature,
) -> Result<Response> {
    verify(&shared, Access::Get, &storage_path, &signature)?;
    if let Some(refusal) = shared.over_rate() {
        return Ok(refusal);
    }
    let (described, content) = blocking(move || {
        let file = shared.store.read(|db| db.file_at(&storage_path))?;
        let file = file.ok_or_else(|| Error::not_found("there is no such file"))?;
        let content = shared.store.open_file(&file.location)?;
        Ok((file, content))
    })
    .await?;
    // An uploaded page must never run: it is saved, not sniffed, and sandboxed if opened anyway.
    let headers = [
        (CONTENT_DISPOSITION, disposition(&described.name)),
        (X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
        (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".into()),
        (CACHE_CONTROL, "private, no-store".into()),
        (CONTENT_TYPE, described.content_type),
        (CONTENT_LENGTH, described.size.to_string()),
    ];
    let chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(content), 256 << 10);
    Ok((headers, Body::from_stream(chunks)).into_response())
}

/// The name twice, as RFC 6266 has it: in ASCII, and whole.
fn disposition(name: &str) -> String {
    let safe = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
    let ascii = name.replace(|letter| !u8::try_from(letter).is_ok_and(safe), "_");
    let mut header = format!("attachment; filename=\"{ascii}\"; filename*=UTF-8''");
    for byte in name.bytes() {
        _ = if safe(byte) { header.write_char(byte.into()) } else { write!(header, "%{byte:02X}") };
    }
    header
}
