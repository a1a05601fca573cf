//! `wasmbay serve --http` on a free loopback port, and a bare client for it.

use super::{Bay, MODERN, PATIENCE, Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use tempfile::NamedTempFile;
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub struct HttpHost {
    pub child: Child,
    /// That of `/mcp`.
    pub url: String,
    /// The owner's, unless the host has `--no-auth`.
    pub token: Option<String>,
    log: NamedTempFile,
}

impl Bay {
    /// `flags` follow `serve --http 127.0.0.1:0`.
    pub fn serve_http(&self, flags: &[&str]) -> HttpHost {
        let log = NamedTempFile::new().unwrap();
        let mut command = self.command(&["serve", "--http", "127.0.0.1:0"]);
        command.args(flags).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.reopen().unwrap());
        let mut host = HttpHost { child: command.spawn().unwrap(), url: String::new(), token: None, log };
        let url = BufReader::new(host.child.stdout.take().unwrap()).lines().next();
        host.url = url.unwrap_or_else(|| panic!("the host did not start: {}", host.log())).unwrap();
        host.token = std::fs::read_to_string(self.home.join("data/http-token")).ok().map(|token| token.trim().into());
        host
    }
}

impl HttpHost {
    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches("/mcp")
    }

    /// The owner, before any handshake.
    pub fn client(&self) -> HttpClient {
        HttpClient::new(&self.url, self.token.as_deref())
    }

    /// The owner's POST, as it goes over a connection. Each of `headers` ends its line.
    pub fn raw_post(&self, headers: &str, body: &str) -> String {
        let (address, token) = (self.address(), self.token.as_deref().unwrap_or_default());
        format!(
            "POST /mcp HTTP/1.1\r\nhost: {address}\r\nauthorization: Bearer {token}\r\ncontent-type: application/json\r\n\
             accept: application/json, text/event-stream\r\n{headers}content-length: {}\r\n\r\n{body}",
            body.len()
        )
    }

    pub fn client_with(&self, token: &str) -> HttpClient {
        HttpClient::new(&self.url, Some(token))
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    }
}

impl Drop for HttpHost {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Each request takes a new connection.
#[derive(Clone)]
pub struct HttpClient {
    pub url: String,
    pub headers: http::HeaderMap,
    meta: Option<Value>,
}

impl HttpClient {
    pub fn new(url: &str, token: Option<&str>) -> Self {
        let client = Self { url: url.into(), headers: Default::default(), meta: None }
            .with("content-type", "application/json")
            .with("accept", "application/json, text/event-stream");
        token.map_or(client.clone(), |token| client.with("authorization", &format!("Bearer {token}")))
    }

    /// A copy with this header.
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    /// Opens a session, unless the revision is `MODERN`.
    #[track_caller]
    pub fn speaking(&self, revision: &str, capabilities: Value) -> Self {
        let client = self.with("mcp-protocol-version", revision);
        if revision == MODERN {
            let meta = json!({ "io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": capabilities });
            return Self { meta: Some(meta), ..client };
        }
        let params = json!({ "protocolVersion": revision, "capabilities": capabilities, "clientInfo": { "name": "test", "version": "1" } });
        let handshake = self.send("initialize", params).expect(200);
        let client = client.with("mcp-session-id", handshake.header("mcp-session-id"));
        client.post(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).expect(202);
        client
    }

    /// Returns once the headers have come.
    pub fn fetch(&self, method: &str, path: &str, body: impl Into<reqwest::Body>) -> HttpReply {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().unwrap();
        let url = reqwest::Url::parse(&self.url).unwrap().join(path).unwrap();
        let request = client.request(method.parse().unwrap(), url).headers(self.headers.clone()).body(body);
        let response = RUNTIME.block_on(async { request.send().await }).unwrap();
        HttpReply { status: response.status().as_u16(), response, buffer: Vec::new() }
    }

    pub fn get(&self, path: &str) -> HttpReply {
        self.fetch("GET", path, "")
    }

    pub fn post(&self, body: impl ToString) -> HttpReply {
        self.fetch("POST", "", body.to_string())
    }

    /// A request, with the headers and `_meta` that its revision takes.
    pub fn send(&self, method: &str, mut params: Value) -> HttpReply {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let mut client = self.clone();
        if let Some(Value::Object(meta)) = &self.meta {
            meta.iter().for_each(|(key, value)| params["_meta"][key] = value.clone());
            client = client.with("mcp-method", method);
            if let Some(name) = ["name", "uri", "taskId"].iter().find_map(|key| params[key].as_str()) {
                client = client.with("mcp-name", name);
            }
        }
        let id = IDS.fetch_add(1, Ordering::Relaxed);
        client.post(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))
    }

    #[track_caller]
    pub fn result(&self, method: &str, params: Value) -> Value {
        let mut reply = self.send(method, params).expect(200).last();
        assert!(reply["error"].is_null(), "{reply}");
        reply["result"].take()
    }

    /// The protocol error that the request must get.
    #[track_caller]
    pub fn error(&self, method: &str, params: Value) -> Value {
        let mut reply = self.send(method, params).last();
        assert!(reply["result"].is_null(), "{reply}");
        reply["error"].take()
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> String {
        let result = self.result("tools/call", json!({ "name": tool, "arguments": arguments }));
        assert_ne!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap_or_default().into()
    }

    pub fn tool_names(&self) -> Vec<String> {
        let list = self.result("tools/list", json!({}));
        list["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }
}

/// It iterates over its messages, whether it is JSON or a stream.
pub struct HttpReply {
    pub status: u16,
    response: reqwest::Response,
    buffer: Vec<u8>,
}

impl HttpReply {
    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        let got = self.status;
        assert_eq!(got, status, "{}", self.text());
        self
    }

    /// Empty if it is missing.
    pub fn header(&self, name: &str) -> &str {
        self.response.headers().get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(mut self) -> String {
        while self.read() {}
        String::from_utf8(self.buffer).unwrap()
    }

    #[track_caller]
    pub fn last(self) -> Value {
        Iterator::last(self).expect("a message")
    }

    fn read(&mut self) -> bool {
        RUNTIME.block_on(self.response.chunk()).unwrap().map(|chunk| self.buffer.extend(chunk)).is_some()
    }
}

impl Iterator for HttpReply {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        if self.header("content-type") != "text/event-stream" {
            while self.read() {}
            let body = String::from_utf8(std::mem::take(&mut self.buffer)).unwrap();
            return (!body.is_empty()).then(|| body.parse().expect(&body));
        }
        loop {
            match self.buffer.iter().position(|&byte| byte == b'\n') {
                Some(end) => {
                    let line: Vec<_> = self.buffer.drain(..=end).collect();
                    if let Some(data) = line.strip_prefix(b"data:") {
                        return Some(serde_json::from_slice(data).unwrap());
                    }
                }
                None if self.read() => {}
                None => return None,
            }
        }
    }
}
