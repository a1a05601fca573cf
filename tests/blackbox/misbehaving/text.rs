//! Control sequences in all that a plugin names, describes or reports.

use crate::support::handmade::Contract;
use crate::support::*;

/// Clears the screen, sets the clipboard, rubs out, goes to the line's start, reverses, and hides a letter.
const NASTY: &str = "evil\u{1b}[2J\u{1b}]52;c;eA==\u{7}\u{9b}2J\u{8}\r!\u{202e}\u{2067}\u{200f}\u{2028}\u{e0041}";

#[track_caller]
fn is_harmless(shown: &str) {
    let shown = shown.replace("\r\n", "\n");
    let raw = NASTY.chars().filter(|c| !c.is_ascii_graphic()).find(|c| shown.contains(*c));
    assert!(raw.is_none() && shown.contains("evil"), "{shown:?}");
}

#[test]
fn no_command_passes_them_to_a_terminal() {
    let bay = Bay::with(&[]);
    let schema = json!({ "properties": { NASTY: { "type": "integer" } } }).to_string();
    let tools = [
        (NASTY.into(), "{}".into(), None),
        ("give".into(), "{}".into(), None),
        ("break".into(), "{}".into(), Some(schema)),
        (format!("skipped{NASTY}"), json!({ "$ref": NASTY }).to_string(), None),
    ];
    let plugin = Contract { tools: tools.into(), text: Some(NASTY.into()), ..Contract::default() };
    let file = bay.file("nasty.wasm", plugin.build());
    let escaped: String = NASTY.bytes().map(|byte| format!("\\{byte:02x}")).collect();
    bay.wat("foreign.wasm", &format!(r#"(module (import "{escaped}" "{escaped}" (func)))"#));
    bay.file("arguments", json!({ NASTY: NASTY }).to_string());

    let in_terminal = |words: &str| {
        let command = format!("'{}' {words}", env!("CARGO_BIN_EXE_wasmbay"));
        Ran::of(bay.program("script").env("TERM", "dumb").args(["-qec", &command, "/dev/null"]), b"n\n").stdout
    };
    is_harmless(&in_terminal(&format!("add {file}")));
    let odd_tool =
        bay.listed("nasty")["tools"].as_array().unwrap().iter().find(|it| it.to_string().contains("evil")).cloned();
    bay.call(odd_tool.unwrap().as_str().unwrap(), json!({})).ok();
    std::fs::copy(bay.work.join("foreign.wasm"), bay.plugins().join("foreign.wasm")).unwrap();
    for words in [
        "list",
        "list --json",
        "check nasty.wasm",
        "check nasty.wasm --json",
        "check foreign.wasm",
        "add foreign.wasm --name other",
        "grant nasty",
        "grant nasty < /dev/null",
        "grant foreign",
        "doctor",
        "call give - < arguments",
        "call give - --json < arguments",
        "call break - < arguments",
        "log",
        "log --json",
    ] {
        is_harmless(&format!("{words}: {}", in_terminal(words)));
    }
    // Also where a pager or a log file stands between.
    for words in [&["list"][..], &["check", "nasty.wasm"], &["grant", "nasty"], &["doctor"], &["log"]] {
        let Ran { stdout, stderr, .. } = bay.run(words);
        is_harmless(&(stdout + &stderr));
    }
    bay.put("nasty", plugin.build());
    let mut client = bay.serve();
    is_harmless(&client.call("wasmbay_status", json!({})));
    client.finish();
    is_harmless(&client.log());
}
