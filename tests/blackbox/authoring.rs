//! `new`, `build` and `dev`, and the author's guide, outside this repository.

use crate::support::*;
use std::fs;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Mutex;

/// Rust projects share a target folder. Taking turns here keeps `dev` from waiting for Cargo's lock on it.
static CARGO: Mutex<()> = Mutex::new(());

/// A program in a folder of `work`, with the variables that lead toolchains to their packages.
pub fn authoring(bay: &Bay, folder: &str, program: &str, args: &[&str]) -> Command {
    let mut command = Command::new(if program == "wasmbay" { env!("CARGO_BIN_EXE_wasmbay") } else { program });
    command.args(args).current_dir(bay.work.join(folder)).env("WASMBAY_HOME", &bay.home).env("PATH", tool_path());
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("authoring"));
    command
}

fn build(bay: &Bay, folder: &str) -> Ran {
    Ran::of(&mut authoring(bay, folder, "wasmbay", &["build"]), b"")
}

pub fn edit(bay: &Bay, file: &str, from: &str, to: &str) {
    bay.file(file, fs::read_to_string(bay.path(file)).unwrap().has(from).replacen(from, to, 1));
}

/// The guide's code blocks in a language.
pub fn guide(language: &str) -> Vec<String> {
    let guide = fs::read_to_string(repository().join("docs/writing-plugins.md")).unwrap();
    guide.split("```").filter_map(|block| block.strip_prefix(&format!("{language}\n"))).map(String::from).collect()
}

/// Builds the project `releases`, and follows the guide from there, with a stand-in for GitHub.
pub fn follow_the_guide(bay: &Bay) {
    let github = Upstream::start(|request| match request.headers().get("authorization") {
        Some(token) if token == "Bearer s3cret" => {
            Answer::json(200, json!([{ "tag_name": "v2", "html_url": "https://example.com/v2", "draft": false }]))
        }
        _ => Answer::new(401, "Bad credentials"),
    });
    build(bay, "releases").ok();
    bay.run(&["check", "--strict", "releases/releases.wasm"]).ok();
    bay.run(&["add", "releases/releases.wasm"]).ok();
    bay.run(&["grant", "releases", "--setting", &format!("api={}", github.url)]).ok();
    let call = || bay.call("latest_releases", json!({ "owner": "a/b", "repo": "c" }));
    call().failed().has("grant releases --host");

    let secret = format!("token=file:{}", bay.file("github-token", "s3cret\n"));
    bay.run(&["grant", "releases", "--host", &github.address, "--secret", &secret, "--origin", &github.url]).ok();
    assert_eq!(call().ok(), "v2 https://example.com/v2");
    assert_eq!(github.requests()[0].uri(), "/repos/a%2Fb/c/releases?per_page=5");
}

#[test]
fn new_overwrites_nothing_and_refuses_odd_names() {
    let bay = Bay::with(&[]);
    let mine = bay.file("taken/README.md", "mine");
    bay.run(&["new", "taken"]).failed().has("already exists");
    bay.run(&["new", "taken/README.md"]).failed();
    assert_eq!(fs::read_to_string(mine).unwrap(), "mine");
    for name in ["My Tool", "9lives", "tool-", "a\"b", ".."] {
        bay.run(&["new", name]).failed().has("as in `my-tool`");
    }
    assert_eq!(fs::read_dir(&bay.work).unwrap().count(), 1);

    fs::create_dir(bay.path("empty")).unwrap();
    bay.run(&["new", "empty/", "--lang", "Python"]).ok();
    fs::read_to_string(bay.path("empty/README.md")).unwrap().has("empty.wasm");
    bay.run(&["build"]).failed().has("wasmbay new");
}

#[test]
fn build_names_a_missing_toolchain_and_refreshes_the_sdk() {
    let bay = Bay::with(&[]);
    for (language, advice) in [("rust", "rustup"), ("python", "python3")] {
        bay.run(&["new", language, "--lang", language]).ok();
        let stale = bay.file(&format!("{language}/wasmbay-sdk/stale"), "");
        let mut build = authoring(&bay, language, "wasmbay", &["build", "--refresh-sdk"]);
        Ran::of(build.env("PATH", ""), b"").failed().has("install it with: ").has(advice);
        assert!(!Path::new(&stale).exists() && bay.work.join(language).join("wasmbay-sdk/wit/world.wit").exists());
    }
}

