//! Granting, revoking, a broken config, and the audit log.

use crate::support::*;

#[test]
fn a_denial_gives_a_command_that_runs_as_printed_and_applies_at_once() {
    let bay = Bay::with(&["files"]);
    let file = bay.file("it's my $HOME/a.txt", "notes");
    let mut client = bay.serve();
    let denial = client.call_failing("read-file", json!({ "path": file }));
    denial.has("may not read").has(&file);
    let mut shell = std::process::Command::new("/bin/sh");
    Ran::of(shell.env_clear().args(["-c", denial.lines().last().unwrap()]), b"").ok();
    client.call("read-file", json!({ "path": file })).has("notes");

    bay.run(&["revoke", "files", "--read", "elsewhere"]).failed().has("nothing was revoked");
    bay.run(&["revoke", "files", "--read", "./it's my $HOME/"]).ok();
    client.call_failing("read-file", json!({ "path": file })).has("may not read");
}

#[test]
fn a_revoke_holds_for_calls_that_wait() {
    let bay = Bay::with(&["probe"]);
    let mut client = bay.config("plugins.probe = { env = { KEY = 'value' }, timeout = '1h' }").serve();
    let running: Vec<_> = (0..32).map(|_| client.send_call("sleeps", json!({ "milliseconds": 3_000_000 }))).collect();
    let waiting = client.send_call("environment", json!({}));
    client.tools();
    bay.run(&["revoke", "probe"]).ok();
    client.notify("notifications/cancelled", json!({ "requestId": running[0] }));
    client.outcome(waiting).1.has("variables").lacks("KEY");
}

