//! Nothing passes from one call, plugin or caller to another.

use crate::support::*;
use crate::{http::tool, sandbox::EARLY, tasks};

const STATE: &str = r#"(global $seen (mut i32) (i32.const 0)) (table $table 1 funcref) (data (i32.const 0) "clean")
    (func $mark) (elem declare func $mark)
    (func $inspect (param $from i32) (param $to i32)
        (loop $next
            (if (i32.load (local.get $from)) (then unreachable))
            (i32.store (local.get $from) (i32.const -1))
            (local.set $from (i32.add (local.get $from) (i32.const 2048)))
            (br_if $next (i32.lt_u (local.get $from) (local.get $to)))))"#;

/// Traps on any trace of an earlier call, and leaves its own: in a global, a table, the module's data,
/// its first page, and 3 MiB of new memory, which is more than the pool keeps resident.
const INSPECT_AND_STAIN: &str = "(local $new i32)
    (if (global.get $seen) (then unreachable))
    (global.set $seen (i32.const 1))
    (if (i32.eqz (ref.is_null (table.get $table (i32.const 0)))) (then unreachable))
    (table.set $table (i32.const 0) (ref.func $mark))
    (if (i32.ne (i32.load8_u (i32.const 0)) (i32.const 99)) (then unreachable))
    (i32.store (i32.const 0) (i32.const -1))
    (call $inspect (i32.const 8) (i32.const 65536))
    (local.set $new (i32.shl (memory.grow (i32.const 48)) (i32.const 16)))
    (call $inspect (local.get $new) (i32.add (local.get $new) (i32.const 0x300000)))";

/// One at a time, which gets instances made ahead, and then as many as one plugin may run.
const IN_FLIGHT: [usize; 5] = [1, 1, 1, 32, 1];

#[test]
fn no_call_finds_what_an_earlier_one_left_even_if_that_crashed() {
    let bay = Bay::with(&[]);
    let clean = bay.put_each_kind("stain", STATE, INSPECT_AND_STAIN);
    let crash = format!("{INSPECT_AND_STAIN} (drop (i32.div_u (i32.const 1) (i32.const 0)))");
    let crashing = bay.put_each_kind("crash", STATE, &crash);
    for mut wire in bay.wires() {
        for (clean, crashing) in clean.iter().zip(&crashing) {
            for count in IN_FLIGHT {
                let ended = wire.calls(&vec![(&**clean, json!({})); count]);
                assert!(ended.iter().all(|(failed, _)| !failed), "{ended:?}");
                wire.call(crashing, json!({})).1.has("divide by zero");
            }
        }
        let mixed: Vec<_> = clean.iter().chain(&crashing).cycle().take(36).map(|id| (&**id, json!({}))).collect();
        for ((id, _), (failed, text)) in mixed.iter().zip(wire.calls(&mixed)) {
            assert_eq!(failed, crashing.iter().any(|crashing| crashing == id), "{text}");
            text.lacks("unreachable");
        }
    }
}

