//! `/mcp`: reading a request, and choosing its era.

use super::auth::{self, Identity};
use super::quota::Permit;
use super::sessions::{SESSION_ID, Visit};
use super::{Gateway, Refused};
use crate::config::HttpConfig;
use crate::mcp::Server;
use crate::mcp::session::{Arguments, SENDER, Session};
use crate::mcp::stdio::{decode, lines::Line};
use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::StreamExt;
use http::{HeaderMap, HeaderValue, Method, StatusCode, header, request::Parts};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, GetMeta, JsonRpcMessage, JsonRpcRequest, ProtocolVersion};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;
use std::sync::Arc;

const PROTOCOL_VERSION: &str = "mcp-protocol-version";

pub type Stateless = StreamableHttpService<Session, NeverSessionManager>;

/// It answers in JSON, or with a stream once a notification comes first.
pub fn stateless(server: Arc<Server>) -> Stateless {
    // The host and the body's size are checked before it.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts()
        .with_max_request_body_bytes(usize::MAX);
    StreamableHttpService::new(move || Ok(Session::new(server.clone())), Arc::default(), config)
}

/// One authenticated request.
struct Exchange {
    gateway: Arc<Gateway>,
    config: Arc<HttpConfig>,
    identity: Identity,
    permit: Permit,
    /// Whether the reply is a stream that never ends by itself.
    is_endless: bool,
}

pub async fn handle(gateway: Arc<Gateway>, mut request: Request) -> Result<Response, Refused> {
    let identity = auth::identify(&gateway, request.headers_mut()).await?;
    tracing::debug!(caller = &*identity.caller.name, method = %request.method(), "request");
    // `origins` has just looked at the config file.
    let (config, revoked) =
        (gateway.server.dispatcher.catalog.snapshot().config.http.clone(), identity.revoked.clone());
    let permit = gateway.quotas.admit(&identity.caller, config.clone())?;
    let mut exchange = Exchange { gateway, config, identity, permit, is_endless: false };
    let response = tokio::select! {
        biased;
        () = revoked.cancelled() => return Err(auth::revoked()),
        response = exchange.answer(request) => response?,
    };
    if response.body().size_hint().exact().is_some() {
        return Ok(response);
    }
    Ok(response.map(|stream| Body::from_stream(stream.into_data_stream().take_until(exchange.cut_off()))))
}

impl Exchange {
    async fn answer(&mut self, request: Request) -> Result<Response, Refused> {
        let (parts, body) = request.into_parts();
        match parts.method {
            Method::POST => self.post(parts, body).await,
            Method::GET if !is_modern(&parts.headers) => {
                self.is_endless = true;
                Ok(self.session(&parts.headers)?.listen())
            }
            Method::DELETE if !is_modern(&parts.headers) => {
                self.gateway.sessions.close(&self.session(&parts.headers)?);
                Ok(StatusCode::OK.into_response())
            }
            _ => Err(Refused::new(StatusCode::METHOD_NOT_ALLOWED, "Send MCP messages with POST.")
                .with(header::ALLOW, if is_modern(&parts.headers) { "POST" } else { "GET, POST, DELETE" })),
        }
    }

