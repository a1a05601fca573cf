//! A machine that has run out of something, in namespaces of the test's own.

use super::leftovers;
use crate::support::*;
use std::fs;
use std::path::PathBuf;

/// A host that starts after `script` has run in a new user and mount namespace.
/// `None`, with a note, where the system allows none.
fn serve_after(bay: &Bay, script: &str) -> Option<Client> {
    let unshare = |script: &str| {
        let mut command = bay.program("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-ec", script]).arg(binary());
        command
    };
    let trial = Ran::of(&mut unshare(script), b"");
    if trial.code != Some(0) {
        // The harness would hide what `eprintln!` prints.
        let note = format!("skipped, since this system refuses `{script}` in a namespace: {}", trial.stderr);
        std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
        return None;
    }
    Some(Client::start(&mut unshare(&format!("{script}; exec \"$0\" serve"))).speaking("2025-11-25", json!({})))
}

/// Moves the home to a disk of its own.
fn mount(options: &str) -> String {
    format!(r#"cd "$WASMBAY_HOME"; mount -t tmpfs -o {options} disk "$PWD"; cp -R . "$PWD""#)
}

/// The home as the host sees it.
fn home_of(host: &Client, bay: &Bay) -> PathBuf {
    format!("/proc/{}/root{}", host.child.id(), bay.home.display()).into()
}

#[test]
fn a_full_disk_fails_only_writes_and_those_change_nothing() {
    let bay = Bay::with_own_cache(&["probe"]).env("TMPDIR", "/nowhere");
    bay.drop_version("tiny", 1);
    bay.config("# Mine\nplugins.probe.timeout = '1m'\nplugins.tiny.env.KEPT = '1'\n").run(&["list"]).ok();
    let Some(mut host) = serve_after(&bay, &mount("size=16m")) else { return };
    let (home, pid) = (home_of(&host, &bay), host.child.id().to_string());
    let beside = |args: &[&str]| {
        let mut command = bay.program("nsenter");
        command.args(["--target", &pid, "--user", "--mount", "--preserve-credentials"]).arg(binary()).args(args);
        Ran::of(&mut command, b"")
    };
    host.call("put", json!({ "key": "k", "value": "before" }));
    let (config, next) = (bay.config_text(), bay.file("tiny.wasm", Build::Plain.wasm("tiny", 2)));
    let linked = bay.file("linked.wasm", Build::Plain.wasm("linked", 7));
    fs::write(home.join("filler"), vec![0; 16 << 20]).unwrap_err();

    let commands: [&[&str]; 4] =
        [&["add", &next], &["grant", "tiny", "--env", "NEW=1"], &["remove", "tiny"], &["token", "issue", "ada"]];
    commands.iter().for_each(|args| _ = beside(args).failed().has("No space left"));
    host.call_failing("put", json!({ "key": "k", "value": "x".repeat(100_000) })).has("disk is full");
    assert_eq!(host.call("fetch_value", json!({ "key": "k" })), r#""before""#);
    assert_eq!((host.version_of("tiny"), fs::read_to_string(home.join("wasmbay.toml")).unwrap()), (1, config));

    std::os::unix::fs::symlink(linked, home.join("plugins/linked.wasm")).unwrap();
    assert_eq!(host.version_of("linked"), 7);
    assert_eq!(beside(&["call", "linked", r#"{"text": "too"}"#]).ok(), "00007 too");
    assert_eq!(leftovers(&home), [""; 0].map(PathBuf::from));

    fs::remove_file(home.join("filler")).unwrap();
    host.call("put", json!({ "key": "k", "value": "after" }));
    beside(&["add", &next]).ok();
    eventually("the new version served", || host.version_of("tiny") == 2);
    eventually("the audit log went on", || beside(&["log"]).ok().contains("tiny"));
}

#[test]
fn plugins_run_from_a_disk_that_allows_no_programs() {
    let bay = Bay::with_own_cache(&[]);
    bay.drop_version("tiny", 1);
    serve_after(&bay, &mount("noexec")).iter_mut().for_each(|host| assert_eq!(host.version_of("tiny"), 1));
}

#[test]
fn changes_are_found_with_no_inotify_watch_or_instance_left() {
    for limit in ["watches", "instances"] {
        let bay = Bay::with(&[]);
        let Some(mut host) = serve_after(&bay, &format!("echo 0 > /proc/sys/user/max_inotify_{limit}")) else { return };
        host.tools();
        bay.drop_version("tiny", 1);
        host.await_tool("tiny", true);
        bay.config("plugins.tiny.enabled = false");
        host.await_tool("tiny", false);
        host.log().has("no file events");
    }
}

#[test]
fn a_line_of_the_audit_log_that_was_cut_short_costs_no_other() {
    let bay = Bay::with(&["echo"]);
    fs::create_dir_all(bay.home.join("data")).unwrap();
    fs::write(bay.home.join("data/audit.jsonl"), r#"{"time":17"#).unwrap();
    bay.call("echo", json!({ "text": "logged" })).ok();
    bay.run(&["log"]).ok().has("echo");
}

#[test]
fn a_host_that_starts_with_an_invalid_config_shows_nothing_that_it_hides() {
    let bay = Bay::with(&["echo"]);
    ["one", "two"].iter().for_each(|id| bay.drop_version(id, 1));
    let valid = "[plugins.one]\nenabled = false\n[plugins.two]\nhide = ['two']\n[plugins.echo]\nprefix = 'my'\n";
    let names = |text: &str| bay.config(text).serve().tool_names();
    assert_eq!(names(&format!("{valid}raed = []")), ["my_echo", "wasmbay_status"]);
    assert_eq!(names("# hide nothing\nread = [unclosed"), ["echo", "one", "two", "wasmbay_status"]);
    for unclear in ["[plugin.one]\nenabled = false", "plugins.two.enabled = true\nplugins.one.enabld = false"] {
        assert_eq!(names(unclear), ["wasmbay_status"]);
    }
    assert!(names("[plugins.one]\nsettings = { cache_enabled = 'hideout' }\ntimeot = '1s'").len() > 1);

    let mut client = bay.config(&format!("{valid}read = [unclosed")).serve();
    assert_eq!(client.tool_names(), ["wasmbay_status"]);
    client.error("tools/call", json!({ "name": "one" })).to_string().has("config is invalid");
    bay.config(valid);
    client.await_tool("my_echo", true);
}
