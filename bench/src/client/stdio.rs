use super::{Call, INITIALIZED, check_all, check_handshake, handshake, request, retry};
use crate::process::Process;
use crate::server::Server;
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio as Pipe};
use std::time::{Duration, Instant};

/// A server that is still running after this long is taken to hang. Only wasmbay has to compile 500 plugins.
const PATIENCE: Duration = Duration::from_secs(300);
const PATIENCE_WITH_PEERS: Duration = Duration::from_secs(90);

pub struct Stdio {
    pub process: Process,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// The replies that are not checked yet, a line each.
    inbox: Vec<u8>,
    next_id: usize,
}

/// Calls, written out one after another.
struct Batch {
    first_id: usize,
    bytes: Vec<u8>,
    /// Where each starts, and the last ends.
    bounds: Vec<usize>,
}

impl Batch {
    fn lines(&self, from: usize, to: usize) -> &[u8] {
        &self.bytes[self.bounds[from]..self.bounds[to]]
    }
}

impl Stdio {
    /// Starts the process and shakes hands.
    pub fn start(server: Server, mut command: Command) -> Result<Self> {
        let process = Process::start(command.stdin(Pipe::piped()).stdout(Pipe::piped()))?;
        let (input, output) = process.take_pipes();
        let output = BufReader::with_capacity(1 << 16, output);
        let mut client = Self { process, input, output, inbox: Vec::new(), next_id: 1 };
        client.send(handshake())?;
        if server == Server::Wasmbay {
            client.process.kill_after(PATIENCE);
        } else {
            client.process.kill_after(PATIENCE_WITH_PEERS);
            client.process.kill_when_idle();
        }
        client.receive()?;
        check_handshake(&serde_json::from_slice(&client.inbox)?)?;
        client.inbox.clear();
        client.send(INITIALIZED.into())?;
        Ok(client)
    }

    pub fn call(&mut self, call: &Call) -> Result<()> {
        call.check(&self.ask("tools/call", call.params())?)
    }

    /// Sends a call that will get no reply.
    pub fn abandon(&mut self, call: &Call) -> Result<()> {
        let batch = self.batch(std::slice::from_ref(call));
        Ok(self.input.write_all(&batch.bytes)?)
    }

    /// Calls until the result is right: the plugin may still be loading.
    pub fn await_result(&mut self, call: &Call) -> Result<()> {
        retry(PATIENCE / 5, || Ok(call.check(&self.ask("tools/call", call.params())?)))
    }

    /// Lists every page, until there are this many tools. Gives the time that was spent waiting for the last list.
    pub fn await_tools(&mut self, count: usize) -> Result<Duration> {
        retry(PATIENCE, || {
            let (mut listed, mut waited, mut params) = (0, Duration::ZERO, json!({}));
            loop {
                let (page, time) = self.timed_ask("tools/list", params)?;
                listed += page["result"]["tools"].as_array().with_context(|| format!("it listed {page}"))?.len();
                waited += time;
                match &page["result"]["nextCursor"] {
                    Value::Null if listed >= count => return Ok(Ok(waited)),
                    Value::Null => return Ok(Err(anyhow!("it lists {listed} of {count} tools"))),
                    cursor => params = json!({ "cursor": cursor }),
                }
            }
        })
    }

    /// Makes the calls one at a time, each after `pause`, until they or the time run out. A round trip lasts from the
    /// first byte sent to the last received.
    pub fn round_trips(&mut self, calls: &[Call], pause: Duration, time: Duration) -> Result<Vec<Duration>> {
        let (batch, mut trips) = (self.batch(calls), Vec::with_capacity(calls.len()));
        let end = Instant::now() + time;
        while trips.len() < calls.len() && Instant::now() < end {
            std::thread::sleep(pause);
            let started = Instant::now();
            self.input.write_all(batch.lines(trips.len(), trips.len() + 1))?;
            self.receive()?;
            trips.push(started.elapsed());
        }
        self.check(&calls[..trips.len()], batch.first_id)?;
        Ok(trips)
    }

    /// Calls per second. The replies that one read brings are followed by as many calls in one write.
    pub fn rate(&mut self, calls: &[Call], in_flight: usize, time: Duration) -> Result<f64> {
        let (batch, mut sent, mut answered) = (self.batch(calls), 0, 0);
        let started = Instant::now();
        loop {
            let due = if started.elapsed() < time { calls.len().min(answered + in_flight) } else { sent };
            self.input.write_all(batch.lines(sent, due))?;
            sent = due;
            if answered == sent {
                break;
            }
            let before = answered;
            while answered == before || (answered < sent && self.output.buffer().contains(&b'\n')) {
                self.receive()?;
                answered += 1;
            }
        }
        let rate = sent as f64 / started.elapsed().as_secs_f64();
        self.check(&calls[..sent], batch.first_id)?;
        Ok(rate)
    }

    fn batch(&mut self, calls: &[Call]) -> Batch {
        let mut batch = Batch { first_id: self.next_id, bytes: Vec::new(), bounds: vec![0] };
        for (id, call) in (self.next_id..).zip(calls) {
            batch.bytes.extend((request(id, "tools/call", call.params()) + "\n").as_bytes());
            batch.bounds.push(batch.bytes.len());
        }
        self.next_id += calls.len();
        // Writing to the memory now spares the page faults later.
        self.inbox.resize(2 * batch.bytes.len(), 1);
        self.inbox.clear();
        batch
    }

    fn check(&mut self, calls: &[Call], first_id: usize) -> Result<()> {
        let replies = serde_json::Deserializer::from_slice(&self.inbox).into_iter();
        let checked = check_all(calls, first_id, replies.map(|reply| Ok(reply?)));
        self.inbox.clear();
        checked
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        Ok(self.timed_ask(method, params)?.0)
    }

    fn timed_ask(&mut self, method: &str, params: Value) -> Result<(Value, Duration)> {
        let (line, started) = (request(self.next_id, method, params), Instant::now());
        self.next_id += 1;
        self.send(line)?;
        self.receive()?;
        let time = started.elapsed();
        let reply = serde_json::from_slice(&self.inbox)?;
        self.inbox.clear();
        Ok((reply, time))
    }

    fn send(&mut self, message: String) -> Result<()> {
        Ok(self.input.write_all((message + "\n").as_bytes())?)
    }

    /// Adds the next line that is not a notification to the inbox.
    fn receive(&mut self) -> Result<()> {
        let start = self.inbox.len();
        loop {
            ensure!(self.output.read_until(b'\n', &mut self.inbox)? > 0, "it exited, or gave no answer in time");
            let line = &self.inbox[start..];
            let first_key = line.strip_prefix(br#"{"jsonrpc":"2.0","#).unwrap_or(&line[1..]);
            if !first_key.starts_with(br#""method""#) {
                return Ok(());
            }
            self.inbox.truncate(start);
        }
    }
}