    async fn post(&mut self, parts: Parts, body: Body) -> Result<Response, Refused> {
        let headers = &parts.headers;
        let media_type = text(headers, header::CONTENT_TYPE.as_str()).and_then(|value| value.split(';').next());
        if !media_type.is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case("application/json")) {
            return Err(Refused::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "Send `Content-Type: application/json`."));
        }
        let body = tokio::time::timeout(self.config.client_timeout, self.read(body)).await.map_err(|_| {
            Refused::over_limit(StatusCode::REQUEST_TIMEOUT, "The body came too slowly.", "client_timeout")
        })??;
        let json = decode::json(Line::Whole(body)).ok_or_else(|| bad("The body is empty. Send a JSON-RPC message."))?;
        let message = match json? {
            Value::Array(items) => {
                let session = headers.contains_key(SESSION_ID).then(|| self.session(headers)).transpose()?;
                decode::check_batch(&items, session.as_ref().is_some_and(Visit::takes_batches))?;
                self.permit.count(items.len() - 1)?;
                return Ok(self.session(headers)?.post_batch(items).await);
            }
            json => decode::message(json)?.ok_or_else(|| bad("The notification or response cannot be read."))?,
        };
        let request = if let JsonRpcMessage::Request(request) = &message { Some(&request.request) } else { None };
        self.is_endless = matches!(request, Some(ClientRequest::SubscriptionsListenRequest(_)));
        let is_stateless = |request: &ClientRequest| {
            request.get_meta().protocol_version().is_some() || matches!(request, ClientRequest::DiscoverRequest(_))
        };
        if matches!(request, Some(ClientRequest::InitializeRequest(_))) {
            Box::pin(self.gateway.sessions.open(&self.gateway, &self.identity, &self.config)?.shake_hands(message))
                .await
        } else if is_modern(headers) || request.is_some_and(is_stateless) {
            Ok(Box::pin(self.post_stateless(parts, message)).await)
        } else {
            self.session(headers)?.post(message).await
        }
    }

    async fn read(&mut self, body: Body) -> Result<Bytes, Refused> {
        let (declared, mut chunks, mut bytes) = (body.size_hint().lower(), body.into_data_stream(), Vec::new());
        while declared.max(bytes.len() as u64) <= self.config.max_body {
            let Some(chunk) = chunks.next().await else { return Ok(bytes.into()) };
            let chunk = chunk.map_err(|_| bad("The body broke off."))?;
            self.permit.hold(chunk.len())?;
            bytes.extend_from_slice(&chunk);
        }
        // A client that is still sending would see a broken connection instead of the refusal.
        let discard = async move { while let Some(Ok(_)) = chunks.next().await {} };
        tokio::spawn(tokio::time::timeout(self.config.client_timeout, discard));
        let what = format!("The body is larger than {}.", bytesize::ByteSize(self.config.max_body));
        Err(Refused::over_limit(StatusCode::PAYLOAD_TOO_LARGE, &what, "max_body"))
    }

    async fn post_stateless(&self, mut parts: Parts, mut message: ClientJsonRpcMessage) -> Response {
        // rmcp refuses the `*/*` of hand-typed requests. A client gets a stream only if it asks for notifications.
        parts.headers.insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        parts.extensions.insert(self.identity.caller.clone());
        // rmcp parses the message again and copies it, so arguments that no header mirrors go around it.
        if let JsonRpcMessage::Request(JsonRpcRequest { request: ClientRequest::CallToolRequest(call), .. }) =
            &mut message
            && self.gateway.server.tool_with_headers(&call.params.name, &self.identity.caller).is_none()
            && let Some(arguments) = call.params.arguments.take()
        {
            parts.extensions.insert(Arguments(arguments));
        }
        let body = Body::from(sonic_rs::to_vec(&message).expect("a message serializes"));
        drop(message);
        let response = self.gateway.stateless.handle(Request::from_parts(parts, body));
        SENDER.scope(self.identity.caller.clone(), response).await.map(Body::new)
    }

    fn session(&self, headers: &HeaderMap) -> Result<Visit, Refused> {
        let is_known = |version| ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| known.as_str() == version);
        if !text(headers, PROTOCOL_VERSION).is_none_or(is_known) {
            return Err(bad("The MCP-Protocol-Version header names no known revision."));
        }
        let id = text(headers, SESSION_ID).ok_or_else(|| {
            bad("Begin with an `initialize` that has a `protocolVersion`, and send back its Mcp-Session-Id header.")
        })?;
        self.gateway.sessions.visit(id, &self.identity.caller)
    }

    /// Ends when a streamed reply must, and holds the permit until then. A call outlasts a drain and its token's expiry.
    async fn cut_off(self) {
        tokio::select! {
            () = self.identity.revoked.cancelled() => {}
            () = self.identity.expired(), if self.is_endless => {}
            () = self.gateway.draining.cancelled(), if self.is_endless => {}
        }
    }
}

fn is_modern(headers: &HeaderMap) -> bool {
    text(headers, PROTOCOL_VERSION).is_some_and(|version| version >= ProtocolVersion::V_2026_07_28.as_str())
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn bad(message: &str) -> Refused {
    Refused::new(StatusCode::BAD_REQUEST, message)
}
