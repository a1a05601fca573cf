//! Clients, databases and web servers that stop answering or go away.

use crate::support::databases::{Database, free_port};
use crate::support::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

/// Passes connections on to a port, and can play a server that hangs or restarts.
struct Relay {
    port: u16,
    /// How many more bytes the server's side gets to send. Later ones are lost.
    allowance: Arc<AtomicUsize>,
    connections: Arc<Mutex<Vec<TcpStream>>>,
}

impl Relay {
    fn to(port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let allowance = Arc::new(AtomicUsize::new(usize::MAX));
        let relay = Self { port: listener.local_addr().unwrap().port(), allowance, connections: Arc::default() };
        let (allowance, connections) = (relay.allowance.clone(), relay.connections.clone());
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
                connections.lock().unwrap().push(client.try_clone().unwrap());
                Self::pass(client.try_clone().unwrap(), server.try_clone().unwrap(), Arc::new(usize::MAX.into()));
                Self::pass(server, client, allowance.clone());
            }
        });
        relay
    }

    fn pass(mut from: TcpStream, mut to: TcpStream, allowance: Arc<AtomicUsize>) {
        to.set_nodelay(true).unwrap();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = from.read(&mut bytes) {
                let allowed = allowance.update(SeqCst, SeqCst, |left| left.saturating_sub(length));
                _ = to.write_all(&bytes[..length.min(allowed)]);
            }
            _ = to.shutdown(Shutdown::Both);
        });
    }

    fn hang_after(&self, bytes: usize) {
        self.allowance.store(bytes, SeqCst);
    }

    /// Leaves the connections as they are.
    fn recover(&self) {
        self.hang_after(usize::MAX);
    }

    fn restart(&self) {
        self.connections.lock().unwrap().drain(..).for_each(|client| _ = client.shutdown(Shutdown::Both));
        self.recover();
    }
}

/// More calls than a pool has connections hang, each until its own time limit, while other plugins answer.
/// Then the server recovers, and the next call works.
fn outlasts_a_hang(client: &mut Client, relay: &Relay, bytes: usize, tool: &str, arguments: &Value) {
    let succeeds = |client: &mut Client| {
        let id = client.send_call(tool, arguments.clone());
        !client.outcome(id).0
    };
    // On a busy machine a first call may need longer than the limit.
    eventually("it worked", || succeeds(client));
    relay.hang_after(bytes);
    let hung = [(); 12].map(|()| client.send_call(tool, arguments.clone()));
    assert_eq!(client.call("echo", json!({ "text": "on" })), "Echo: on");
    hung.into_iter().for_each(|id| _ = client.outcome(id).1.has("time limit"));
    relay.recover();
    eventually("it worked again", || succeeds(client));
}

#[test]
fn a_web_server_that_hangs_or_restarts_costs_only_the_calls_in_progress() {
    let upstream = Upstream::start(|_| Answer::new(200, "x".repeat(10_000)));
    let (relay, bay) = (Relay::to(upstream.port), Bay::with(&["probe", "echo"]));
    let config = format!("[plugins.probe]\nhosts = ['127.0.0.1:{}']\n", relay.port);
    let mut client = bay.config(&format!("{config}timeout = '1s'")).serve();
    let request = json!({ "url": format!("http://127.0.0.1:{}/", relay.port) });
    for bytes in [0, 5000] {
        outlasts_a_hang(&mut client, &relay, bytes, "request", &request);
    }

    bay.config(&config);
    relay.hang_after(5000);
    let cut = client.send_call("request", request.clone());
    eventually("half of the body came", || relay.allowance.load(SeqCst) == 0);
    relay.restart();
    assert!(client.outcome(cut).0, "half a body is no answer");
    assert_eq!(client.call("request", request).len(), 10_004);
}

#[test]
fn a_database_that_hangs_costs_only_the_calls_in_progress() {
    let server = Database::postgres();
    let (relay, bay) = (Relay::to(server.daemon.port), Bay::with(&["probe", "sql", "echo"]));
    let url = server.create("shop", "").replace(&format!(":{}/", server.daemon.port), &format!(":{}/", relay.port));
    let config = format!("store.url = '{url}'\nplugins.sql.databases.shop.url = '{url}'\n");
    let mut client = bay.config(&format!("{config}plugins.sql.timeout = '2s'\nplugins.probe.timeout = '2s'")).serve();
    let (query, key) = (json!({ "database": "shop", "sql": "SELECT 6 * 7" }), json!({ "key": "n" }));
    outlasts_a_hang(&mut client, &relay, 0, "query", &query);
    outlasts_a_hang(&mut client, &relay, 0, "increment", &key);

    bay.config(&config);
    client.call("query", query.clone());
    let count = client.call("increment", key.clone());
    relay.restart();
    client.call("query", query).has("42");
    assert_eq!(client.call("fetch_value", key), count);
}

