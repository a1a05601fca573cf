//! Code that loops, traps, hoards or floods.

use crate::support::handmade::{Contract, SPIN};
use crate::support::*;

/// Each call must fail with its reason, all at once, and leave the host serving.
fn all_fail(bay: &Bay, cases: &[(String, &str)]) {
    bay.put("fine", Contract::of("fine").build());
    let calls: Vec<_> = cases.iter().map(|(id, _)| (&**id, json!({}))).collect();
    for mut wire in bay.wires() {
        for ((id, reason), (failed, text)) in cases.iter().zip(wire.calls(&calls)) {
            assert!(failed && text.contains(reason), "{id}: {text}");
        }
        assert_eq!(wire.call("fine", json!({})), (false, "{}".into()));
    }
}

fn hurry(bay: &Bay, ids: &[&String]) {
    bay.config(&ids.iter().map(|id| format!("plugins.{id}.timeout = '500ms'\n")).collect::<String>());
}

#[test]
fn loops_traps_and_growth_fail_their_own_call_in_each_kind() {
    let grow = |what: &str| format!("(loop $more (br_if $more (i32.ne ({what}) (i32.const -1)))) unreachable");
    let bay = Bay::with(&[]);
    let mut cases = Vec::new();
    for (name, fields, body, reason) in [
        ("loop", "", SPIN.into(), "timed out"),
        ("trap", "", "unreachable".into(), "crashed"),
        ("deep", "", "(call $act)".into(), "stack overflow"),
        ("grow", "", grow("memory.grow (i32.const 4096)"), "out of memory"),
        ("table", "(table $big 0 funcref)", grow("table.grow $big (ref.null func) (i32.const 999)"), "crashed"),
        // Each is within the limit, and together they are not.
        (
            "memories",
            "(memory 1) (memory 1) (memory 1)",
            format!("(drop (memory.grow 1 (i32.const 100))) {}", grow("memory.grow 2 (i32.const 4000)")),
            "out of memory",
        ),
    ] {
        cases.extend(bay.put_each_kind(name, fields, &body).map(|id| (id, reason)));
        // A contract plugin's start code has run before it loads.
        let [contract, plain, command] =
            bay.put_each_kind(&format!("start-{name}"), &format!("{fields} (start $act)"), &body);
        std::fs::remove_file(bay.plugins().join(contract + ".wasm")).unwrap();
        cases.extend([plain, command].map(|id| (id, reason)));
    }
    hurry(&bay, &cases.iter().filter(|(_, reason)| *reason == "timed out").map(|(id, _)| id).collect::<Vec<_>>());
    all_fail(&bay, &cases);
}

#[test]
fn hours_of_work_without_a_loop_are_stopped_too() {
    let bay = Bay::with(&[]);
    let mut cases = Vec::new();
    for (id, step) in [
        ("direct", "(drop (call $ask (i32.const 0) (i32.const 0x1000000)))"),
        ("indirect", "(drop (call_indirect (type $ask) (i32.const 0) (i32.const 0x1000000) (i32.const 0)))"),
        ("fill", "(memory.fill (i32.const 0) (i32.const 0) (i32.const 0x1000000))"),
        ("arithmetic", &format!("(f64.store (i32.const 0) (f64.load (i32.const 0)) {})", "f64.sqrt ".repeat(1500))),
    ] {
        // All the work comes on the way back, where no function begins.
        let steps = step.repeat(200);
        let component = format!(
            r#"(component
            (import "wasmbay:plugin/call@1.0.0" (instance $host (export "client-supports" (func (param "feature" string) (result bool)))))
            (core module $heap (memory (export "memory") 256)) (core instance $heap (instantiate $heap))
            (core func $ask (canon lower (func $host "client-supports") (memory (core memory $heap "memory"))))
            (core module $main (type $ask (func (param i32 i32) (result i32)))
                (import "" "ask" (func $ask (type $ask))) (import "" "memory" (memory 1)) (table funcref (elem $ask))
                (func $down (param i32) (if (local.get 0) (then (call $down (i32.sub (local.get 0) (i32.const 1))))) {steps})
                (func (export "go") (call $down (i32.const 2000))))
            (core instance $main (instantiate $main (with "" (instance (export "ask" (func $ask)) (export "memory" (memory $heap "memory"))))))
            (func (export "{id}") (canon lift (core func $main "go"))))"#
        );
        bay.put(id, wat::parse_str(component).unwrap());
        cases.push((id.to_owned(), "timed out"));
    }
    hurry(&bay, &cases.iter().map(|(id, _)| id).collect::<Vec<_>>());
    all_fail(&bay, &cases);
}