#[test]
fn a_grant_and_a_revoke_hold_from_the_next_call_on() {
    let bay = Bay::with(&["probe", "reach", "program"]);
    bay.put("early", wat::parse_str(EARLY).unwrap());
    let (note, folder) = (bay.file("notes/a", "granted"), bay.path("notes"));
    let grants = format!(
        "[plugins]\nprobe.env.KEY = 'granted'\nprogram.env.KEY = 'granted'\nearly.env.KEY = ''\nreach.read = ['{folder}']"
    );
    let probes = [
        ("environment", json!({}), r#""KEY":"granted""#),
        ("read-file", json!({ "path": note }), "granted"),
        ("program", json!({ "args": ["env", "KEY"] }), "granted"),
        ("count", json!({}), "1"),
    ];
    for mut wire in bay.wires() {
        for (is_granted, counts) in [(true, [1, 32]), (false, [32, 1]), (true, [1, 1]), (false, [1, 1])] {
            bay.config(if is_granted { &grants } else { "" });
            for ((tool, arguments, sign), count) in probes.iter().flat_map(|it| counts.map(|count| (it, count))) {
                for (failed, text) in wire.calls(&vec![(*tool, arguments.clone()); count]) {
                    assert_eq!(!failed && text.contains(sign), is_granted, "{tool}: {text}");
                }
            }
        }
    }
}

#[test]
fn a_lowered_memory_limit_holds_for_instances_made_ahead() {
    let bay = Bay::with(&[]);
    let ids = bay.put_each_kind("wide", "(func $start (drop (memory.grow (i32.const 64)))) (start $start)", GROW);
    for mut wire in bay.wires() {
        for id in &ids {
            bay.config("");
            IN_FLIGHT.iter().for_each(|&count| assert!(!wire.calls(&vec![(&**id, json!({})); count])[0].0));
            bay.config(&format!("plugins.{id}.memory = '2MiB'"));
            wire.calls(&vec![(&**id, json!({})); 32]).iter().for_each(|(_, text)| _ = text.has("out of memory"));
        }
    }
}

/// Needs the memory that the start code asked for.
const GROW: &str = "(i32.store (i32.const 0x400000) (i32.const 1))";

#[test]
fn a_revoke_or_a_removal_holds_for_every_call_in_the_queue() {
    for (change, expected) in
        [(["revoke", "probe"], r#""variables":{}"#), (["remove", "probe"], "while the call waited")]
    {
        let bay = Bay::with(&["probe"]);
        let mut client = bay.config("plugins.probe = { env = { KEY = 'value' }, timeout = '1h' }").serve();
        client.call("environment", json!({})).has("KEY");
        let running = [(); 32].map(|()| client.send_call("sleeps", json!({ "milliseconds": 3_000_000 })));
        let waiting = [(); 40].map(|()| client.send_call("environment", json!({})));
        client.tools();
        bay.run(&change).ok();
        if change[0] == "remove" {
            client.await_tool("environment", false);
        }
        running.into_iter().for_each(|id| client.notify("notifications/cancelled", json!({ "requestId": id })));
        waiting.into_iter().for_each(|id| _ = client.outcome(id).1.has(expected));
    }
}

#[test]
fn copies_of_one_file_share_no_grant_secret_or_data() {
    let bay = Bay::with(&["probe"]).env("TOKEN", "a-long-secret");
    bay.drop_in("probe", "twin.wasm");
    let (note, upstream) = (bay.file("notes/a", "mine"), Upstream::start(|_| Answer::new(200, "")));
    let (address, url) = (&upstream.address, &upstream.url);
    bay.config(&format!(
        "plugins.twin.hosts = ['{address}']
        [plugins.probe]
        env.KEY = 'mine'
        settings.key = 'mine'
        read = ['{}']
        hosts = ['{address}']
        secrets.token = {{ from_env = 'TOKEN', origin = '{url}', header = 'x-token' }}",
        bay.path("notes")
    ));
    let asks = [
        ("environment", json!({})),
        ("setting", json!({ "key": "key" })),
        ("file", json!({ "action": "read", "path": note })),
        ("fetch_value", json!({ "key": "key" })),
    ];
    let named = |(tool, given): &(&str, Value)| ["probe", "twin"].map(|id| (format!("{id}_{tool}"), given.clone()));
    let calls: Vec<_> = asks.iter().cycle().take(16).flat_map(named).collect();
    let calls: Vec<_> = calls.iter().map(|(tool, given)| (&**tool, given.clone())).collect();
    for mut wire in bay.wires() {
        wire.call("probe_put", json!({ "key": "key", "value": "mine" }));
        for ((tool, _), (_, text)) in calls.iter().zip(wire.calls(&calls)) {
            assert_eq!(text.contains("mine"), tool.starts_with("probe"), "{tool}: {text}");
        }
        wire.calls(&["probe_request", "twin_request"].map(|tool| (tool, json!({ "url": format!("{url}/{tool}") }))));
    }
    let requests = upstream.requests();
    assert_eq!(requests.len(), 4);
    assert!(requests.iter().all(|it| it.headers().contains_key("x-token") == (it.uri() == "/probe_request")));
}

#[test]
fn callers_that_call_at_once_each_get_their_own_data() {
    let bay = Bay::with(&["probe"]);
    let host = bay.serve_http(&[]);
    let tokens = ["ann", "bob"].map(|name| bay.run(&["token", "issue", name]).ok());
    std::thread::scope(|scope| {
        for (number, token) in tokens.iter().chain(&host.token).enumerate() {
            let (client, value) = (host.client_with(token).speaking(MODERN, json!({})), format!("of caller {number}"));
            scope.spawn(move || {
                client.call("put", json!({ "key": "key", "value": value }));
                for count in [1, 16, 1, 16] {
                    let ended = client.calls(&vec![("fetch_value", json!({ "key": "key" })); count]);
                    ended.iter().for_each(|(_, text)| _ = text.has(&value));
                }
            });
        }
    });
}

#[test]
fn a_task_is_its_callers_alone_and_only_while_it_may_use_the_plugin() {
    let bay = Bay::with(&["conformance", "echo"]);
    let host = bay.config("tools = 'both'").serve_http(&[]);
    let issue = |args: &[&str]| {
        let token = bay.run(&[&["token", "issue"], args].concat()).ok();
        host.client_with(&token).speaking(MODERN, tasks::capabilities())
    };
    let (ann, asking) = (issue(&["ann"]), tool("confirm_delete", json!({ "filename": "diary" })));
    let started = [asking.clone(), tool("wasmbay_call_tool", asking)];
    let started = started.map(|call| json!({ "taskId": ann.result("tools/call", call)["taskId"] }));
    let is_refused = |client: HttpClient| {
        for (task, method) in started.iter().flat_map(|task| ["get", "update", "cancel"].map(|it| (task, it))) {
            let params = json!({ "taskId": task["taskId"], "inputResponses": {} });
            client.error(&format!("tasks/{method}"), params).to_string().has("no such task");
        }
    };
    is_refused(issue(&["bob"]));
    is_refused(host.client().speaking(MODERN, tasks::capabilities()));
    bay.run(&["token", "revoke", "ann"]).ok();
    is_refused(issue(&["ann", "--only", "echo"]));
    bay.run(&["token", "revoke", "ann"]).ok();
    let ann = issue(&["ann", "--only", "conformance"]);
    for task in started {
        eventually("the task asked", || ann.result("tasks/get", task.clone()).to_string().contains("Delete diary?"));
    }
}