#[test]
fn a_client_that_stops_reading_gets_every_reply_when_it_goes_on() {
    let bay = Bay::with(&["probe"]);
    let mut host = bay.command(&["serve"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let calls: String = (0..4).map(|id| modern_call(id, "floods", json!({ "mebibytes": 1 }))).collect();
    let calls = calls + &modern_call(4, "increment", json!({ "key": "n" }));
    host.stdin.take().unwrap().write_all(calls.as_bytes()).unwrap();
    eventually("the last call ran", || bay.call("fetch_value", json!({ "key": "n" })).ok() == "1");
    let lines = BufReader::new(host.stdout.take().unwrap()).lines();
    let mut sizes: Vec<_> = lines.map(|line| line.unwrap().len() >> 20).collect();
    sizes.sort();
    assert_eq!((sizes, host.wait().unwrap().code()), (vec![0, 1, 1, 1, 1], Some(0)));
}

#[test]
fn no_call_starts_for_a_client_that_has_left_too_much_unread() {
    let bay = Bay::with(&["probe"]);
    bay.config("plugins.probe.timeout = '10m'");
    let mut host = bay.command(&["serve"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // The sleepers take the plugin's places as the floods leave them, and keep the last call waiting meanwhile.
    let floods = (0..12).map(|id| modern_call(id, "floods", json!({ "mebibytes": 6 })));
    let sleepers = (12..44).map(|id| modern_call(id, "sleeps", json!({ "milliseconds": 8000 })));
    let calls: String = floods.chain(sleepers).chain([modern_call(44, "increment", json!({ "key": "n" }))]).collect();
    host.stdin.take().unwrap().write_all(calls.as_bytes()).unwrap();
    let logged = |tool| bay.run(&["log"]).ok().contains(tool);
    eventually("a place was free", || logged("sleeps"));
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert!(!logged("increment"));
    assert_eq!(BufReader::new(host.stdout.take().unwrap()).lines().count(), 45);
    assert!(host.wait().unwrap().success() && logged("increment"));
}

#[test]
fn a_host_whose_client_vanishes_stops_its_calls_and_exits() {
    let bay = Bay::with(&["probe"]);
    bay.config("plugins.probe.timeout = '1h'");
    for has_sockets in [false, true] {
        let channel = || -> (OwnedFd, OwnedFd) {
            match has_sockets {
                true => UnixStream::pair().map(|(from, to)| (from.into(), to.into())).unwrap(),
                false => std::io::pipe().map(|(from, to)| (from.into(), to.into())).unwrap(),
            }
        };
        let ((input, requests), (replies, output)) = (channel(), channel());
        let mut host = bay.command(&["serve"]).stdin(input).stdout(output).spawn().unwrap();
        let (mut requests, mut replies) = (std::fs::File::from(requests), BufReader::new(std::fs::File::from(replies)));
        let calls = [modern_call(1, "sleeps", json!({ "milliseconds": 100_000 })), modern_call(2, "counts", json!({}))];
        requests.write_all(calls.concat().as_bytes()).unwrap();
        replies.read_line(&mut String::new()).unwrap();
        drop((requests, replies));
        eventually("the host exited", || host.try_wait().unwrap().is_some());
        assert_eq!(host.wait().unwrap().code(), Some(0));
    }
    assert_eq!(bay.run(&["log"]).ok().matches("cancelled").count(), 2);
}

#[test]
fn a_call_whose_http_client_vanishes_is_stopped() {
    let bay = Bay::with(&["probe"]);
    let host = bay.config("plugins.probe.timeout = '1h'").serve_http(&[]);
    let body = modern_call(1, "sleeps", json!({ "milliseconds": 100_000 }));
    let headers = format!("mcp-protocol-version: {MODERN}\r\nmcp-method: tools/call\r\nmcp-name: sleeps\r\n");
    let mut connection = TcpStream::connect(host.address()).unwrap();
    connection.write_all(host.raw_post(&headers, &body).as_bytes()).unwrap();
    let metrics = || host.client().get("/metrics").text();
    eventually("the call ran", || metrics().contains("calls_running 1"));
    drop(connection);
    eventually("the call stopped", || metrics().contains("cancelled"));
}

#[test]
fn a_missing_download_and_a_server_that_is_down_are_explained() {
    let bay = Bay::with(&[]);
    let site = Upstream::start(|_| Answer::new(200, Build::Plain.wasm("tiny", 1)));
    bay.run(&["add", &format!("{}/tiny.wasm", site.url)]).ok();
    std::fs::remove_file(bay.plugins().join("tiny.wasm")).unwrap();
    bay.run(&["update", "tiny"]).failed().has("its file is missing").has(" sync");
    bay.run(&["sync", &bay.path("")]).failed().has("there is no").has("work/wasmbay.lock");
    bay.run(&["sync", bay.home.to_str().unwrap()]).ok().has("Fetched tiny");

    let down = format!("127.0.0.1:{}", free_port());
    for source in [format!("oci://{down}/tiny:1"), format!("http://{down}/other.wasm?token=hunter2")] {
        let message = bay.run(&["add", &source]).failed();
        message.has("cannot reach").has(&format!("{down}: Connection refused")).has("`proxy`").lacks("hunter2");
    }
}
