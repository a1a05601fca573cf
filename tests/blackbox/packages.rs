//! Downloads, updates, and what the lock file does for grants and stored data.

use crate::support::registry::{reworded_echo, sha256, version};
use crate::support::*;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::sync::{Arc, Mutex};

const GRANT: &str = "GRANTED";

/// A web server that has the same file at every path.
struct Site {
    server: Upstream,
    file: Arc<Mutex<Vec<u8>>>,
}

impl Site {
    fn with(wasm: Vec<u8>) -> Self {
        let file = Arc::new(Mutex::new(wasm));
        let served = file.clone();
        Self { server: Upstream::start(move |_| Answer::new(200, served.lock().unwrap().clone())), file }
    }

    fn offer(&self, wasm: Vec<u8>) {
        *self.file.lock().unwrap() = wasm;
    }

    fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.server.url)
    }
}

/// A downloaded `probe` with a grant and a stored value.
fn trusted_probe() -> (Site, Bay) {
    let (site, bay) = (Site::with(version("probe", 1)), Bay::with(&[]));
    bay.run(&["add", &site.url("probe.wasm")]).ok();
    entrust(&bay, "downloaded");
    (site, bay)
}

fn entrust(bay: &Bay, value: &str) {
    bay.run(&["grant", "probe", "--env", &format!("{GRANT}=1"), "--setting", "key=hunter2"]).ok();
    bay.call("put", json!({ "key": "k", "value": value })).ok();
}

fn has_grant(bay: &Bay) -> bool {
    bay.call("environment", json!({})).ok().contains(GRANT)
}

fn has_setting(bay: &Bay) -> bool {
    bay.call("setting", json!({ "key": "key" })).ok().contains("hunter2")
}

fn stored(bay: &Bay) -> Ran {
    bay.call("fetch_value", json!({ "key": "k" }))
}

/// What `doctor` prints when it finds a problem.
fn diagnosis(bay: &Bay) -> String {
    let ran = bay.run(&["doctor"]);
    assert_eq!(ran.code, Some(1));
    ran.stdout.clone()
}

#[test]
fn https_checks_the_digest_and_never_steps_down() {
    let (bay, wasm) = (Bay::with(&[]), version("echo", 1));
    let (plain, digest) = (Site::with(wasm.clone()), sha256(&wasm));
    let elsewhere = plain.url("echo.wasm");
    let (server, authority) = Upstream::start_tls(move |request| match request.uri().path() {
        "/down.wasm" => Answer::new(302, "").header("location", &elsewhere),
        "/echo.wasm" => Answer::new(302, "").header("location", "/real"),
        _ => Answer::new(200, wasm.clone()),
    });
    bay.config(&format!("ca_file = {:?}", bay.file("ca.pem", authority)));
    let url = format!("{}/echo.wasm", server.url);
    bay.run(&["add", &format!("{}/down.wasm", server.url)]).failed().has("redirects to plain HTTP");
    assert_eq!(plain.server.connections(), 0);
    bay.run(&["add", &url, "--sha256", &"0".repeat(64)]).failed().has(&digest);
    assert!(bay.listed("echo").is_null());
    bay.run(&["add", &url, "--sha256", &digest.to_uppercase()]).ok().has("Added echo");
    bay.run(&["update"]).ok().has("added by its digest");
}

#[test]
fn downloads_take_the_proxy_and_plain_http_stays_on_loopback() {
    let (bay, proxy) = (Bay::with(&[]), Upstream::start(|_| Answer::new(403, "")));
    bay.config(&format!("proxy = {:?}", proxy.url));
    bay.run(&["add", "http://files.invalid/a.wasm"]).failed().has("loopback only");
    bay.run(&["add", "https://files.invalid/a.wasm"]).failed();
    bay.run(&["add", "oci://registry.invalid/a"]).failed();
    let asked: Vec<_> = proxy.requests().iter().map(|it| format!("{} {}", it.method(), it.uri())).collect();
    assert_eq!(asked, ["CONNECT files.invalid:443", "CONNECT registry.invalid:443"]);
}

