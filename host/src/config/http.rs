//! The `[http]` table of `wasmbay.toml`.

use super::units::{duration, size};
use super::{HostPattern, is_loopback};
use crate::model::{PluginId, limits};
use jsonwebtoken::Algorithm;
use serde::{Deserialize, Deserializer, de::Error};
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;
use url::{Origin, Url};

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HttpConfig {
    /// The names by which clients may address the server.
    pub hosts: Vec<HostPattern>,
    /// The web pages that may call it.
    #[serde(deserialize_with = "origins")]
    pub origins: Vec<Origin>,
    #[serde(deserialize_with = "size")]
    pub max_body: u64,
    pub max_connections: NonZeroUsize,
    pub max_sessions: NonZeroUsize,
    pub max_sessions_per_caller: NonZeroUsize,
    pub max_requests_per_caller: NonZeroUsize,
    pub requests_per_second: NonZeroUsize,
    #[serde(deserialize_with = "duration")]
    pub session_timeout: Duration,
    #[serde(deserialize_with = "duration")]
    pub client_timeout: Duration,
    #[serde(deserialize_with = "duration")]
    pub drain_timeout: Duration,
    pub oauth: Option<OAuthConfig>,
}

impl Default for HttpConfig {
    fn default() -> Self {
        let count = |count| NonZeroUsize::new(count).expect("not zero");
        Self {
            hosts: Vec::new(),
            origins: Vec::new(),
            max_body: limits::MESSAGE_BYTES as u64,
            max_connections: count(4096),
            max_sessions: count(4096),
            max_sessions_per_caller: count(256),
            max_requests_per_caller: count(1024),
            requests_per_second: count(100_000),
            session_timeout: Duration::from_secs(3600),
            client_timeout: Duration::from_secs(30),
            drain_timeout: limits::CALL_TIME,
            oauth: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OAuthConfig {
    pub issuer: SecureUrl,
    /// The URL at which clients reach `/mcp`.
    pub resource: SecureUrl,
    /// What tokens name as their audience, if not the resource.
    pub audience: Option<String>,
    #[serde(default = "public_key_algorithms", deserialize_with = "algorithms")]
    pub algorithms: Vec<Algorithm>,
    /// The plugins that each scope opens. `*` stands for all.
    #[serde(deserialize_with = "scopes")]
    pub scopes: BTreeMap<String, Vec<PluginId>>,
}

/// HTTPS, or loopback.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct SecureUrl {
    /// OAuth compares identifiers as written, and parsing may add a slash.
    pub text: String,
    pub url: Url,
}

impl TryFrom<String> for SecureUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_secure = |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_loopback(url);
        let url = Url::parse(&text).ok().filter(|url| is_secure(url) && url.fragment().is_none());
        Ok(Self { url: url.ok_or("write an https:// URL with no `#`; http:// is for loopback only")?, text })
    }
}

fn origins<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Origin>, D::Error> {
    let parse = |text: &String| {
        let origin = Url::parse(text).ok().filter(|url| url.path() == "/" && !text.contains('*'));
        origin.map(|url| url.origin()).filter(Origin::is_tuple).ok_or_else(|| {
            D::Error::custom(format!(r#"{text:?} is not an origin; write one such as "https://app.example.com""#))
        })
    };
    Vec::deserialize(deserializer)?.iter().map(parse).collect()
}

fn public_key_algorithms() -> Vec<Algorithm> {
    use Algorithm::*;
    vec![RS256, RS384, RS512, PS256, PS384, PS512, ES256, ES384, EdDSA]
}

fn algorithms<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Algorithm>, D::Error> {
    let (chosen, known) = (Vec::deserialize(deserializer)?, public_key_algorithms());
    let is_usable = !chosen.is_empty() && chosen.iter().all(|algorithm| known.contains(algorithm));
    is_usable.then_some(chosen).ok_or_else(|| D::Error::custom(format!("choose algorithms from {known:?}")))
}

fn scopes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Vec<PluginId>>, D::Error> {
    let scopes = BTreeMap::<String, _>::deserialize(deserializer)?;
    let is_scope = |name: &str| !name.is_empty() && name.bytes().all(|c| c.is_ascii_graphic() && !b"\"\\".contains(&c));
    let is_usable = !scopes.is_empty() && scopes.keys().all(|name| is_scope(name));
    is_usable.then_some(scopes).ok_or_else(|| {
        D::Error::custom(r#"name at least one scope, in ASCII with no spaces or quotes, as in { "mcp:all" = ["*"] }"#)
    })
}