#[test]
fn grant_shows_the_needs_and_asks() {
    let bay = Bay::with(&["weather", "files"]);
    bay.run(&["grant", "weather"]).failed().has("--host geocoding-api.open-meteo.com");
    Ran::of(&mut bay.command(&["grant", "weather"]), b"Y\nn\n").ok().has("needs").has("host api.open-meteo.com");
    assert_eq!(bay.listed("weather")["grants"], json!(["host geocoding-api.open-meteo.com"]));
    bay.file("notes/a", "");
    Ran::of(&mut bay.command(&["grant", "files"]), b"~/notes\n\n").ok();
    assert_eq!(bay.listed("files")["grants"], json!([format!("read {}", bay.path("notes"))]));
    bay.run(&["grant", "fiels", "--read", "notes"]).failed().has("`files`");
    bay.run(&["grant", "files", "--host", "https://example.com/a"]).failed().has(r#"write "example.com""#);
}

#[test]
fn grant_and_revoke_keep_the_rest_of_the_file() {
    let bay = Bay::with(&["probe", "echo"]);
    let original = "\u{feff}# Mine\r\ntools = 'both' # why\r\n\r\n[plugins.probe] # here\r\n# the limit\r\ntimeout = '5s'\r\n\r\n# The end\r\n";
    bay.config(original);
    let flags = "--read . --host A.example --private-host wiki.corp --env REGION=eu --env KEY --launch editor=code --database \
                 shop=env:SHOP_URL --secret token=env:TOKEN --origin https://a.example";
    for plugin in ["probe", "echo"] {
        let grant: Vec<_> = ["grant", plugin].into_iter().chain(flags.split(' ')).collect();
        bay.run(&grant).ok();
        bay.run(&grant).ok().has("already");
        assert_eq!(bay.listed(plugin)["grants"].as_array().unwrap().len(), 8);
        let text = bay.config_text();
        assert!(original.lines().all(|line| text.contains(line)) && !text.replace("\r\n", "").contains('\n'), "{text}");
        bay.run(&["revoke", plugin, "--host", "a.example", "--env", "KEY"]).ok().lacks("KEY").has("REGION");
        bay.run(&["revoke", plugin]).ok().has("no grants");
        assert!(bay.config_text().starts_with(original));
    }
}

#[test]
fn comments_stay_with_their_entries() {
    let bay = Bay::with(&["echo"]);
    bay.config(
        "[plugins.echo]\n# above\nhosts = [\n  'a.example', # first\n  'b.example' # second\n]\nenv.KEY = '#1' # key\n",
    );
    bay.run(&["grant", "echo", "--host", "c.example"]).ok();
    bay.config_text().has("  'b.example', # second\n  \"c.example\",\n]");
    bay.run(&["revoke", "echo", "--host", "b.example"]).ok();
    bay.config_text().has("  'a.example', # first\n# second\n  \"c.example\",\n]");
    bay.run(&["revoke", "echo"]).ok();
    bay.config_text().has("# above\n# first\n# second\n# key\n").lacks("#1");
}

#[test]
fn what_could_never_work_is_refused_or_pointed_out() {
    let bay = Bay::with(&["files"]);
    bay.run(&["grant", "files", "--database", "a=sqlite:missing.db"]).failed().has("missing.db");
    bay.run(&["grant", "files", "--env", "=x"]).failed().has("empty");
    bay.run(&["remove", "fiels", "--purge"]).failed().has("`files`");
    bay.run(&["grant", "files", "--database-write", "a=sqlite:new.db"]).ok();
    bay.run(&["revoke", "files", "--database-write", "a"]).ok().has("read-only database a");
    bay.config("plugins.files.hide = ['write_file']").run(&["list"]).ok().has("Did you mean `write-file`?");
}

#[test]
fn grants_made_at_the_same_time_are_all_kept() {
    let bay = Bay::with(&["echo"]);
    std::thread::scope(|scope| {
        for host in 0..8 {
            let bay = &bay;
            scope.spawn(move || bay.run(&["grant", "echo", "--host", &format!("h{host}.example")]).ok());
        }
    });
    assert_eq!(bay.listed("echo")["grants"].as_array().unwrap().len(), 8);
}

#[test]
fn a_broken_config_suspends_every_grant_and_says_where() {
    let bay = Bay::with(&["files", "echo"]);
    let read = json!({ "path": bay.file("a.txt", "text") });
    let good = format!("[plugins.files]\nhide = ['write-file']\nread = ['{}']\n", bay.path(""));
    let mut client = bay.config(&good).serve();
    client.call("read-file", read.clone());

    bay.config("");
    client.tools();
    bay.config(&good.replace("read =", "  raed ="));
    client.call_failing("read-file", read.clone()).has("suspended").has("line 3, column 3").has("did you mean `read`");
    assert_eq!(client.tool("write-file"), None);
    assert_eq!(client.call("echo", json!({ "text": "on" })), "Echo: on");
    bay.run(&["list"]).failed().has("line 3, column 3");
    bay.run(&["grant", "files", "--host", "a.example"]).failed().has("line 3");
    bay.config("schemas =\u{a0}'declared'").run(&["list"]).failed().has("no-break");
    bay.config("plugins.files.secrets.token = 'sk-pasted-by-mistake'")
        .run(&["list"])
        .failed()
        .has("from_env")
        .lacks("sk-pasted");

    bay.config(&good);
    client.call("read-file", read);
}

#[test]
fn settings_and_variables_reach_only_their_plugin() {
    let bay = Bay::with(&["probe"]).env("HOST_KEY", "k-123");
    bay.config("[plugins.probe]\nsettings = { units = 'metric', days = 3 }\nenv = { REGION = 'eu', KEY = { from_env = 'HOST_KEY' } }");
    assert_eq!(bay.call("setting", json!({ "key": "units" })).ok(), r#""metric""#);
    assert_eq!(bay.call("setting", json!({ "key": "days" })).ok(), r#""3""#);
    bay.call("environment", json!({})).ok().has(r#"{"KEY":"k-123","REGION":"eu"}"#);
    bay.run(&["list"]).ok().lacks("k-123");
    // Grants belong to the file's name, whatever the component calls itself.
    std::fs::rename(bay.plugins().join("probe.wasm"), bay.plugins().join("other.wasm")).unwrap();
    bay.call("environment", json!({})).ok().lacks("KEY");
}

#[test]
fn the_audit_log_has_calls_and_denials_but_no_arguments() {
    let bay = Bay::with(&["files", "probe"]);
    let mut client = bay.serve();
    client.call("typed", json!({ "count": 1, "label": "confidential" }));
    client.call_failing("read-file", json!({ "path": bay.path("confidential") }));
    client.read("probe://notes/90210");
    eventually("the running host has written them", || bay.run(&["log"]).ok().lines().count() == 3);
    bay.run(&["log", "--json"])
        .ok()
        .has(r#""plugin":"probe","tool":"typed","outcome":"ok""#)
        .lacks("confidential")
        .lacks("notes/90210");
    bay.run(&["log", "--denied"]).ok().has("read-file").has("denied: files").lacks("typed");

    let file = bay.home.join("data/audit.jsonl");
    std::fs::write(&file, "\n".repeat(4 << 20)).unwrap();
    bay.call("counts", json!({})).ok();
    assert!(std::fs::metadata(file).unwrap().len() < 1000);
}
