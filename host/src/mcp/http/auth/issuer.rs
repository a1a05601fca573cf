//! The issuer's signing keys: found through its metadata, and fetched again as they rotate.

use super::Failure;
use crate::capability::http::Network;
use crate::catalog::Catalog;
use crate::config::{SecureUrl, is_loopback};
use crate::model::text;
use anyhow::{Context, Result, anyhow, ensure};
use http_body_util::{BodyExt, Limited};
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header, crypto};
use reqwest::{Client, redirect};
use serde::Deserialize;
use serde_json::Value;
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};
use tokio::sync::Mutex;

/// Whatever tokens arrive, the issuer is left alone for this long after each fetch.
const PAUSE: Duration = Duration::from_secs(5);
const REFRESH_AFTER: Duration = Duration::from_secs(5 * 60);
/// How long keys are trusted while the issuer cannot be reached.
const TRUSTED_FOR: Duration = Duration::from_secs(3600);
const FETCH_TIME: Duration = Duration::from_secs(10);
const DOCUMENT_BYTES: usize = 1 << 20;

pub struct Issuer {
    pub identifier: SecureUrl,
    catalog: Arc<Catalog>,
    keys: RwLock<Option<(Instant, Vec<Key>)>>,
    /// When the last fetch ended, and whether it worked. It is held during a fetch.
    last_fetch: Mutex<Option<(Instant, bool)>>,
}

struct Key {
    id: Option<String>,
    key: Arc<DecodingKey>,
}

impl Issuer {
    pub fn new(identifier: SecureUrl, catalog: Arc<Catalog>) -> Arc<Self> {
        Arc::new(Self { identifier, catalog, keys: RwLock::default(), last_fetch: Mutex::default() })
    }

    /// The key that signed a token. One that names no key may be signed by any.
    pub(super) async fn key(self: &Arc<Self>, token: &str, header: &Header) -> Result<Arc<DecodingKey>, Failure> {
        let find = |max_age| self.find(token, header, max_age);
        if let Some(key) = find(REFRESH_AFTER) {
            return Ok(key);
        }
        // While a fetch runs, or after one failed, those whose key is known do not wait.
        let is_in_trouble = self.last_fetch.try_lock().map_or(true, |last| matches!(*last, Some((_, false))));
        // A task of its own, so that a client that hangs up cannot break off the fetch.
        let refresh = tokio::spawn(self.clone().refresh());
        if is_in_trouble && let Some(key) = find(TRUSTED_FOR) {
            return Ok(key);
        }
        let failure = match refresh.await {
            Ok(true) => Failure::Invalid("the issuer has no such key"),
            _ => Failure::Unavailable("the issuer's keys cannot be fetched"),
        };
        find(TRUSTED_FOR).ok_or(failure)
    }

    fn find(&self, token: &str, header: &Header, max_age: Duration) -> Option<Arc<DecodingKey>> {
        let keys = self.keys.read().unwrap();
        let (_, keys) = keys.as_ref().filter(|(fetched, _)| fetched.elapsed() < max_age)?;
        let (signed, signature) = token.rsplit_once('.')?;
        let has_signed =
            |key: &DecodingKey| crypto::verify(signature, signed.as_bytes(), key, header.alg).unwrap_or(false);
        let fits = |Key { id, key }: &&Key| {
            key.family().algorithms().contains(&header.alg)
                && if header.kid.is_some() { *id == header.kid } else { has_signed(key) }
        };
        keys.iter().find(fits).map(|found| found.key.clone())
    }

    /// Returns whether the latest fetch worked.
    async fn refresh(self: Arc<Self>) -> bool {
        let mut last_fetch = self.last_fetch.lock().await;
        if let Some((_, worked)) = last_fetch.filter(|(ended, _)| ended.elapsed() < PAUSE) {
            return worked;
        }
        let fetched = self.fetch().await.inspect_err(|error| {
            tracing::error!("cannot fetch the OAuth issuer's keys: {}", text::line(&format!("{error:#}")));
        });
        let worked = fetched.map(|keys| *self.keys.write().unwrap() = Some((Instant::now(), keys))).is_ok();
        *last_fetch = Some((Instant::now(), worked));
        worked
    }

    async fn fetch(&self) -> Result<Vec<Key>> {
        let SecureUrl { text: issuer, url } = &self.identifier;
        let builder = Network::new(&self.catalog.snapshot().config).builder()?;
        let builder = if is_loopback(url) { builder.no_proxy() } else { builder };
        let client = builder.redirect(redirect::Policy::none()).timeout(FETCH_TIME).build()?;

        // OpenID Connect puts the metadata after the issuer's path, and RFC 8414 before it.
        let (origin, path) = (url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
        let metadata = match get(&client, format!("{origin}{path}/.well-known/openid-configuration")).await {
            Ok(metadata) => metadata,
            Err(_) => get(&client, format!("{origin}/.well-known/oauth-authorization-server{path}")).await?,
        };
        ensure!(metadata["issuer"] == **issuer, "it calls itself {}; write `issuer` exactly so", metadata["issuer"]);
        let location = SecureUrl::deserialize(&metadata["jwks_uri"]).ok().context("it has no https:// `jwks_uri`")?;
        let set = get(&client, location.text).await?;
        Ok(set["keys"].as_array().context("its key set has no `keys`")?.iter().filter_map(signing_key).collect())
    }
}

fn signing_key(json: &Value) -> Option<Key> {
    let jwk = Jwk::deserialize(json).ok()?;
    let signs = matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature));
    Some(Key { key: DecodingKey::from_jwk(&jwk).ok().filter(|_| signs)?.into(), id: jwk.common.key_id })
}

async fn get(client: &Client, url: String) -> Result<Value> {
    let response = client.get(&url).send().await?;
    ensure!(response.status().is_success(), "{url} answers {}", response.status());
    let body = Limited::new(http::Response::from(response).into_body(), DOCUMENT_BYTES).collect().await;
    let body = body.map_err(|error| anyhow!("{url}: {error}"))?.to_bytes();
    serde_json::from_slice(&body).with_context(|| format!("{url} is not JSON"))
}