#[test]
fn a_plugins_own_handles_and_the_size_of_its_result_are_bounded() {
    let bay = Bay::with(&[]);
    let leak = r#"(component (type $thing (resource (rep i32))) (core func $new (canon resource.new $thing))
        (core module $main (import "" "new" (func $new (param i32) (result i32)))
            (func (export "go") (loop $more (drop (call $new (i32.const 0))) (br $more))))
        (core instance $main (instantiate $main (with "" (instance (export "new" (func $new))))))
        (func (export "leak") (canon lift (core func $main "go"))))"#;
    bay.put("leak", wat::parse_str(leak).unwrap());
    // 2 MiB of `[0,0,0`.
    let calling = "(local.set 2 (i32.shl (memory.grow (i32.const 33)) (i32.const 16)))
        (local.set 3 (i32.const 0))
        (loop $more
            (i32.store16 (i32.add (local.get 2) (local.get 3)) (i32.const 0x302c))
            (br_if $more (i32.lt_u (local.tee 3 (i32.add (local.get 3) (i32.const 2))) (i32.const 0x200000))))
        (i32.store8 (local.get 2) (i32.const 0x5b))";
    bay.put("values", Contract { calling: calling.into(), ..Contract::of("values") }.build());
    // 3 MiB of NUL, which JSON spells in six bytes each.
    let escapes = r#"(component
        (core module $main (memory (export "memory") 50) (data (i32.const 0) "\08\00\00\00\00\00\30\00")
            (func (export "go") (result i32) (i32.const 0)))
        (core instance $main (instantiate $main))
        (func (export "escapes") (result string) (canon lift (core func $main "go") (memory (core memory $main "memory")))))"#;
    bay.put("escapes", wat::parse_str(escapes).unwrap());
    let cases =
        [("leak", "handle limit"), ("values", "more than 1000000 values"), ("escapes", "larger than the limit")];
    all_fail(&bay, &cases.map(|(id, reason)| (id.into(), reason)));
}

#[test]
fn what_the_host_holds_for_a_call_is_bounded() {
    let bay = Bay::with(&["hoarder"]);
    (0..6000).for_each(|number| _ = bay.file(&format!("many/{number:0200}"), ""));
    let upstream = Upstream::start(|_| Answer::new(200, "held"));
    bay.config(&format!("plugins.hoarder = {{ read = ['{}'], hosts = ['{}'] }}", bay.path("many"), upstream.address));
    for mut wire in bay.wires() {
        for (kinds, reason) in [
            (&["timers", "listings", "fields", "bodies"][..], "more than 1024 handles"),
            (&["methods", "schemes", "hosts", "paths"], "refused after 0"),
            (&["large fields"], "exceeds limit"),
            (&["writes"], "check-write"),
        ] {
            kinds
                .iter()
                .for_each(|what| _ = format!("{what}: {}", wire.call("hoard", json!({ "what": what })).1).has(reason));
        }
        assert_eq!(wire.call("count-entries", json!({})).1, "6000");
        let (_, sent) = wire.call("send-all-at-once", json!({ "authority": upstream.address }));
        assert_eq!(["Ok(200)", "ConnectionLimitReached"].map(|end| sent.matches(end).count()), [16, 84], "{sent}");
    }
}

