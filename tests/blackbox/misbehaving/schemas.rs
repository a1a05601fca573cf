//! Schemas that are built to blow up.

use crate::support::handmade::Contract;
use crate::support::*;

/// The tools `NAME-in` and `NAME-out`, with this schema for the field `x` of their input or output.
fn tools(name: &str, field: &Value) -> [(String, String, Option<String>); 2] {
    let schema = json!({ "type": "object", "properties": { "x": field } }).to_string();
    [(format!("{name}-in"), schema.clone(), None), (format!("{name}-out"), "{}".into(), Some(schema))]
}

#[test]
fn a_check_that_never_ends_costs_only_its_own_call() {
    let branch = |least| json!({ "items": { "$ref": "#/properties/x" }, "minItems": least });
    let cases = [
        ("wide", json!({ "allOf": vec![json!({ "items": { "minimum": 0 } }); 3000] }), json!(vec![0; 60_000])),
        ("regex", json!({ "contains": { "pattern": r"^(a|aa)*\1(?!b)c$" } }), json!(vec!["a".repeat(40); 4000])),
        (
            "deep",
            json!({ "type": "array", "anyOf": [branch(0), branch(1)] }),
            (0..60).fold(json!(1), |it, _| json!([it])),
        ),
    ];
    let bay = Bay::with(&[]);
    let all = cases.iter().flat_map(|(name, schema, _)| tools(name, schema));
    bay.put("slow", Contract { tools: all.collect(), ..Contract::default() }.build());
    bay.put("fine", Contract::of("fine").build());
    let calls =
        cases.iter().flat_map(|(name, schema, x)| tools(name, schema).map(|(tool, ..)| (tool, json!({ "x": x }))));
    let calls: Vec<_> = calls.collect();

    let mut client = bay.config("plugins.slow.timeout = '1h'").serve();
    let endless: Vec<_> = calls.iter().map(|(tool, given)| client.send_call(tool, given.clone())).collect();
    // Its check waits behind those, and a change of grants meanwhile holds for it.
    let waiting = client.send_call("regex-in", json!({}));
    assert_eq!(client.call("fine", json!({})), "{}");
    bay.config("plugins.slow.enabled = false");
    endless.into_iter().for_each(|id| client.notify("notifications/cancelled", json!({ "requestId": id })));
    client.outcome(waiting).1.has("while the call waited");
    assert_eq!(client.finish(), Some(0));

    let calls: Vec<_> = calls.iter().map(|(tool, given)| (&**tool, given.clone())).collect();
    for mut wire in bay.config("plugins.slow.timeout = '1s'").wires() {
        for ((tool, _), (failed, text)) in calls.iter().zip(wire.calls(&calls)) {
            assert!(failed && text.contains("timed out"), "{tool}: {text}");
        }
    }
}

#[test]
fn a_check_in_a_child_process_gives_the_same_verdicts() {
    let bay = Bay::with(&[]);
    let field = json!({
        "properties": { "name": { "pattern": r"^(?!\.)\w+(?<!_)$" }, "age": { "type": "integer" } },
        "unevaluatedProperties": false,
    });
    bay.put("picky", Contract { tools: tools("picky", &field).into(), ..Contract::default() }.build());
    for mut wire in bay.wires() {
        for (side, x, fails, expected) in [
            ("in", json!({ "name": "ada" }), false, r#"{"x":{"name":"ada"}}"#),
            ("in", json!({ "age": "36" }), false, r#"{"x":{"age":36}}"#),
            ("in", json!({ "name": "ada_" }), true, "Invalid arguments: argument `x/name`"),
            ("in", json!({ "other": 1 }), true, "'other' was unexpected"),
            ("out", json!({ "name": "ada" }), false, r#"{"x":{"name":"ada"}}"#),
            ("out", json!({ "age": "36" }), true, "breaks its own output schema: field `x/age`"),
        ] {
            let (failed, text) = wire.call(&format!("picky-{side}"), json!({ "x": x }));
            assert!(failed == fails && text.contains(expected), "{x}: {text}");
        }
    }
}

#[test]
fn a_schema_that_blows_up_at_load_costs_only_its_own_tool() {
    let step = |n: u32| json!({ "allOf": vec![json!({ "$ref": format!("#/properties/x/$defs/{}", n + 1) }); 8] });
    let steps: Value = (0..12).map(|n| (n.to_string(), step(n))).chain([("12".into(), json!({}))]).collect();
    let cases = [
        (json!({ "$defs": steps, "$ref": "#/properties/x/$defs/0" }), "larger than 1.0 MiB"),
        ((0..60).fold(json!({}), |inner, _| json!({ "not": inner })), "deeper than 48"),
        (json!({ "allOf": [{ "$ref": "#/properties/x" }] }), "only to itself"),
        (json!({ "pattern": "((a{1,900}b){1,900}c){1,900}" }), "regex"),
    ];
    let bay = Bay::with(&[]);
    let mut plugin = Contract::of("fine");
    plugin.tools.extend(cases.iter().enumerate().map(|(at, (schema, _))| tools(&at.to_string(), schema)[0].clone()));
    bay.put("mixed", plugin.build());
    let listed = bay.listed("mixed");
    assert_eq!(listed["tools"], json!(["fine"]), "{listed}");
    cases.iter().enumerate().for_each(|(at, (_, reason))| _ = listed["skipped"][at].to_string().has(reason));
}
