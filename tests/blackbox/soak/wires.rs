//! Bare clients that keep several calls in flight, and cost less than the host does.

use super::calls::Call;
use crate::support::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Stdio};

pub const LEGACY: &str = "2025-11-25";
/// After this many batches a client cancels a call, or connects anew.
const CHURN: usize = 50;

pub trait Wire {
    /// How many calls it sends at once.
    fn width(&self) -> usize;
    /// Gives the replies in the order of the calls.
    fn exchange(&mut self, calls: &[Call]) -> Vec<String>;
}

fn request(call: &Call, more: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{},"method":"{}","params":{{{}{more}}}}}"#, call.id, call.method, call.params)
}

pub struct Pipes {
    host: Child,
    output: BufReader<ChildStdout>,
    batches: usize,
}

impl Pipes {
    pub fn start(bay: &Bay) -> Self {
        let mut command = bay.command(&["serve"]);
        let mut host = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut pipes = Self { output: BufReader::new(host.stdout.take().unwrap()), host, batches: 0 };
        let params =
            json!({ "protocolVersion": LEGACY, "capabilities": {}, "clientInfo": { "name": "soak", "version": "1" } });
        pipes.send(json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params }));
        pipes.line();
        pipes.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        pipes
    }

    pub fn id(&self) -> u32 {
        self.host.id()
    }

    fn send(&mut self, lines: impl ToString) {
        self.host.stdin.as_mut().unwrap().write_all((lines.to_string() + "\n").as_bytes()).unwrap();
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert!(self.output.read_line(&mut line).unwrap() > 0, "the host has stopped");
        line
    }
}

impl Wire for Pipes {
    fn width(&self) -> usize {
        32
    }

    fn exchange(&mut self, calls: &[Call]) -> Vec<String> {
        self.batches += 1;
        let endless = (self.batches % CHURN == 1).then_some(self.batches);
        if let Some(id) = endless {
            self.send(json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": "spins" } }));
        }
        self.send(calls.iter().map(|call| request(call, "")).collect::<Vec<_>>().join("\n"));
        let (mut replies, mut missing) = (vec![String::new(); calls.len()], calls.len());
        while missing > 0 {
            let line = self.line();
            let Some(rest) = line.strip_prefix(r#"{"jsonrpc":"2.0","id":"#) else {
                line.has("list_changed");
                continue;
            };
            let index = rest.split(',').next().unwrap().parse::<usize>().unwrap().wrapping_sub(calls[0].id);
            assert!(replies.get(index).is_some_and(String::is_empty), "nothing waits for {line}");
            (replies[index], missing) = (line, missing - 1);
        }
        if let Some(id) = endless {
            self.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }));
        }
        replies
    }
}

impl Drop for Pipes {
    fn drop(&mut self) {
        _ = self.host.kill();
        _ = self.host.wait();
    }
}

pub struct Http<'a> {
    host: &'a HttpHost,
    revision: &'static str,
    meta: String,
    session: Option<HttpClient>,
    connections: Vec<BufReader<TcpStream>>,
    batches: usize,
}

impl<'a> Http<'a> {
    pub fn new(host: &'a HttpHost, revision: &'static str) -> Self {
        let meta = if revision == MODERN { format!(r#","_meta":{}"#, modern_meta()) } else { String::new() };
        Self { host, revision, meta, session: None, connections: Vec::new(), batches: 0 }
    }

    fn connect(&mut self) {
        if self.revision != MODERN {
            let ended = self.session.replace(self.host.client().speaking(self.revision, json!({})));
            ended.into_iter().for_each(|session| assert!(session.fetch("DELETE", "", "").status < 300));
        }
        let connect = |_| {
            let connection = TcpStream::connect(self.host.address()).unwrap();
            connection.set_read_timeout(Some(PATIENCE)).unwrap();
            BufReader::new(connection)
        };
        self.connections = (0..self.width()).map(connect).collect();
    }
}

impl Wire for Http<'_> {
    fn width(&self) -> usize {
        4
    }

    fn exchange(&mut self, calls: &[Call]) -> Vec<String> {
        self.batches += 1;
        if self.batches % CHURN == 1 {
            self.connect();
        }
        for (call, connection) in calls.iter().zip(&mut self.connections) {
            let headers = match &self.session {
                Some(session) => format!("mcp-session-id: {}", session.headers["mcp-session-id"].to_str().unwrap()),
                None if call.name.is_empty() => format!("mcp-method: {}", call.method),
                None => format!("mcp-method: {}\r\nmcp-name: {}", call.method, call.name),
            };
            let headers = format!("mcp-protocol-version: {}\r\n{headers}\r\n", self.revision);
            let request = self.host.raw_post(&headers, &request(call, &self.meta));
            connection.get_mut().write_all(request.as_bytes()).unwrap();
        }
        self.connections.iter_mut().take(calls.len()).map(body).collect()
    }
}

/// Of a reply that states its length, or comes in chunks.
fn body(connection: &mut BufReader<TcpStream>) -> String {
    let head: Vec<_> = connection.lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let mut body = String::new();
    if let Some(length) = head.iter().find_map(|line| line.strip_prefix("content-length: ")) {
        connection.take(length.parse().unwrap()).read_to_string(&mut body).unwrap();
        return body;
    }
    loop {
        let length = u64::from_str_radix(&connection.lines().next().unwrap().unwrap(), 16).unwrap();
        connection.take(length).read_to_string(&mut body).unwrap();
        connection.read_exact(&mut [0; 2]).unwrap();
        if length == 0 {
            return body;
        }
    }
}
