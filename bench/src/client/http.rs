//! Streamable HTTP on kept-alive connections, all driven by one thread.

use super::{Call, INITIALIZED, check_all, check_handshake, handshake, request, retry};
use crate::contestant::Contestant;
use crate::disk::output;
use crate::process::Process;
use crate::server::Server;
use anyhow::{Context, Result, bail, ensure};
use mio::{Events, Interest, Poll, Token};
use serde_json::{Value, json};
use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(6);

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    /// Each connection shakes hands, and has a session of its own.
    Sessions,
    /// The revision 2026-07-28.
    Sessionless,
}

pub struct Http {
    pub process: Process,
    address: SocketAddr,
    /// The request line and the headers that all requests share.
    head: String,
    era: Era,
    poll: Poll,
    connections: Vec<Connection>,
    next_id: usize,
}

struct Connection {
    stream: TcpStream,
    /// The same socket.
    _registered: mio::net::TcpStream,
    /// The headers that are this connection's own.
    headers: String,
}

/// What one connection has to do, and has done.
#[derive(Default)]
struct Lane {
    requests: Vec<String>,
    trips: Vec<Duration>,
    started: Option<Instant>,
    /// How much of the current request is sent.
    written: usize,
    inbox: Vec<u8>,
    /// Where each whole response in the inbox ends.
    ends: Vec<usize>,
}

impl Http {
    /// Starts the server, and waits for its first result on one connection.
    pub fn start(contestant: &Contestant, era: Era) -> Result<Self> {
        let (server, home) = (contestant.server, &contestant.home);
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let mut head = format!(
            "POST /mcp HTTP/1.1\r\nhost: {address}\r\ncontent-type: application/json\r\n\
             accept: application/json, text/event-stream\r\n"
        );
        if server == Server::Wasmbay {
            head += &format!("authorization: Bearer {}\r\n", output(server.command(home).args(["token", "owner"]))?);
        }
        let process = Process::start(&mut server.serve(home, Some(address.port())))?;
        let mut client = Self { process, address, head, era, poll: Poll::new()?, connections: Vec::new(), next_id: 1 };
        client.connect(1)?;
        retry(Duration::from_secs(1), || Ok(client.run(&contestant.echoes(1), PATIENCE)))?;
        Ok(client)
    }

    /// Opens connections until there are this many.
    pub fn connect(&mut self, count: usize) -> Result<()> {
        for index in self.connections.len()..count {
            let stream = retry(PATIENCE, || Ok(TcpStream::connect(self.address).map_err(Into::into)))?;
            stream.set_nodelay(true)?;
            stream.set_nonblocking(true)?;
            let mut registered = mio::net::TcpStream::from_std(stream.try_clone()?);
            self.poll.registry().register(&mut registered, Token(index), Interest::READABLE | Interest::WRITABLE)?;
            self.connections.push(Connection { stream, _registered: registered, headers: String::new() });
            if self.era == Era::Sessions {
                let response = self.post(index, &handshake())?;
                check_handshake(&message(&response)?)?;
                let session = Head::of(&response)?.context("no head")?.session.context("it opened no session")?;
                self.connections[index].headers =
                    format!("mcp-session-id: {session}\r\nmcp-protocol-version: 2025-06-18\r\n");
                let status = Head::of(&self.post(index, INITIALIZED)?)?.context("no head")?.status;
                ensure!(status == 202, "it answered a notification with status {status}");
            }
        }
        Ok(())
    }

    /// Deals the calls out to the connections, each of which makes one at a time until they or the time run out.
    /// Gives the round trips, and the calls per second.
    pub fn run(&mut self, calls: &[Call], time: Duration) -> Result<(Vec<Duration>, f64)> {
        let shares = calls.chunks(calls.len().div_ceil(self.connections.len()));
        let (mut lanes, mut first_ids) = (Vec::new(), Vec::new());
        for (index, share) in shares.clone().enumerate() {
            let requests = (self.next_id..).zip(share).map(|(id, call)| self.call_request(index, id, call));
            lanes.push(Lane::new(requests.collect()));
            first_ids.push(self.next_id);
            self.next_id += share.len();
        }
        let elapsed = self.drive(&mut lanes, time)?;
        for ((lane, share), first_id) in lanes.iter().zip(shares).zip(first_ids) {
            let responses = lane.ends.windows(2).map(|ends| message(&lane.inbox[ends[0]..ends[1]]));
            check_all(&share[..lane.trips.len()], first_id, responses)?;
        }
        let trips: Vec<_> = lanes.into_iter().flat_map(|lane| lane.trips).collect();
        let rate = trips.len() as f64 / elapsed.as_secs_f64();
        Ok((trips, rate))
    }

