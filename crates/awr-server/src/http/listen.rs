//! Accepting connections, and letting go of them.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::response::IntoResponse as _;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{self, AsyncReadExt as _, AsyncWriteExt as _};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;
use tower_service::Service as _;

use super::Problem;

/// These and the next fit under the usual limit of 1,024 open files.
const MAX_CONNECTIONS: usize = 896;
/// Connections past the limit that are told so. Any more wait in the system's backlog.
const MAX_REFUSED: usize = 64;
/// How long a refused connection may take to send its request, so that idle ones free their slots.
const REFUSED_TIMEOUT: Duration = Duration::from_secs(1);
/// With the usual 128, a burst of connections makes the next client wait a second to try again.
const BACKLOG: i32 = 4096;
/// Bounds a request's head, and each connection's buffer.
const BUFFER_BYTES: usize = 64 << 10;
/// How much of a refused body is read and thrown away.
const MAX_DISCARDED_BYTES: u64 = 256 << 20;
/// How long requests in progress get to finish at shutdown.
const GRACE: Duration = Duration::from_secs(20);

pub(crate) fn bind(address: &str) -> io::Result<TcpListener> {
    let listener = std::net::TcpListener::bind(address)?;
    socket2::SockRef::from(&listener).listen(BACKLOG)?;
    listener.set_nonblocking(true)?;
    TcpListener::from_std(listener)
}

/// Serves until `stop`, and then until the requests in progress are answered.
pub(crate) async fn listen(
    listener: TcpListener,
    router: Router,
    client_timeout: Duration,
    stop: impl Future<Output = ()>,
) {
    let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS + MAX_REFUSED));
    let refuser = Router::new().fallback(async || Problem::overloaded().into_response());
    let stopping = watch::Sender::new(());
    let accept = async {
        while let Ok(slot) = slots.clone().acquire_owned().await {
            let stream = match listener.accept().await {
                Ok((stream, _)) => stream,
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                    continue;
                }
            };
            let admitted = slots.available_permits() >= MAX_REFUSED;
            let router = if admitted { router.clone() } else { refuser.clone() };
            let client_timeout = if admitted { client_timeout } else { REFUSED_TIMEOUT };
            let stopping = stopping.subscribe();
            tokio::spawn(async move {
                converse(stream, router, admitted, client_timeout, stopping).await;
                drop(slot);
            });
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    stopping.send_replace(());
    if timeout(GRACE, stopping.closed()).await.is_err() {
        tracing::warn!(connections = stopping.receiver_count(), "gave up waiting");
    }
}

/// Errors here are the client's, and end only its connection.
async fn converse(
    mut stream: TcpStream,
    router: Router,
    keep_alive: bool,
    client_timeout: Duration,
    mut stopping: watch::Receiver<()>,
) {
    let _ = stream.set_nodelay(true);
    {
        let mut timed = TimeoutStream::new(&mut stream);
        timed.set_write_timeout(Some(client_timeout));
        let service = service_fn(|request| router.clone().call(request));
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(client_timeout)
                .max_buf_size(BUFFER_BYTES)
                // An answer is then written from its own bytes, which its budget counts, and not a copy.
                .writev(true)
                .half_close(true)
                .keep_alive(keep_alive)
                .serve_connection(TokioIo::new(Box::pin(timed)), service)
        );
        tokio::select! {
            ended = connection.as_mut() => if ended.is_err_and(|error| error.is_timeout()) {
                return;
            },
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
                return;
            }
        }
    }
    // Closing with unread input resets the connection, and a client that sends its whole body
    // before it reads would never see its 413.
    let linger = async {
        stream.shutdown().await?;
        io::copy(&mut stream.take(MAX_DISCARDED_BYTES), &mut io::sink()).await
    };
    tokio::select! {
        _ = timeout(client_timeout, linger) => {}
        _ = stopping.changed() => {}
    }
}