#[test]
fn floods_of_logs_and_notifications_are_cut() {
    let fields = r#"
        (import "wasmbay:plugin/call@1.0.0" "log" (func $log (param i32 i32 i32)))
        (import "wasmbay:plugin/call@1.0.0" "progress" (func $progress (param f64 i32 f64 i32 i32 i32)))
        (import "wasmbay:plugin/call@1.0.0" "set-listed" (func $list (param i32 i32 i32)))"#;
    let calling = "(local $n i32) (loop $more
        (call $log (i32.const 4) (local.get 0) (local.get 1))
        (call $progress (f64.convert_i32_u (local.get $n)) (i32.const 0) (f64.const 0) (i32.const 0) (i32.const 0) (i32.const 0))
        (call $list (local.get 0) (local.get 1) (i32.and (local.get $n) (i32.const 1)))
        (br_if $more (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 10000))))";
    let bay = Bay::with(&[]);
    bay.put("flood", Contract { fields: fields.into(), calling: calling.into(), ..Contract::of("flood") }.build());
    let call = json!({ "name": "flood", "_meta": { "progressToken": 1 } });
    let (mut client, host, level) = (bay.serve(), bay.serve_http(&[]), json!({ "level": "debug" }));
    client.result("logging/setLevel", level.clone());
    client.result("tools/call", call.clone());
    let session = host.client().speaking("2025-11-25", json!({}));
    session.result("logging/setLevel", level);
    for (heard, log) in
        [(client.unread.clone(), client.log()), (session.send("tools/call", call).collect(), host.log())]
    {
        // 100 notifications and 20 for each of at most 30 seconds, and 64 KiB of log lines.
        assert!((50..700 + 1024).contains(&heard.len()), "{}", heard.len());
        assert!(log.lines().count() < 1100);
    }
}

#[test]
fn a_flood_of_stored_data_ends_at_the_quota_and_leaves_room_for_others() {
    let bay = Bay::with(&["probe"]);
    let fields = r#"(import "wasmbay:plugin/store@1.0.0" "set" (func $set (param i32 i32 i32 i32 i32)))"#;
    // Keys of 1, 2, 3 and more NULs with 4 MiB each. The 16th must be refused.
    let calling =
        "(local $n i32) (local $value i32) (local.set $value (i32.shl (memory.grow (i32.const 64)) (i32.const 16)))
        (loop $more
            (local.set $n (i32.add (local.get $n) (i32.const 1)))
            (call $set (i32.const 64) (local.get $n) (local.get $value) (i32.const 0x400000) (i32.const 0))
            (br_if $more (i32.eqz (i32.load8_u (i32.const 0)))))
        (if (i32.ne (local.get $n) (i32.const 16)) (then unreachable))";
    bay.put("fill", Contract { fields: fields.into(), calling: calling.into(), ..Contract::of("fill") }.build());
    for mut wire in bay.wires() {
        assert_eq!(wire.call("fill", json!({})), (false, "{}".into()));
        assert!(!wire.call("put", json!({ "key": "key", "value": "mine" })).0);
    }
}

#[test]
fn short_arguments_cannot_stand_for_gigabytes_of_left_out_fields() {
    let bay = Bay::with(&[]);
    let name = "n".repeat(90_000);
    let component = format!(
        r#"(component (type $record (record (field "{name}" (option u8)))) (export $named "record" (type $record))
        (core module $main (memory (export "memory") 9) (func (export "go") (param i32 i32))
            (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 0)))
        (core instance $main (instantiate $main))
        (func (export "wide") (param "items" (list $named))
            (canon lift (core func $main "go") (memory (core memory $main "memory")) (realloc (core func $main "realloc")))))"#
    );
    bay.put("wide", wat::parse_str(component).unwrap());
    for mut wire in bay.wires() {
        wire.call("wide", json!({ "items": vec![json!({}); 20_000] })).1.has("takes at most");
        assert_eq!(wire.call("wide", json!({ "items": [{}] })).1, "Done.");
    }
}

#[test]
fn a_cancelled_loop_frees_its_instance_before_the_next_call_needs_one() {
    let bay = Bay::with(&[]);
    let idle: Vec<_> = (0..48).map(|n| format!("idle{n}")).collect();
    idle.iter().for_each(|id| bay.put(id, Contract::of("same").build()));
    for id in ["left", "right"] {
        bay.put(id, Contract { calling: SPIN.into(), ..Contract::of(id) }.build());
    }
    bay.put("waiter", Contract::of("waiter").build());
    bay.run(&["list"]).ok();
    let mut client = bay.serve();
    // Instances made ahead and endless loops fill the pool.
    idle.iter().for_each(|id| _ = client.call(&format!("{id}_same"), json!({})));
    let loops: Vec<_> = (0..64).map(|n| client.send_call(["left", "right"][n % 2], json!({}))).collect();
    let waiting = client.send_call("waiter", json!({}));
    client.tools();
    client.notify("notifications/cancelled", json!({ "requestId": loops[0] }));
    let (has_failed, text) = client.outcome(waiting);
    assert!(!has_failed, "{text}");
}