    fn call_request(&self, index: usize, id: usize, call: &Call) -> String {
        let (mut params, mut headers) = (call.params(), String::new());
        if self.era == Era::Sessionless {
            headers =
                format!("mcp-protocol-version: 2026-07-28\r\nmcp-method: tools/call\r\nmcp-name: {}\r\n", call.tool);
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": { "name": "bench", "version": "1" },
            });
        }
        self.wrap(index, &headers, &request(id, "tools/call", params))
    }

    fn wrap(&self, index: usize, headers: &str, body: &str) -> String {
        format!("{}{}{headers}content-length: {}\r\n\r\n{body}", self.head, self.connections[index].headers, body.len())
    }

    fn post(&mut self, index: usize, body: &str) -> Result<Vec<u8>> {
        let mut lanes: Vec<_> = (0..index).map(|_| Lane::new(Vec::new())).collect();
        lanes.push(Lane::new(vec![self.wrap(index, "", body)]));
        self.drive(&mut lanes, PATIENCE)?;
        Ok(lanes.swap_remove(index).inbox)
    }

    fn drive(&mut self, lanes: &mut [Lane], time: Duration) -> Result<Duration> {
        let (mut events, mut buffer) = (Events::with_capacity(256), vec![1; 1 << 18]);
        let started = Instant::now();
        for (lane, connection) in lanes.iter_mut().zip(&mut self.connections) {
            lane.send(&mut connection.stream, started + time)?;
        }
        while lanes.iter().any(|lane| lane.started.is_some()) {
            self.poll.poll(&mut events, Some(PATIENCE))?;
            ensure!(!events.is_empty(), "it gave no answer in time");
            for event in &events {
                let Some(lane) = lanes.get_mut(event.token().0) else { continue };
                let stream = &mut self.connections[event.token().0].stream;
                if event.is_readable() {
                    lane.receive(stream, &mut buffer)?;
                }
                lane.send(stream, started + time)?;
            }
        }
        Ok(started.elapsed())
    }
}

impl Lane {
    fn new(requests: Vec<String>) -> Self {
        // Writing to the memory now spares the page faults later.
        let mut inbox = vec![1; 2 * requests.iter().map(String::len).sum::<usize>()];
        inbox.clear();
        Self { requests, inbox, ends: vec![0], ..Self::default() }
    }

    /// Goes on with the current request, or starts the next unless `end` has come.
    fn send(&mut self, stream: &mut impl Write, end: Instant) -> Result<()> {
        let Some(request) = self.requests.get(self.trips.len()) else { return Ok(()) };
        if self.started.is_none() {
            (self.started, self.written) = (Some(Instant::now()).filter(|now| *now < end), 0);
        }
        while self.started.is_some() && self.written < request.len() {
            match stream.write(&request.as_bytes()[self.written..]) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                written => self.written += written?,
            }
        }
        Ok(())
    }

    fn receive(&mut self, stream: &mut TcpStream, buffer: &mut [u8]) -> Result<()> {
        loop {
            let length = match stream.read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                Ok(0) => bail!("it closed the connection"),
                length => length?,
            };
            self.inbox.extend(&buffer[..length]);
            let response = &self.inbox[self.ends[self.trips.len()]..];
            if Head::of(response)?.is_some_and(|head| head.ends(response)) {
                self.trips.push(self.started.take().context("it answered twice")?.elapsed());
                self.ends.push(self.inbox.len());
                return Ok(());
            }
            // A server that leaves Nagle's algorithm on would wait 40 ms for the acknowledgement of this part.
            #[cfg(target_os = "linux")]
            std::os::linux::net::TcpStreamExt::set_quickack(stream, true)?;
        }
    }
}

struct Head<'a> {
    status: u16,
    length: usize,
    /// There is none if the body comes in chunks.
    body_length: Option<usize>,
    session: Option<&'a str>,
}

impl<'a> Head<'a> {
    fn of(response: &'a [u8]) -> Result<Option<Self>> {
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut parsed = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(length) = parsed.parse(response)? else { return Ok(None) };
        let status = parsed.code.context("no status")?;
        let header =
            |name| str::from_utf8(headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?.value).ok();
        let body_length = header("content-length").map(str::parse).transpose()?;
        Ok(Some(Self { status, length, body_length, session: header("mcp-session-id") }))
    }

    fn ends(&self, response: &[u8]) -> bool {
        self.body_length.map_or(response.ends_with(b"\r\n0\r\n\r\n"), |length| response.len() >= self.length + length)
    }
}

/// The reply in a whole response: its body, or the body's last event.
fn message(response: &[u8]) -> Result<Value> {
    let head = Head::of(response)?.context("no head")?;
    let mut rest = &response[head.length..];
    let mut body = if head.body_length.is_some() { std::mem::take(&mut rest).to_vec() } else { Vec::new() };
    while let Ok(httparse::Status::Complete((start, size @ 1..))) = httparse::parse_chunk_size(rest) {
        body.extend(&rest[start..][..size as usize]);
        rest = &rest[start + size as usize + 2..];
    }
    let body = String::from_utf8(body)?;
    ensure!(head.status == 200, "it answered with status {}: {body:.300}", head.status);
    let json = body.lines().rev().find_map(|line| line.strip_prefix("data:")).unwrap_or(&body);
    serde_json::from_str(json).with_context(|| format!("it answered {body:.300}"))
}
