//! Files that go wrong before their first call.

use crate::support::handmade::{Contract, SLEEP, SPIN};
use crate::support::*;

fn describing(fields: &str, instructions: &str) -> Vec<u8> {
    Contract { fields: fields.into(), describing: instructions.into(), ..Contract::of("tool") }.build()
}

#[test]
fn a_bad_description_or_shape_fails_its_own_load() {
    let many = (0..100_000).map(|_| Default::default()).collect();
    let cases = [
        ("trap", describing("", "unreachable"), "could not describe itself: The plugin crashed"),
        ("start", describing("(func $start unreachable) (start $start)", ""), "crashed"),
        ("deep", describing("(func $down (call $down))", "(call $down)"), "stack overflow"),
        ("grow", describing("", "(drop (memory.grow (i32.const 9000))) unreachable"), "out of memory"),
        ("pointer", describing("", "(return (i32.const -4))"), "out of bounds"),
        ("memories", describing(&"(memory 1)".repeat(20), ""), "memories"),
        ("tables", describing(&"(table 1 funcref)".repeat(20), ""), "tables"),
        ("table", describing("(table 9000000 funcref)", ""), "table"),
        ("tools", Contract { tools: many, ..Contract::default() }.build(), "100000 items, and the limit is 5000"),
    ];
    let bay = Bay::with(&[]);
    cases.iter().for_each(|(id, wasm, _)| bay.put(id, wasm));
    bay.put("fine", Contract::of("fine").build());
    let mut client = bay.serve();
    assert_eq!(client.call("fine", json!({})), "{}");
    let mut status = String::new();
    eventually("all had loaded or failed", || {
        status = client.call("wasmbay_status", json!({}));
        !status.contains("(loading)")
    });
    for (id, _, reason) in cases {
        let (_, after) = status.split_once(&format!("{id} (failed)\n")).expect(&status);
        after.lines().next().unwrap().has(reason);
    }
}

#[test]
fn slow_files_do_not_keep_a_quick_one_waiting() {
    let bay = Bay::with(&[]);
    // As many as may compile at once, in both lanes.
    (0..8).for_each(|n| bay.put(&format!("slow{n}"), describing(SLEEP, &format!("(call $sleep (i64.const 9{n}))"))));
    let mut client = bay.serve();
    client.tools();
    bay.put("quick", Contract::of("quick").build());
    client.await_tool("quick", true);
    client.log().lacks("did not load");
}

#[test]
fn a_slow_failure_is_not_repeated_until_the_file_changes() {
    let bay = Bay::with(&[]);
    bay.put("late", describing(SLEEP, "(call $sleep (i64.const 6)) unreachable"));
    let error = || bay.listed("late")["error"].to_string();
    error().has("crashed").lacks("earlier");
    error().has("crashed").has("earlier");
    bay.put("late", describing("", ""));
    assert_eq!(error(), "null");
}

#[test]
fn a_loop_in_start_code_or_in_describe_holds_up_no_other_plugin() {
    let bay = Bay::with(&[]);
    let mut client = bay.serve();
    client.tools();
    bay.put("describe", describing("", SPIN));
    bay.put("start", describing(&format!("(func $start {SPIN}) (start $start)"), ""));
    bay.put("fine", Contract::of("fine").build());
    assert_eq!(client.call("fine", json!({})), "{}");
    assert_eq!(client.finish(), Some(0));
}