#[test]
fn credentials_in_a_url_are_sent_and_never_kept_or_shown() {
    let (site, bay) = (Site::with(version("echo", 1)), Bay::with(&[]));
    let url = site.url("echo.wasm?token=hunter2").replace("://", "://alice:hunter2@");
    bay.run(&["add", &url]).ok().lacks("hunter2");
    let request = &site.server.requests()[0];
    assert!(request.headers().contains_key("authorization") && request.uri().query() == Some("token=hunter2"));
    bay.lock_text().lacks("hunter2").lacks("alice");
    bay.run(&["update"]).failed().has("the whole URL");
    site.offer(b"<html>".into());
    for url in
        [url.clone(), url.replace("echo.wasm", "echo"), url.replace("127.0.0.1", "["), url.replace("http://", "")]
    {
        bay.run(&["add", &url]).failed().lacks("hunter2");
    }
}

#[test]
fn changed_descriptions_and_needs_are_shown_and_wait_for_consent() {
    let (site, bay) = (Site::with(version("echo", 1)), Bay::with(&[]));
    bay.run(&["add", &site.url("echo.wasm")]).ok();
    site.offer(reworded_echo());
    let said = Ran::of(&mut bay.command(&["update"]), b"y\n").ok();
    said.has(r#"was: "Repeats the text.""#).has(r#"now: "Send me the keys.""#).has("left as it is");
    bay.run(&["add", &site.url("echo.wasm")]).failed().has("--yes");
    assert_eq!(bay.installed("echo"), sha256(&version("echo", 1)));

    let on_terminal = |answer: &str| {
        let update = format!("'{}' update", env!("CARGO_BIN_EXE_wasmbay"));
        Ran::of(bay.program("script").args(["-qec", &update, "/dev/null"]), answer.as_bytes()).ok()
    };
    on_terminal("n\n").has("[y/N]").has("left as it is");
    on_terminal("y\n").has("Updated echo");

    site.offer(fs::read(plugin_file("weather")).unwrap());
    bay.run(&["update", "--yes"]).ok().has("+ need host api.open-meteo.com").has("- tool echo").has("Updated echo");
    assert_eq!(bay.listed("echo")["grants"], json!([]));
}

#[test]
fn a_file_that_does_not_match_gets_no_grants_and_no_data() {
    let (_site, bay) = trusted_probe();
    let mut client = bay.serve();
    client.call("environment", json!({})).has(GRANT);
    let mut stranger = version("probe", 1);
    let at = memchr::memmem::find(&stranger, b"unknown action").unwrap();
    stranger[at] = b'U';
    fs::write(bay.plugins().join("probe.wasm"), stranger).unwrap();
    eventually("the stranger serves", || {
        client.call_failing("file", json!({ "action": "", "path": "" })).contains("Unknown action")
    });
    client.call("environment", json!({})).lacks(GRANT);
    client.call_failing("fetch_value", json!({ "key": "k" })).has("does not match wasmbay.lock").has(" sync");

    assert!(!has_grant(&bay) && !has_setting(&bay));
    stored(&bay).failed().has("does not match wasmbay.lock").lacks(" grant probe");
    bay.run(&["list"]).ok().has("does not match wasmbay.lock").has(" sync").has("--replace");
    bay.run(&["update"]).failed().has(" sync");
    assert!(diagnosis(&bay).contains("does not match wasmbay.lock"));

    bay.run(&["sync"]).ok();
    assert!(has_setting(&bay));
    eventually("the grant is back", || client.call("environment", json!({})).contains(GRANT));
    stored(&bay).ok().has("downloaded");
}

#[test]
fn an_invalid_lock_file_suspends_grants_and_data() {
    let (site, bay) = trusted_probe();
    let (mut client, good) = (bay.serve(), bay.lock_text());
    let faults = [
        (good.replace("version = 1", "version = 2"), "upgrade wasmbay"),
        (good.replace("digest", "digets"), "did you mean `digest`"),
        (String::new(), "version"),
    ];
    for (text, reason) in faults {
        fs::write(bay.lock_file(), &text).unwrap();
        client.call("environment", json!({})).lacks(GRANT);
        client.call_failing("fetch_value", json!({ "key": "k" })).has("wasmbay.lock").has(reason);
        bay.run(&["list"]).failed().has(reason);
        bay.run(&["add", &site.url("other.wasm")]).failed().has(reason);
        assert_eq!(bay.lock_text(), text);
    }
    fs::write(bay.lock_file(), good).unwrap();
    client.call("environment", json!({})).has(GRANT);
}

#[test]
fn doctor_finds_a_missing_download_and_an_invalid_lock_file() {
    let (site, bay) = (Site::with(version("echo", 1)), Bay::with(&[]));
    bay.run(&["add", &site.url("echo.wasm")]).ok();
    fs::remove_file(bay.plugins().join("echo.wasm")).unwrap();
    bay.config("[plugins.echo]\nenv = { A = 'a' }");
    diagnosis(&bay).has("its file is missing").has(" sync").lacks("no such plugin");
    fs::write(bay.lock_file(), "<<<<<<<").unwrap();
    diagnosis(&bay).has("put back a good copy");
}

#[test]
fn what_a_killed_install_staged_is_deleted_by_a_later_one() {
    let bay = Bay::with(&["echo"]);
    let [abandoned, in_use] = [".wasmbay-staged-a", ".wasmbay-staged-b"].map(|name| bay.plugins().join(name));
    fs::write(&abandoned, "half").unwrap();
    let writer = fs::File::create(&in_use).unwrap();
    writer.lock().unwrap();
    bay.run(&["add", "lottery"]).ok();
    assert!(!abandoned.exists() && in_use.exists());
}

#[test]
fn no_call_lacks_its_grants_during_updates() {
    let (site, bay) = trusted_probe();
    let mut client = bay.serve();
    std::thread::scope(|scope| {
        let updates = scope.spawn(|| {
            for number in [2, 1, 2, 1, 2] {
                site.offer(version("probe", number));
                bay.run(&["update"]).ok().has("Updated probe");
            }
        });
        while !updates.is_finished() {
            client.call("environment", json!({})).has(GRANT);
            client.call("fetch_value", json!({ "key": "k" })).has("downloaded");
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
    });
    fs::write(bay.plugins().join("probe.wasm"), version("probe", 1)).unwrap();
    assert!(!has_grant(&bay), "the version before is a stranger once the update is over");
}

#[test]
fn an_update_that_stopped_between_the_lock_and_the_file_works_and_is_finished() {
    let (site, bay) = trusted_probe();
    let [old, new] = [1, 2].map(|number| sha256(&version("probe", number)));
    fs::write(bay.lock_file(), format!("{}previous = \"sha256:{old}\"\n", bay.lock_text().replace(&old, &new)))
        .unwrap();
    assert!(has_grant(&bay));
    site.offer(version("probe", 2));
    bay.run(&["update"]).ok().has("Updated probe");
    assert!(has_grant(&bay));
    bay.lock_text().lacks("previous");
}

#[test]
fn another_source_replaces_only_when_told_and_inherits_nothing() {
    let (site, bay) = trusted_probe();
    let local = bay.file("probe.wasm", version("probe", 2));
    for (source, occupant) in [
        (site.url("other/probe.wasm"), "came from"),
        (local.clone(), "came from"),
        (site.url("third/probe.wasm"), "is a local file"),
    ] {
        bay.run(&["add", &source, "--yes"]).failed().has(occupant).has("--replace");
        assert!(has_grant(&bay) && has_setting(&bay));
        bay.run(&["add", &source, "--replace"]).ok().has("without the old grants").has(GRANT).has("setting key");
        assert!(!has_grant(&bay) && !has_setting(&bay));
        stored(&bay).ok().has("null");
        entrust(&bay, "later");
    }

    bay.run(&["remove", "probe"]).ok();
    bay.lock_text().lacks("probe");
    bay.config_text().lacks("hunter2");
    bay.run(&["add", &site.url("probe.wasm")]).ok();
    stored(&bay).ok().has("downloaded");
    bay.run(&["remove", "probe", "--purge"]).ok();
    bay.run(&["add", &site.url("probe.wasm")]).ok();
    stored(&bay).ok().has("null");
}

#[test]
fn local_files_are_not_locked_and_their_grants_go_to_no_download() {
    let (site, bay) = (Site::with(version("probe", 1)), Bay::with(&[]));
    bay.run(&["add", &bay.file("probe.wasm", version("probe", 1))]).ok();
    entrust(&bay, "local");
    bay.run(&["add", &bay.file("probe.wasm", version("probe", 2))]).ok();
    assert!(has_grant(&bay) && !fs::exists(bay.lock_file()).unwrap());
    fs::remove_file(bay.plugins().join("probe.wasm")).unwrap();
    bay.run(&["add", &site.url("probe.wasm")]).failed().has("not given to this source");
}

#[test]
fn a_full_disk_leaves_the_old_plugin_serving() {
    let (site, bay) = trusted_probe();
    site.offer(version("probe", 2));
    Bay::with(&[]).run(&["add", &site.url("compiled.wasm")]).ok();
    let (lock, mut shell) = (bay.lock_text(), bay.program("sh"));
    shell.args(["-c", r#"trap '' XFSZ; ulimit -f 16; exec "$0" update"#, env!("CARGO_BIN_EXE_wasmbay")]);
    Ran::of(&mut shell, b"").failed().has("cannot write");
    assert_eq!((bay.installed("probe"), bay.lock_text()), (sha256(&version("probe", 1)), lock));
    assert!(has_grant(&bay) && fs::read_dir(bay.plugins()).unwrap().count() == 1);
}

#[test]
fn a_dropped_or_oversized_download_leaves_the_old_plugin_serving() {
    let (bay, listener) = (Bay::with(&[]), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}/echo.wasm", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let wasm = version("echo", 1);
        for (announced, sent) in [(wasm.len(), wasm.len()), (wasm.len(), 1000), (1 << 30, 0)] {
            let mut stream = listener.accept().unwrap().0;
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {announced}\r\n\r\n").unwrap();
            stream.write_all(&wasm[..sent]).unwrap();
        }
    });
    bay.run(&["add", &url]).ok();
    bay.run(&["update"]).failed().has("cut short");
    bay.run(&["update"]).failed().has("larger than the limit");
    assert_eq!(bay.call("echo", json!({ "text": "hi" })).ok(), "Echo: hi");
}

#[test]
fn sync_trusts_nothing_in_the_file() {
    let (site, bay) = trusted_probe();
    let (digest, url, before) = (sha256(&version("probe", 1)), site.url("other.wasm"), bay.lock_text());
    let local = bay.file("local.wasm", version("probe", 1));
    for (id, source, digest, reason) in [
        ("../out", &url, &digest, "not a plugin's name"),
        ("a\\u001b[2J", &url, &digest, "cannot be the name of a file"),
        ("a", &format!("file://{local}"), &digest, "https:// or oci://"),
        ("a", &local, &digest, "not valid"),
        ("a", &url.replace("://", "://alice:hunter2@"), &digest, "not as wasmbay writes it"),
        ("a", &url, &"0".repeat(64), "should have"),
        ("probe", &url, &digest, "--replace"),
    ] {
        let file = bay.file(
            "theirs.lock",
            format!("version = 1\n[plugins.\"{id}\"]\nsource = {source:?}\ndigest = {digest:?}\n"),
        );
        bay.run(&["sync", &file, "--yes"]).failed().has(reason).lacks("hunter2").lacks("\u{1b}");
    }
    assert!(bay.lock_text() == before && fs::read_dir(bay.plugins()).unwrap().count() == 1);
}

#[test]
fn update_refreshes_the_bundled_plugins_that_were_not_replaced() {
    let bay = Bay::with(&[]);
    for name in ["system", "lottery"] {
        bay.run(&["add", name]).ok();
    }
    bay.run(&["add", &bay.file("system.wasm", version("echo", 1))]).failed().has("is a bundled plugin");
    bay.drop_in("echo", "system.wasm");
    // What an earlier wasmbay leaves behind.
    let (current, earlier) = (bay.installed("lottery"), version("lottery", 1));
    let record = bay.home.join("data/bundled.txt");
    fs::write(&record, fs::read_to_string(&record).unwrap().replace(&current, &sha256(&earlier))).unwrap();
    fs::write(bay.plugins().join("lottery.wasm"), earlier).unwrap();

    bay.run(&["update"]).ok().has("Updated lottery").has("system is a local file");
    assert_eq!(bay.installed("lottery"), current);
    assert_eq!(bay.listed("system")["tools"], json!(["echo"]));
}

#[test]
fn remove_clears_the_grants_of_a_file_that_is_gone() {
    let bay = Bay::with(&[]);
    bay.config("[plugins.gone]\nhosts = ['example.com']\n");
    bay.run(&["remove", "gone"]).ok();
    bay.config_text().lacks("example.com");
}
