//! The one seam for a plugin's outbound HTTP.
//!
//! Redirects are not followed here: each hop comes back as a request of its own, and is checked.

mod body;
mod network;
mod policy;
#[cfg(any(test, fuzzing))]
pub mod property;

pub use network::Network;

use super::{Access, Remedy};
use crate::config::is_loopback;
use crate::model::limits;
use body::{Incoming, Outgoing};
use http::{HeaderValue, Method, Request, Response, header};
use http_body_util::BodyExt;
use network::{PrivateAddress, Route};
use policy::Reach;
use std::sync::{Arc, atomic::Ordering};
use url::{Host, Url};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody};

impl Access {
    pub async fn send(
        self: Arc<Self>,
        request: Request<WasiBody>,
        options: RequestOptions,
    ) -> Result<Response<WasiBody>, Error> {
        let (parts, body) = request.into_parts();
        // Policy and connection both use this parse, so `0x7f.1` cannot mean two things.
        let url = Url::parse(&parts.uri.to_string()).map_err(|_| Error::HttpRequestUriInvalid)?;
        if parts.method == Method::CONNECT {
            return Err(Error::HttpRequestMethodInvalid);
        }
        let reach = policy::reach(&self.grants.config, &url).ok_or_else(|| self.deny_host(&url, false))?;
        let slot = InFlight::take(self.clone()).ok_or(Error::ConnectionLimitReached)?;

        let network = &self.grants.shared.network;
        let route = match reach {
            _ if !is_loopback(&url) && network.is_proxied(&parts.uri) => Route::Proxy,
            Reach::Public => Route::Public,
            Reach::Private => Route::Private,
        };
        let client = network.client(route).map_err(|error| {
            self.deny("http", format!("reach {}", url.authority()), Remedy::Other(format!("{error:#}.")));
            Error::ConfigurationError
        })?;
        let mut outgoing = reqwest::Request::new(parts.method, url.clone());
        *outgoing.headers_mut() = parts.headers;
        *outgoing.body_mut() = Outgoing::wrap(body);
        let secrets = self.attach_secrets(&mut outgoing)?;

        let wait = options.first_byte_timeout.unwrap_or(self.time_limit());
        let response =
            tokio::time::timeout(wait, client.execute(outgoing)).await.map_err(|_| Error::ConnectionReadTimeout)?;
        let mut response = Response::from(response.map_err(|error| self.explain(&url, error))?);
        body::mask_headers(response.headers_mut(), &secrets);
        Ok(response.map(|body| Incoming::new(body, secrets, options.between_bytes_timeout, slot).boxed_unsync()))
    }

    /// Adds the secrets whose origin this is, and returns their values.
    fn attach_secrets(&self, request: &mut reqwest::Request) -> Result<Vec<String>, Error> {
        let mut values = Vec::new();
        // TRACE would reflect the header.
        let reflects = ["TRACE", "TRACK"].iter().any(|method| request.method().as_str().eq_ignore_ascii_case(method));
        for (name, secret) in &self.grants.config.secrets {
            if reflects || secret.origin != request.url().origin() {
                continue;
            }
            let unusable = |cause: String| {
                self.deny(
                    "secret",
                    format!("use the secret `{name}`"),
                    Remedy::Other(format!("It is not available: {cause}.")),
                );
                Error::ConfigurationError
            };
            let value = secret.source.read().map_err(|error| unusable(format!("{error:#}")))?;
            let mut header = HeaderValue::try_from(format!("{}{value}", secret.prefix))
                .map_err(|_| unusable(format!("{} holds more than one line", secret.source)))?;
            header.set_sensitive(true);
            request.headers_mut().insert(&secret.header, header);
            // An echo of the secret can be masked only in a body that is not compressed.
            request.headers_mut().remove(header::ACCEPT_ENCODING);
            values.push(value);
        }
        Ok(values)
    }

    fn deny_host(&self, url: &Url, resolved_privately: bool) -> Error {
        let is_name = matches!(url.host(), Some(Host::Domain(_)));
        let host = url.host_str().unwrap_or_default();
        let port = if is_name { url.port() } else { url.port_or_known_default() };
        let target = port.map_or(host.into(), |port| format!("{host}:{port}"));
        let is_private_name = is_name && (resolved_privately || is_loopback(url));
        let (flag, why) =
            if is_private_name { ("--private-host", ", which has a private address") } else { ("--host", "") };
        // A plugin must not get a wildcard into the command that the user is told to run.
        let remedy = if host.contains('*') {
            Remedy::Other("That is not a host's name.".into())
        } else {
            Remedy::grant(flag, &target)
        };
        self.deny("http", format!("reach {target}{why}"), remedy);
        if resolved_privately { Error::DestinationIpProhibited } else { Error::HttpRequestDenied }
    }

    /// Only an internal error may have come after the request was sent.
    fn explain(&self, url: &Url, error: reqwest::Error) -> Error {
        let (is_dns, is_connect) = (error.is_dns(), error.is_connect());
        let error = anyhow::Error::new(error.without_url());
        let cause = error.root_cause();
        match cause.downcast_ref::<std::io::Error>().map(std::io::Error::kind) {
            _ if cause.is::<PrivateAddress>() => self.deny_host(url, true),
            _ if is_dns => Error::DnsError { rcode: None, info_code: None },
            Some(std::io::ErrorKind::ConnectionRefused) => Error::ConnectionRefused,
            _ if is_connect && cause.to_string().contains("certificate") => {
                let advice =
                    format!("TLS refused it ({cause}). To trust another authority, set `ca_file` in wasmbay.toml.");
                self.deny("http", format!("reach {}", url.authority()), Remedy::Other(advice));
                Error::TlsCertificateError
            }
            _ if is_connect => {
                tracing::warn!(plugin = %self.plugin(), "cannot connect to {}: {cause}", url.authority());
                Error::DestinationUnavailable
            }
            _ => Error::InternalError(Some(cause.to_string())),
        }
    }
}

/// One of a call's requests in flight, until its response is dropped.
struct InFlight(Arc<Access>);

impl InFlight {
    fn take(access: Arc<Access>) -> Option<Self> {
        let before = access.requests_in_flight.fetch_add(1, Ordering::Relaxed);
        Some(Self(access)).filter(|_| before < limits::HTTP_REQUESTS_IN_FLIGHT)
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.requests_in_flight.fetch_sub(1, Ordering::Relaxed);
    }
}
