//! Requests that stay private, and downloads that stay bounded.

use crate::capability::http::Network;
use crate::config::is_loopback;
use crate::model::{Digest, limits};
use anyhow::{Context, Error, Result, anyhow, ensure};
use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::{Client, ClientBuilder, RequestBuilder, Response, redirect};
use url::Url;

const REDIRECTS: usize = 10;

/// Whether work that is at `from` may go on at `to`: plain HTTP never leaves loopback, nor follows HTTPS.
pub fn may_follow(from: &Url, to: &Url) -> bool {
    to.scheme() == "https" || [from, to].iter().all(|url| url.scheme() == "http" && is_loopback(url))
}

/// A client for requests to `server`. Its requests may take any time, as an upload must.
pub fn builder(network: &Network, server: &Url) -> Result<ClientBuilder> {
    let redirects = redirect::Policy::custom(|attempt| match attempt.previous() {
        [.., last] if !may_follow(last, attempt.url()) => attempt.error("the server redirects to plain HTTP"),
        all if all.len() > REDIRECTS => attempt.error("the server redirects too often"),
        _ => attempt.follow(),
    });
    let builder = network.builder()?.redirect(redirects).referer(false).connect_timeout(limits::DOWNLOAD_SILENCE);
    Ok(if is_loopback(server) { builder.no_proxy() } else { builder })
}

pub fn downloader(network: &Network, server: &Url) -> Result<Client> {
    Ok(builder(network, server)?.read_timeout(limits::DOWNLOAD_SILENCE).build()?)
}

/// No error names more of the URL than its server, since the rest may hold a token.
pub async fn send(request: RequestBuilder) -> Result<Response> {
    request.send().await.map_err(|error| {
        let server = error.url().map_or("the server".into(), |url| url.origin().ascii_serialization());
        let (is_unreachable, error) = (error.is_connect() || error.is_timeout(), Error::from(error.without_url()));
        if !is_unreachable {
            return error;
        }
        let cause = error.root_cause().to_string();
        let advice = match cause.contains("certificate") {
            true => "if your organization has its own authority, set `ca_file` in wasmbay.toml",
            false => "check the address and the network, and set `proxy` in wasmbay.toml if you need one",
        };
        anyhow!("cannot reach {server}: {cause}; {advice}")
    })
}

/// A manifest, a signature or a token.
pub async fn read_document(response: Response) -> Result<Vec<u8>> {
    read(response, limits::PACKAGE_DOCUMENT_BYTES, ProgressBar::hidden()).await
}

/// Shows its progress on a terminal.
pub async fn read_plugin(response: Response) -> Result<Vec<u8>> {
    let (bar, template) = match response.content_length() {
        Some(bytes) => (ProgressBar::new(bytes), "Downloading {wide_bar} {bytes}/{total_bytes}, {eta} left"),
        None => (ProgressBar::no_length(), "Downloading {bytes}"),
    };
    let bar = bar.with_style(ProgressStyle::with_template(template)?).with_finish(ProgressFinish::AndClear);
    read(response, limits::PLUGIN_FILE_BYTES, bar).await
}

pub fn check_size(bytes: u64, limit: u64) -> Result<()> {
    ensure!(bytes <= limit, "the download is larger than the limit of {}", ByteSize(limit));
    Ok(())
}

pub fn check_digest(found: &Digest, wanted: &Digest) -> Result<()> {
    ensure!(found == wanted, "the download has the digest {found}, but should have {wanted}");
    Ok(())
}

async fn read(mut response: Response, limit: u64, bar: ProgressBar) -> Result<Vec<u8>> {
    check_size(response.content_length().unwrap_or(0), limit)?;
    let mut bytes = Vec::new();
    while let Some(chunk) =
        response.chunk().await.map_err(reqwest::Error::without_url).context("the download was cut short; try again")?
    {
        check_size((bytes.len() + chunk.len()) as u64, limit)?;
        bytes.extend_from_slice(&chunk);
        bar.inc(chunk.len() as u64);
    }
    Ok(bytes)
}
