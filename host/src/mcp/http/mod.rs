//! MCP over Streamable HTTP. A request passes `connections`, `origins`, `auth` and `quota`, and then
//! `endpoint` hands it to its session or, under 2026-07-28, to rmcp's stateless service.

mod auth;
mod connections;
mod endpoint;
mod origins;
mod quota;
mod refusal;
mod sessions;

pub use auth::{Rights, TokenFiles};

use super::Server;
use crate::config::HttpConfig;
use anyhow::{Context, Result, bail, ensure};
use auth::Authenticator;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::{Method, StatusCode, header};
use quota::Quotas;
use refusal::Refused;
use sessions::Sessions;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// A bound socket that does not serve yet.
pub struct Listener {
    socket: TcpListener,
    gateway: Arc<Gateway>,
}

/// What all requests share.
struct Gateway {
    server: Arc<Server>,
    address: SocketAddr,
    /// The host in the address as the operator typed it.
    name: String,
    /// `None` under `--no-auth`.
    authenticator: Option<Authenticator>,
    quotas: Quotas,
    sessions: Sessions,
    stateless: endpoint::Stateless,
    draining: CancellationToken,
}

impl Listener {
    pub async fn bind(server: Arc<Server>, address: &str, authenticates: bool) -> Result<Self> {
        let catalog = &server.dispatcher.catalog;
        if let Some(problem) = &catalog.snapshot().config_problem {
            bail!("HTTP is not served until this is mended: {problem}");
        }
        let candidates: Vec<_> = tokio::net::lookup_host(address)
            .await
            .with_context(|| format!("cannot listen on `{address}`; write a host and a port, such as 127.0.0.1:8080"))?
            .collect();
        ensure!(
            authenticates || candidates.iter().all(|candidate| candidate.ip().to_canonical().is_loopback()),
            "--no-auth is for loopback only, and other machines can reach {address}; drop it, or listen on 127.0.0.1"
        );
        let socket = TcpListener::bind(&*candidates).await.with_context(|| format!("cannot listen on {address}"))?;
        if !socket.local_addr()?.ip().to_canonical().is_loopback() {
            tracing::warn!("HTTP is not encrypted, tokens included: let only a TLS proxy reach {address}");
        }
        let gateway = Gateway {
            address: socket.local_addr()?,
            name: address.rsplit_once(':').unwrap_or_default().0.to_lowercase(),
            authenticator: authenticates.then(|| Authenticator::new(catalog.clone())).transpose()?,
            quotas: Quotas::default(),
            sessions: Sessions::default(),
            stateless: endpoint::stateless(server.clone()),
            draining: CancellationToken::new(),
            server,
        };
        Ok(Self { socket, gateway: Arc::new(gateway) })
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.gateway.address)
    }

    /// Serves until `stop`, and then until the calls in flight have ended.
    pub async fn serve(self, stop: impl Future<Output = ()>) {
        let Self { socket, gateway } = self;
        let open = TaskTracker::new();
        tokio::select! {
            () = connections::accept(socket, &gateway, &open) => {}
            () = stop => {}
        }
        tracing::info!("draining");
        gateway.draining.cancel();
        open.close();
        let drained = async {
            open.wait().await;
            // Tasks, and calls whose client has gone, hold no connection.
            while gateway.server.dispatcher.audit.metrics.running() > 0 || !gateway.server.tasks.is_empty() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        if tokio::time::timeout(gateway.config().drain_timeout, drained).await.is_err() {
            tracing::warn!("`drain_timeout` has passed, so the calls still running are cut off");
        }
    }
}

impl Gateway {
    /// As it is this instant.
    fn config(&self) -> Arc<HttpConfig> {
        self.server.dispatcher.catalog.fresh().config.http.clone()
    }
}

async fn route(gateway: Arc<Gateway>, request: Request) -> Response {
    let path = request.uri().path();
    let is_metadata =
        path.strip_prefix(auth::METADATA_PATH).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let read_only = match *request.method() {
        Method::GET | Method::HEAD => || Ok(()),
        _ => || Err(Refused::new(StatusCode::METHOD_NOT_ALLOWED, "Use GET.").with(header::ALLOW, "GET, HEAD")),
    };
    // Load balancers probe under any name.
    if path == "/healthz" {
        return read_only().map(|()| "ok\n").into_response();
    }
    let serve = async |request: Request| match request.uri().path() {
        "/mcp" => endpoint::handle(gateway.clone(), request).await,
        "/metrics" => {
            read_only()?;
            metrics(&gateway, request).await
        }
        _ if is_metadata => read_only().and_then(|()| auth::metadata(&gateway)),
        _ => Err(Refused::new(StatusCode::NOT_FOUND, "Nothing is here. MCP is served at /mcp.")),
    };
    origins::check(&gateway, request, |request| Box::pin(serve(request))).await.into_response()
}

async fn metrics(gateway: &Gateway, mut request: Request) -> Result<Response, Refused> {
    if !auth::identify(gateway, request.headers_mut()).await?.reads_metrics {
        let message = "Metrics take the owner's token, or one from `wasmbay token issue NAME --metrics`.";
        return Err(Refused::new(StatusCode::FORBIDDEN, message));
    }
    let text = gateway.server.dispatcher.audit.metrics.to_string();
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text).into_response())
}
