//! Accepts the server's connections, and closes the silent ones, so that they cannot shut others out.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, getrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

const MOST_CONNECTIONS: u64 = 1024;
/// How long calls in flight get to finish when the server stops.
const GRACE: Duration = Duration::from_secs(3);

/// Serves until `stop`. A connection is closed when no request has come on it for `silence`.
pub(super) async fn serve(mut listener: TcpListener, router: Router, silence: Duration, stop: impl Future) {
    // The store and git need most of the files that the process may open.
    let room = MOST_CONNECTIONS.min(getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX) / 4) as usize;
    // Oldest first. Dropping one tells its connection to close.
    let mut open = VecDeque::<oneshot::Sender<()>>::new();
    let (mut tasks, mut stop) = (JoinSet::new(), pin!(stop));
    loop {
        tokio::select! {
            _ = &mut stop => break,
            Some(_) = tasks.join_next() => {}
            (stream, _) = Listener::accept(&mut listener) => {
                open.retain(|connection| !connection.is_closed());
                if open.len() >= room {
                    open.pop_front();
                }
                let (keep_open, close) = oneshot::channel();
                open.push_back(keep_open);
                tasks.spawn(answer(stream, router.clone(), silence, close));
                // In a burst, a request that has arrived is read before newer connections push it out.
                tokio::task::yield_now().await;
            }
        }
    }
    drop((listener, open));
    _ = tokio::time::timeout(GRACE, async { while tasks.join_next().await.is_some() {} }).await;
}

/// Answers one connection's requests. After `close`, it finishes the one in flight.
async fn answer(stream: TcpStream, router: Router, silence: Duration, close: oneshot::Receiver<()>) {
    let (router, had_request) = (TowerToHyperService::new(router), AtomicBool::new(false));
    let service = service_fn(|request: hyper::Request<hyper::body::Incoming>| {
        had_request.store(true, Ordering::Relaxed);
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(silence);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        _ = &mut connection => return,
        _ = close => {}
    }
    if had_request.load(Ordering::Relaxed) {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn silence_ends_a_connection_but_a_slow_answer_does_not() {
        let silence = Duration::from_millis(200);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let router = Router::new().fallback(async move || {
            tokio::time::sleep(2 * silence).await;
            "done"
        });
        tokio::spawn(serve(listener, router, silence, std::future::pending::<()>()));
        for (sent, answered) in [("", false), ("GET / HT", false), ("GET / HTTP/1.1\r\n\r\n", true)] {
            let (mut stream, mut answer) = (TcpStream::connect(address).await.unwrap(), String::new());
            stream.write_all(sent.as_bytes()).await.unwrap();
            let closed = tokio::time::timeout(Duration::from_secs(60), stream.read_to_string(&mut answer));
            closed.await.unwrap().unwrap();
            assert_eq!(answer.ends_with("done"), answered, "{sent:?}: {answer}");
        }
    }
}
