//! `Host` and `Origin`, which keep strangers' web pages out, and CORS for the pages that are let in.

use super::{Gateway, Refused};
use crate::config::{HttpConfig, is_loopback};
use crate::model::text;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::{HeaderValue, Method, StatusCode, header::*};
use std::net::IpAddr;
use url::{Host, Url};

pub async fn check<F: Future<Output = Result<Response, Refused>>>(
    gateway: &Gateway,
    request: Request,
    serve: impl FnOnce(Request) -> F,
) -> Result<Response, Refused> {
    let config = gateway.config();
    let host = request.headers().get(HOST).and_then(|host| host.to_str().ok()).filter(|host| !host.contains('@'));
    let host = host.and_then(|host| Url::parse(&format!("http://{host}")).ok());
    let host = host.ok_or_else(|| Refused::new(StatusCode::BAD_REQUEST, "The request has no valid Host header."))?;
    if !allows_host(gateway.address.ip(), &gateway.name, &config, &host) {
        return Err(not_listed("host", host.host_str().unwrap_or_default()));
    }
    let Some(origin) = request.headers().get(ORIGIN).cloned() else { return serve(request).await };
    let page = String::from_utf8_lossy(origin.as_bytes());
    if !Url::parse(&page).is_ok_and(|page| allows_origin(gateway, &config, &page, &host)) {
        return Err(not_listed("origin", &page));
    }

    let mut response =
        if request.method() == Method::OPTIONS { preflight(&request) } else { serve(request).await.into_response() };
    response.headers_mut().extend([
        (ACCESS_CONTROL_ALLOW_ORIGIN, origin),
        (ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("Mcp-Session-Id, WWW-Authenticate, Retry-After")),
        (VARY, ORIGIN.into()),
    ]);
    Ok(response)
}

fn allows_host(bound: IpAddr, name: &str, config: &HttpConfig, host: &Url) -> bool {
    // DNS rebinding takes a name, so an address is safe.
    let is_address = !matches!(host.host(), Some(Host::Domain(_)));
    is_loopback(host)
        || is_address && !bound.is_loopback()
        || host.host_str() == Some(name)
        || config.hosts.iter().any(|pattern| pattern.matches(host))
        || config.oauth.as_ref().is_some_and(|oauth| oauth.resource.url.host() == host.host())
}

fn allows_origin(gateway: &Gateway, config: &HttpConfig, page: &Url, host: &Url) -> bool {
    page.authority() == host.authority()
        || is_loopback(page) && page.port() == Some(gateway.address.port())
        || config.origins.contains(&page.origin())
}

fn not_listed(kind: &str, value: &str) -> Refused {
    let value = text::clip(value, 256);
    let remedy = format!("To allow it, add {value:?} to `{kind}s` under [http] in wasmbay.toml.");
    Refused::new(StatusCode::FORBIDDEN, format!("This {kind} is not allowed. {remedy}"))
}

fn preflight(request: &Request) -> Response {
    let allowed = [(ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"), (ACCESS_CONTROL_MAX_AGE, "600")];
    // Tools name their own `Mcp-Param-*` headers, so no fixed list would do.
    let asked = request.headers().get(ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    (StatusCode::NO_CONTENT, allowed, asked.map(|asked| [(ACCESS_CONTROL_ALLOW_HEADERS, asked)]), ()).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn off_loopback_addresses_and_the_typed_name_need_no_entry() {
        let allows = |bound: &str, host| {
            let host = Url::parse(&format!("http://{host}:8080")).unwrap();
            allows_host(bound.parse().unwrap(), "team-box", &HttpConfig::default(), &host)
        };
        assert!(["192.0.2.7", "[2001:db8::7]", "Team-Box"].into_iter().all(|host| allows("0.0.0.0", host)));
        assert!(!allows("0.0.0.0", "other.example"));
        assert!(!allows("127.0.0.1", "192.0.2.7"));
    }
}