#[test]
fn a_rust_project_builds_and_a_bad_build_keeps_the_old_file() {
    let _turn = CARGO.lock();
    let bay = Bay::with(&[]);
    bay.run(&["new", "my-tool"]).ok();
    Ran::of(&mut authoring(&bay, "my-tool", "cargo", &["test", "--release"]), b"").ok().has("1 passed");
    build(&bay, "my-tool/src").ok().has("my-tool.wasm").has("greet");
    let built = || fs::read(bay.path("my-tool/my-tool.wasm")).unwrap();
    let good = built();
    fs::write(bay.plugins().join("my-tool.wasm"), &good).unwrap();
    assert_eq!(bay.call("greet", json!({ "name": "Ada" })).ok(), "Hello, Ada!");

    edit(&bay, "my-tool/src/lib.rs", "[greet]", "[greet], needs: [oops!(\"no needs\")]");
    build(&bay, "my-tool").failed().has("cannot find macro `oops`");
    edit(&bay, "my-tool/src/lib.rs", "oops!", "panic!");
    build(&bay, "my-tool").failed().has("does not load").has("no needs");
    assert!(built() == good);
}

#[test]
fn the_guide_works_in_rust() {
    let _turn = CARGO.lock();
    let bay = Bay::with(&[]);
    bay.run(&["new", "releases"]).ok();
    bay.file("releases/src/lib.rs", &guide("rust")[0]);
    edit(&bay, "releases/Cargo.toml", "wasmbay-sdk = { path = \"wasmbay-sdk/rust\" }\n", &guide("toml")[0]);
    follow_the_guide(&bay);
}

struct Dev(Child);

impl Drop for Dev {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn dev_installs_each_save_and_shows_errors_and_the_log() {
    let _turn = CARGO.lock();
    let bay = Bay::with(&[]);
    bay.run(&["new", "live"]).ok();
    // The first build may take longer than a wait below does.
    build(&bay, "live").ok();
    let mut client = bay.serve();
    client.tools();
    let terminal = bay.file("live/dev.log", "");
    let writer = || fs::File::options().append(true).open(&terminal).unwrap();
    let mut dev = Dev(authoring(&bay, "live", "wasmbay", &["dev"]).stdout(writer()).stderr(writer()).spawn().unwrap());
    let shown = |text: &str| fs::read_to_string(&terminal).unwrap().matches(text).count();
    let await_builds = |count| eventually("dev has built", || shown("Waiting for changes") >= count);
    await_builds(1);
    client.await_tool("greet", true);

    edit(&bay, "live/src/lib.rs", "Ok(format!(\"Hello", "oops!(\"greeting {name}\\x1b\"); Ok(format!(\"Howdy");
    await_builds(2);
    assert_eq!(shown("cannot find macro `oops`"), 1);
    assert_eq!(client.call("greet", json!({ "name": "Ada" })), "Hello, Ada!");

    edit(&bay, "live/src/lib.rs", "oops!", "println!");
    await_builds(3);
    eventually("the host has the new version", || client.call("greet", json!({ "name": "Ada" })) == "Howdy, Ada!");
    eventually("dev shows the log", || shown("live | greeting Ada\\u{1b}\n") == 1);
    assert_eq!(shown("Compiling with Cargo\n"), 3);

    // A copy builds the very file that is installed.
    Ran::of(bay.program("cp").args(["-r", "live", "copy"]), b"").ok();
    let copy = Dev(authoring(&bay, "copy", "wasmbay", &["dev"]).stdout(writer()).stderr(writer()).spawn().unwrap());
    await_builds(4);
    assert_eq!(shown(&format!("installed by the project in {}", bay.path("live"))), 1);
    drop(copy);

    bay.drop_in("echo", "live.wasm");
    let installed = || fs::read(bay.plugins().join("live.wasm")).unwrap();
    let other = installed();
    edit(&bay, "live/src/lib.rs", "Howdy", "Hi");
    await_builds(5);
    assert_eq!(shown("another plugin is installed as `live`"), 1);
    assert!(installed() == other);

    assert!(Command::new("sh").args(["-c", &format!("kill {}", dev.0.id())]).status().unwrap().success());
    assert!(dev.0.wait().unwrap().success());
    assert_eq!(fs::read_dir(bay.home.join("dev")).unwrap().count(), 0);
}
