//! The OAuth 2.1 resource server: its metadata (RFC 9728), and access tokens that are JWTs.

use super::{Failure, Gateway, Identity, Issuer, Refused};
use crate::config::{HttpConfig, OAuthConfig};
use crate::model::Caller;
use axum::Json;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use jsonwebtoken::{Validation, errors::ErrorKind};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
const CLOCK_SKEW_SECONDS: u64 = 5;

pub fn metadata(gateway: &Gateway) -> Result<Response, Refused> {
    let config = gateway.config();
    let oauth = config.oauth.as_ref().filter(|_| gateway.authenticator.is_some());
    let oauth = oauth.ok_or_else(|| Refused::new(StatusCode::NOT_FOUND, "This server does not use OAuth."))?;
    Ok(Json(json!({
        "resource": oauth.resource.text,
        "authorization_servers": [oauth.issuer.text],
        "scopes_supported": Vec::from_iter(oauth.scopes.keys()),
        "bearer_methods_supported": ["header"],
    }))
    .into_response())
}

/// The parameters of `WWW-Authenticate` that lead a client to a token.
pub fn challenge(config: &HttpConfig) -> String {
    let Some(OAuthConfig { resource, scopes, .. }) = &config.oauth else { return String::new() };
    let (origin, path) = (resource.url.origin().ascii_serialization(), resource.url.path().trim_end_matches('/'));
    let scopes = Vec::from_iter(scopes.keys().map(String::as_str)).join(" ");
    format!(r#", resource_metadata="{origin}{METADATA_PATH}{path}", scope="{scopes}""#)
}

pub(super) async fn verify(token: &str, config: &OAuthConfig, issuer: &Arc<Issuer>) -> Result<Identity, Failure> {
    let header = jsonwebtoken::decode_header(token).map_err(|_| Failure::UNKNOWN)?;
    if !config.algorithms.contains(&header.alg) {
        return Err(Failure::Invalid("its algorithm is not allowed"));
    }
    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[&config.issuer.text]);
    validation.set_audience(&[config.audience.as_ref().unwrap_or(&config.resource.text)]);
    validation.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
    (validation.leeway, validation.validate_nbf) = (CLOCK_SKEW_SECONDS, true);
    let key = issuer.key(token, &header).await?;
    let claims: Value = jsonwebtoken::decode(token, &key, &validation).map_err(|error| explain(error.kind()))?.claims;
    if !claims["cnf"].is_null() {
        return Err(Failure::Invalid("it is bound to a client's key, and only bearer tokens are taken"));
    }
    let subject = claims["sub"].as_str().filter(|subject| !subject.is_empty()).ok_or(INCOMPLETE)?;

    let opened: Vec<_> = scopes(&claims).filter_map(|scope| config.scopes.get(scope)).collect();
    if opened.is_empty() {
        return Err(Failure::LacksScope);
    }
    let plugins: BTreeSet<_> = opened.into_iter().flatten().cloned().collect();
    let caller = Caller {
        // An issuer holds no `#`.
        name: format!("oauth:{}#{subject}", config.issuer.text).into(),
        plugins: plugins.iter().all(|plugin| &**plugin != "*").then(|| Arc::new(plugins)),
    };
    let expires = claims["exp"].as_f64().and_then(|exp| UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(exp).ok()?));
    Ok(Identity { caller, expires, ..Identity::default() })
}

/// Providers write `scope` or `scp`, as one text or as a list.
fn scopes(claims: &Value) -> impl Iterator<Item = &str> {
    let values = [&claims["scope"], &claims["scp"]].into_iter();
    let values = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    values.filter_map(Value::as_str).flat_map(|text| text.split(' '))
}

const INCOMPLETE: Failure = Failure::Invalid("it lacks one of `iss`, `aud`, `exp` and `sub`");

fn explain(error: &ErrorKind) -> Failure {
    Failure::Invalid(match error {
        ErrorKind::ExpiredSignature => "it has expired",
        ErrorKind::ImmatureSignature => "it is not valid yet",
        ErrorKind::InvalidIssuer => "it comes from another issuer",
        ErrorKind::InvalidAudience => "it is meant for another audience",
        ErrorKind::MissingRequiredClaim(_) => return INCOMPLETE,
        _ => "its signature or form is wrong",
    })
}
