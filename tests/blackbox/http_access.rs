//! Who may call over HTTP: tokens, OAuth, hosts and origins.

use crate::http::{await_running, listen, tool};
use crate::support::*;
use std::os::unix::fs::PermissionsExt;

fn status(client: &HttpClient) -> u16 {
    client.speaking(MODERN, json!({})).send("tools/list", json!({})).status
}

#[test]
fn the_owners_token_is_private_lasting_required_and_never_logged() {
    let bay = Bay::with(&["probe"]).env("WASMBAY_LOG", "trace");
    let mut host = bay.serve_http(&[]);
    let (token, file) = (host.token.clone().unwrap(), bay.home.join("data/http-token"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(bay.run(&["token", "owner"]).ok(), token);

    let stranger = HttpClient::new(&host.url, None);
    assert_eq!(stranger.post("{}").expect(401).header("www-authenticate"), r#"Bearer realm="wasmbay""#);
    stranger.get(&format!("/mcp?access_token={token}")).expect(401);
    for wrong in ["", &token[..token.len() - 1], &format!("{token}0")] {
        assert_eq!(status(&host.client_with(wrong)), 401);
    }
    for revision in ["2025-11-25", MODERN] {
        let client = stranger.with("authorization", &format!("bearer {token}")).speaking(revision, json!({}));
        client.call("environment", json!({})).lacks(&token);
    }
    std::fs::write(file, "").unwrap();
    assert_eq!([status(&host.client()), status(&host.client_with(""))], [401; 2]);
    host.signal("TERM");
    host.child.wait().unwrap();
    host.log().has("refused").lacks(&token[..40]);
}

#[test]
fn a_named_token_has_its_own_plugins_data_and_sessions() {
    let bay = Bay::with(&["probe", "echo"]);
    let host = bay.serve_http(&[]);
    let [ann, bob] =
        [&["token", "issue", "ann"][..], &["token", "issue", "bob", "--only", "echo"]].map(|args| bay.run(args).ok());
    std::fs::read_to_string(bay.home.join("data/tokens.json")).unwrap().lacks(&ann[8..]);
    assert_eq!(bay.run(&["token", "list"]).ok(), "ann: every plugin\nbob: echo");
    bay.run(&["token", "issue", "Ann"]).failed().has("already");
    bay.run(&["token", "issue", ""]).failed();
    bay.run(&["token", "issue", "cy", "--plugins", "echo"]).failed().has("--only");
    bay.run(&["token", "revoke", "anne"]).failed().has("`ann`");

    for revision in ["2025-11-25", MODERN] {
        let bob = host.client_with(&bob).speaking(revision, json!({}));
        bob.tool_names().join(" ").has("echo").lacks("counts");
        bob.call("wasmbay_status", json!({})).lacks("probe");
        assert_eq!(bob.error("tools/call", tool("counts", json!({})))["code"], -32602);
    }
    let ann = host.client_with(&ann).speaking("2025-11-25", json!({}));
    ann.call("put", json!({ "key": "note", "value": "for ann" }));
    host.client().speaking(MODERN, json!({})).call("fetch_value", json!({ "key": "note" })).lacks("for ann");
    for other in [&bob, host.token.as_ref().unwrap()] {
        let other = ann.with("authorization", &format!("Bearer {other}"));
        other.send("ping", json!({})).expect(404);
        other.get("/mcp").expect(404);
        other.fetch("DELETE", "", "").expect(404);
    }
    ann.call("fetch_value", json!({ "key": "note" })).has("for ann");
}

#[test]
fn the_header_check_does_not_reveal_a_hidden_tool() {
    let bay = Bay::with(&["conformance"]);
    let host = bay.serve_http(&[]);
    let owner = host.client().speaking(MODERN, json!({}));
    let bob = host.client_with(&bay.run(&["token", "issue", "bob", "--only", "echo"]).ok()).speaking(MODERN, json!({}));
    owner.call("greet", json!({ "name": "Ada" }));
    let call = tool("test_custom_headers", json!({ "region": "north" }));
    assert_eq!(owner.error("tools/call", call.clone())["code"], -32020);
    assert_eq!(bob.error("tools/call", call)["code"], -32602);
}

#[test]
fn a_revoke_ends_that_callers_streams_calls_and_sessions_alone() {
    let bay = Bay::with(&["probe"]);
    let host = bay.config("[plugins.probe]\ntimeout = '10m'").serve_http(&[]);
    let [ann, bob] = ["ann", "bob"].map(|name| host.client_with(&bay.run(&["token", "issue", name]).ok()));
    let bob = bob.speaking("2025-11-25", json!({}));
    let clients = ["2025-11-25", MODERN].map(|revision| ann.speaking(revision, json!({})));
    let streams = clients.each_ref().map(listen);
    let calls = clients.clone().map(|client| {
        std::thread::spawn(move || client.send("tools/call", tool("sleeps", json!({ "milliseconds": 600_000 }))).status)
    });
    await_running(&host, 2);

    bay.run(&["token", "revoke", "ann"]).ok();
    streams.into_iter().for_each(|stream| _ = stream.text());
    assert_eq!(calls.map(|call| call.join().unwrap()), [401; 2]);
    await_running(&host, 0);
    assert_eq!(status(&ann), 401);
    let renewed = format!("Bearer {}", bay.run(&["token", "issue", "ann"]).ok());
    clients[0].with("authorization", &renewed).send("ping", json!({})).expect(404);
    bob.result("ping", json!({}));
}

#[test]
fn hosts_and_origins_are_checked_against_lists_that_can_grow() {
    let bay = Bay::with(&[]);
    let host = bay.serve_http(&["--no-auth"]);
    let (named, page) =
        (host.client().with("host", "mcp.example:8443"), host.client().with("origin", "https://app.example"));
    named.post("{}").expect(403).text().has(r#"add \"mcp.example\" to `hosts`"#);
    page.post("{}").expect(403).text().has(r#"add \"https://app.example\" to `origins`"#);
    assert_eq!(status(&host.client().with("host", "localhost:1")), 200);
    host.client().with("x-forwarded-for", "192.0.2.7").post("{}").expect(403).text().has("no proxy");
    assert_eq!(host.client().fetch("POST", "/healthz", "").expect(405).header("allow"), "GET, HEAD");
    assert_eq!(status(&host.client().with("origin", &format!("http://{}", host.address()))), 200);

    bay.config("[http]\nhosts = ['MCP.example']\norigins = ['https://app.example/']");
    assert_eq!([status(&named), status(&page)], [200; 2]);
    for origin in ["null", "http://app.example", "https://app.example:8443", "http://localhost:1"] {
        assert_eq!(status(&host.client().with("origin", origin)), 403, "{origin}");
    }

    let host = bay.serve_http(&[]);
    let page = HttpClient::new(&host.url, None).with("origin", "https://app.example");
    let preflight = page.with("access-control-request-headers", "authorization").fetch("OPTIONS", "", "").expect(204);
    assert_eq!(preflight.header("access-control-allow-headers"), "authorization");
    let challenge = page.post("{}").expect(401);
    assert_eq!(challenge.header("access-control-allow-origin"), "https://app.example");
    challenge.header("access-control-expose-headers").has("WWW-Authenticate").has("Mcp-Session-Id");
}

#[test]
fn the_official_client_signs_in_with_a_real_oauth_provider() {
    let bay = Bay::with(&["probe", "echo"]);
    let host = bay.serve_http(&[]);
    let mut node = bay.program("node");
    node.arg(repository().join("tests/oauth/flow.js")).arg(&host.url).arg(bay.home.join("wasmbay.toml"));
    Ran::of(&mut node, b"").ok().has("pass 6");
    // Every JWT begins so.
    host.log().lacks("eyJ");
}
