//! Accepting connections, and bounding how many there are and how slow they may be.

use super::{Gateway, route};
use axum::body::Body;
use futures_util::FutureExt;
use hyper::{Request, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::io::{self, IoSlice, Write};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;
use tokio::io::{AsyncWrite, join};
use tokio::net::{TcpListener, TcpStream, tcp::OwnedWriteHalf};
use tokio::time::{Sleep, sleep};
use tokio_util::task::TaskTracker;

/// It bounds a request's headers too.
const BUFFER_BYTES: usize = 128 << 10;
const FULL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nConnection: close\r\n\r\n\
    The server is full. The limit is `max_connections`, under [http] in wasmbay.toml.\n";

/// Runs until it is dropped, which closes the socket.
pub async fn accept(mut socket: TcpListener, gateway: &Arc<Gateway>, open: &TaskTracker) {
    loop {
        // axum's `accept` waits out errors such as too many open files.
        let (stream, _) = axum::serve::Listener::accept(&mut socket).await;
        let config = gateway.config();
        if open.len() < config.max_connections.get() {
            open.spawn(serve(stream, gateway.clone(), config.client_timeout));
        } else {
            tracing::warn!("refused a connection: `max_connections` are open");
            _ = stream.into_std().and_then(|mut stream| stream.write_all(FULL));
        }
    }
}

async fn serve(stream: TcpStream, gateway: Arc<Gateway>, patience: Duration) {
    let draining = gateway.draining.child_token();
    let service = service_fn(|request: Request<Incoming>| route(gateway.clone(), request.map(Body::new)).never_error());
    _ = stream.set_nodelay(true);
    let (input, output) = stream.into_split();
    let stream = TokioIo::new(join(input, Impatient { output, patience, stalled: None }));
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(BUFFER_BYTES);
    let mut connection = pin!(builder.serve_connection(stream, service));
    if draining.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}

/// Fails a write once the client has taken nothing for too long.
struct Impatient {
    output: OwnedWriteHalf,
    patience: Duration,
    stalled: Option<Pin<Box<Sleep>>>,
}

impl AsyncWrite for Impatient {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let Self { output, patience, stalled } = &mut *self;
        if let written @ Poll::Ready(_) = Pin::new(output).poll_write_vectored(context, slices) {
            *stalled = None;
            return written;
        }
        ready!(stalled.get_or_insert_with(|| Box::pin(sleep(*patience))).as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.output).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.output).poll_shutdown(context)
    }
}
