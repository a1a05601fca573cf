//! Who is calling. The owner's name is empty; all others begin with `token:` or `oauth:`.

mod issuer;
mod oauth;
mod token_files;
mod tokens;

pub use oauth::{METADATA_PATH, metadata};
pub use token_files::{Rights, TokenFiles};

use super::{Gateway, Refused};
use crate::catalog::Catalog;
use crate::model::Caller;
use http::{HeaderMap, StatusCode, header};
use issuer::Issuer;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};
use tokens::Tokens;
use tokio_util::sync::CancellationToken;

pub struct Authenticator {
    catalog: Arc<Catalog>,
    tokens: Arc<Tokens>,
    issuer: Mutex<Option<Arc<Issuer>>>,
}

#[derive(Clone, Default)]
pub struct Identity {
    pub caller: Caller,
    pub reads_metrics: bool,
    pub revoked: CancellationToken,
    expires: Option<SystemTime>,
}

impl Identity {
    fn owner() -> Self {
        Self { reads_metrics: true, ..Self::default() }
    }

    pub async fn expired(&self) {
        let left = |expires: SystemTime| expires.duration_since(SystemTime::now()).unwrap_or_default();
        tokio::time::sleep(self.expires.map_or(Duration::MAX, left)).await;
    }
}

/// Takes the token out of the headers, so that nothing further on can pass it along.
pub async fn identify(gateway: &Gateway, headers: &mut HeaderMap) -> Result<Identity, Refused> {
    let authorization = headers.remove(header::AUTHORIZATION);
    let Some(authenticator) = &gateway.authenticator else {
        let is_proxied =
            ["forwarded", "x-forwarded-for", "x-real-ip", "via"].iter().any(|name| headers.contains_key(*name));
        let refusal = || Refused::new(StatusCode::FORBIDDEN, "--no-auth serves no proxy. Drop it, and send a token.");
        return if is_proxied { Err(refusal()) } else { Ok(Identity::owner()) };
    };
    let credentials = authorization.as_ref().and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
    authenticator.identify(token).await.map_err(|failure| failure.refuse(&oauth::challenge(&gateway.config())))
}

pub fn revoked() -> Refused {
    Failure::Invalid("it was revoked").refuse("")
}

impl Authenticator {
    pub fn new(catalog: Arc<Catalog>) -> anyhow::Result<Self> {
        Ok(Self { tokens: Tokens::watch(TokenFiles::of(&catalog.home))?, catalog, issuer: Mutex::default() })
    }

    async fn identify(&self, token: Option<&str>) -> Result<Identity, Failure> {
        let token = token.ok_or(Failure::Missing)?;
        if let Some(identity) = self.tokens.identify(token) {
            return Ok(identity);
        }
        let snapshot = self.catalog.fresh();
        let config = snapshot.config.http.oauth.as_ref().ok_or(Failure::UNKNOWN)?;
        // The scopes are grants, which an invalid file suspends.
        if snapshot.config_problem.is_some() {
            return Err(Failure::Unavailable("its configuration is invalid"));
        }
        let issuer = {
            let mut issuer = self.issuer.lock().unwrap();
            issuer.take_if(|issuer| issuer.identifier != config.issuer);
            issuer.get_or_insert_with(|| Issuer::new(config.issuer.clone(), self.catalog.clone())).clone()
        };
        Box::pin(oauth::verify(token, config, &issuer)).await
    }
}

/// The reasons are fixed texts, so that no part of a token can reach the log.
#[derive(Clone, Copy)]
enum Failure {
    Missing,
    Invalid(&'static str),
    LacksScope,
    Unavailable(&'static str),
}

impl Failure {
    const UNKNOWN: Self = Self::Invalid("it is unknown, or was revoked");

    /// `parameters` end the challenge of RFC 6750.
    fn refuse(self, parameters: &str) -> Refused {
        let challenge = |status, error: &str, message: &str| {
            Refused::new(status, message)
                .with(header::WWW_AUTHENTICATE, format!(r#"Bearer realm="wasmbay"{error}{parameters}"#))
        };
        match self {
            Self::Missing => challenge(StatusCode::UNAUTHORIZED, "", "Send the header `Authorization: Bearer TOKEN`."),
            Self::Invalid(why) => challenge(
                StatusCode::UNAUTHORIZED,
                r#", error="invalid_token""#,
                &format!("The token is not accepted: {why}."),
            ),
            Self::LacksScope => challenge(
                StatusCode::FORBIDDEN,
                r#", error="insufficient_scope""#,
                "The token has none of this server's scopes.",
            ),
            Self::Unavailable(why) => Refused::new(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("The server cannot check the token: {why}. Its log says more."),
            ),
        }
    }
}
