//! A call's limits, and what happens when it goes wrong.

use crate::support::*;

#[test]
fn each_fault_fails_its_own_call_and_says_which() {
    let bay = Bay::with(&["probe", "echo"]);
    let mut client = bay.config("plugins.probe.timeout = '2s'").serve();
    let (spinning, sleeping) =
        (client.send_call("spins", json!({})), client.send_call("sleeps", json!({ "milliseconds": 600_000 })));
    client.call_failing("panics", json!({ "text": "no such\nthing" })).has("panicked").has("no such\nthing");
    client.call_failing("recurses", json!({ "large_frames": false })).has("stack overflow");
    client.call_failing("recurses", json!({ "large_frames": true })).has("stack overflow");
    client.call_failing("grabs", json!({ "mebibytes": 300 })).has("out of memory").has("256.0 MiB");
    client.call_failing("exits", json!({})).has("exited");
    client.call_failing("floods", json!({ "mebibytes": 17 })).has("larger than the limit");
    client.call_failing("floods", json!({ "mebibytes": 100 })).has("limit of 16.0 MiB");
    client.outcome(spinning).1.has("timed out").has("endless loop").has("2s");
    client.outcome(sleeping).1.has("timed out").has("asleep");
    assert_eq!(client.call("grabs", json!({ "mebibytes": 200 })), "200");
    assert_eq!(client.call("echo", json!({ "text": "alive" })), "Echo: alive");
    client.finish();
    client.log().has("at probe::faults::recurses");
}

#[test]
fn other_calls_go_on_beside_endless_loops_and_cancelling_stops_them() {
    let bay = Bay::with(&["probe", "echo"]);
    let mut client = bay.config("plugins.probe.timeout = '1h'").serve();
    // More than one plugin may run at once, so that some wait.
    let loops: Vec<_> = (0..40).map(|_| client.send_call("spins", json!({}))).collect();
    assert_eq!(client.call("echo", json!({ "text": "beside" })), "Echo: beside");
    loops.into_iter().for_each(|id| client.notify("notifications/cancelled", json!({ "requestId": id })));
    assert_eq!(client.call("counts", json!({})), "1");
    assert_eq!(client.unread, [] as [Value; 0]);
    assert_eq!(client.finish(), Some(0));
    assert_eq!(bay.run(&["log"]).ok().matches("cancelled").count(), 40);
}

#[test]
fn calls_past_the_queue_are_refused() {
    let bay = Bay::with(&["probe", "echo"]);
    let mut client = bay.config("plugins.probe.timeout = '1h'").serve();
    let last =
        (0..32 + 1024 + 1).map(|_| client.send_call("sleeps", json!({ "milliseconds": 3_000_000 }))).last().unwrap();
    client.outcome(last).1.has("busy");
    assert_eq!(client.call("echo", json!({ "text": "mine" })), "Echo: mine");
}

/// Its `count` gives the number of variables that its start code saw.
pub const EARLY: &str = r#"(component
    (import "wasi:cli/environment@0.2.0" (instance $host (export "get-environment" (func (result (list (tuple string string)))))))
    (core module $heap (memory (export "memory") 1) (global $next (mut i32) (i32.const 64))
        (func (export "realloc") (param i32 i32 i32 i32) (result i32)
            (global.set $next (i32.add (global.get $next) (i32.const 64))) (global.get $next)))
    (core instance $heap (instantiate $heap))
    (core func $get (canon lower (func $host "get-environment") (memory (core memory $heap "memory")) (realloc (core func $heap "realloc"))))
    (core module $main (import "" "get" (func $get (param i32))) (import "" "memory" (memory 1))
        (func $start (call $get (i32.const 0))) (start $start)
        (func (export "count") (result i32) (i32.load (i32.const 4))))
    (core instance $main (instantiate $main (with "" (instance (export "get" (func $get)) (export "memory" (memory $heap "memory"))))))
    (func (export "count") (result u32) (canon lift (core func $main "count"))))"#;

#[test]
fn start_code_that_looks_at_the_host_runs_with_its_calls_grants() {
    let bay = Bay::with(&[]);
    bay.put("early", wat::parse_str(EARLY).unwrap());
    let mut client = bay.config("plugins.early.env = { A = '1', B = '2' }").serve();
    for _ in 0..5 {
        assert_eq!(client.call("count", json!({})), "2");
    }
    bay.config("");
    assert_eq!(client.call("count", json!({})), "0");
}

#[test]
fn the_memory_limit_is_the_plugins_own() {
    let bay = Bay::with(&["probe"]);
    assert_eq!(bay.config("plugins.probe.memory = '1GiB'").call("grabs", json!({ "mebibytes": 900 })).ok(), "900");
    bay.config("plugins.probe.memory = '8 MiB'").call("grabs", json!({ "mebibytes": 9 })).failed().has("8.0 MiB");
    bay.config("plugins.probe.memory = '1KiB'").call("counts", json!({})).failed().has("out of memory");
}

#[test]
fn a_call_starts_fresh_and_sees_nothing_of_the_host() {
    let bay = Bay::with(&["probe"]).env("HOST_SECRET", "hunter2");
    let (file, upstream) = (bay.file("private.txt", "private"), Upstream::start(|_| Answer::new(200, "")));
    let mut client = bay.serve();
    for _ in 0..3 {
        assert_eq!(client.call("counts", json!({})), "1");
    }
    assert_eq!(client.call("environment", json!({})), r#"{"variables":{},"stdin":""}"#);
    client.call_failing("file", json!({ "action": "read", "path": file }));
    client.call_failing("file", json!({ "action": "read", "path": "private.txt" }));
    client.call_failing("request", json!({ "url": upstream.url }));
    bay.config(&format!("plugins.probe.hosts = ['{}']", upstream.address));
    client.call_failing("socket", json!({ "address": upstream.address }));
    assert_eq!(upstream.connections(), 0);
}

#[test]
fn what_a_plugin_prints_goes_to_the_log_as_bounded_text() {
    let bay = Bay::with(&["probe"]);
    let mut client = bay.serve();
    client.call("prints", json!({ "text": "{\"jsonrpc\":\"2.0\"} \u{1b}[2J", "times": 20_000 }));
    assert_eq!(client.unread, [] as [Value; 0]);
    client.finish();
    let log = client.log();
    log.has("plugin=probe").has("[2J").has("left out").lacks("\u{1b}");
    assert!(log.len() < 200_000);
}

#[test]
fn the_host_starts_where_address_space_is_limited() {
    let bay = Bay::with(&[]);
    bay.drop_in("echo", "echo.wasm");
    let script =
        format!(r#"ulimit -v 4000000 && exec "{}" call echo '{{"text": "small"}}'"#, env!("CARGO_BIN_EXE_wasmbay"));
    assert_eq!(Ran::of(bay.program("sh").args(["-c", &script]), b"").ok(), "Echo: small");
}
