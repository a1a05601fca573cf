//! The packages that `packaging/build.py` makes, installed outside the checkout.

use crate::support::*;
use std::fs;
use std::path::Path;
use std::process::Command;

fn run(command: &mut Command) -> String {
    Ran::of(command, b"").ok()
}

/// Packs the binary under test, and gives the file.
fn pack(bay: &Bay, format: &str) -> String {
    // It runs cargo, which needs the real home folder.
    let mut python = Command::new("python3");
    python.env("PATH", tool_path());
    python.arg(repository().join("packaging/build.py")).args(["--no-compression", "--only", format]);
    run(python.args(["--out", &bay.path("dist"), "--binary", env!("CARGO_BIN_EXE_wasmbay")]))
}

/// Starts `serve`, and calls a plugin that can only have come out of the binary.
fn serving(bay: &Bay, command: impl Fn() -> Command) -> Client {
    run(command().args(["add", "calculator"]));
    assert!(bay.plugins().join("calculator.wasm").exists());
    let mut client = Client::start(command().arg("serve")).speaking("2025-11-25", json!({}));
    client.call("calculate", json!({ "expression": "6 * 7" })).has("42");
    client
}

fn stops_on_a_signal(mut client: Client) {
    client.signal("TERM");
    // `wait` would end the input, which stops the server too.
    eventually("it stopped", || client.child.try_wait().unwrap().is_some());
    assert_eq!(client.finish(), Some(0));
}

/// What `install` registers from inside a cache still answers once the cache is gone.
fn outlives(bay: &Bay, mut command: Command, cache: &str) {
    run(command.args(["install", "cursor"])).has(&bay.home.join("bin/wasmbay").display().to_string());
    fs::remove_dir_all(bay.path(cache)).unwrap();
    bay.run(&["doctor"]).ok().has("answers with");
}

/// Its temporary folder is elsewhere, so a cache in `work` has to be known for what it is.
fn bay() -> Bay {
    Bay::with(&[]).lasting()
}

#[test]
fn the_archive_holds_a_binary_that_serves() {
    let bay = bay();
    run(bay.program("tar").args(["--strip-components=1", "-xf", &pack(&bay, "archive")]));
    assert!(bay.work.join("LICENSE-MIT").exists());
    let notices = fs::read_to_string(bay.path("THIRD-PARTY-NOTICES")).unwrap();
    // One crate of the host, one of a bundled plugin, and one of the tests.
    notices.has("\nwasmtime 48").has("\nencoding_rs ").lacks("\nrcgen ").has("Copyright (c) Tokio Contributors");
    assert_eq!(serving(&bay, || bay.program(bay.path("wasmbay"))).finish(), Some(0));
}

#[test]
fn the_wheel_works_with_pip_and_uvx() {
    let bay = bay();
    let wheel = pack(&bay, "wheel");
    let pip = ["install", "--no-index", "--disable-pip-version-check", "--target", &bay.path("site"), &wheel];
    run(bay.program("pip").args(pip));
    stops_on_a_signal(serving(&bay, || bay.program(bay.path("site/bin/wasmbay"))));

    let uvx = || {
        let mut uvx = bay.program("uvx");
        uvx.env("UV_CACHE_DIR", bay.path("uv")).args(["--offline", "--no-index", "--from", &wheel, "wasmbay"]);
        uvx
    };
    stops_on_a_signal(serving(&bay, uvx));
    outlives(&bay, uvx(), "uv");
}

#[test]
fn the_npm_package_works_with_npx_and_npm() {
    let bay = bay().env("npm_config_offline", "true").env("npm_config_update_notifier", "false");
    let package = pack(&bay, "npm");
    let npx = || {
        let mut npx = bay.program("npx");
        npx.args(["--yes", "--package", &package, "wasmbay"]);
        npx
    };
    assert_eq!(serving(&bay, npx).finish(), Some(0));
    outlives(&bay, npx(), ".npm");

    run(bay.program("npm").args(["install", "--global", "--prefix", &bay.path("global"), &package]));
    // Node on Windows, and before 22.15, cannot replace its process.
    for preload in ["", "delete process.execve"] {
        let options = format!("--require {}", bay.file("preload.cjs", preload));
        let installed = || {
            let mut command = bay.program(bay.path("global/bin/wasmbay"));
            command.env("NODE_OPTIONS", &options);
            command
        };
        stops_on_a_signal(serving(&bay, installed));
        assert_eq!(Ran::of(installed().arg("nonsense"), b"").code, Some(2));
    }
}

#[test]
#[ignore = "it compiles the host and the bundled plugins again; .ci/lint/release.sh runs it"]
fn cargo_installs_it_from_git() {
    let (bay, scratch) = (bay(), Path::new(env!("CARGO_TARGET_TMPDIR")));
    // One URL for every run, since cargo keeps a copy for each.
    let remote = scratch.join("remote.git");
    run(Command::new("git").args(["init", "--quiet", "--bare"]).arg(&remote));
    let git = |args: &[&str]| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"];
        run(Command::new("git")
            .current_dir(repository())
            .env("GIT_DIR", &remote)
            .env("GIT_WORK_TREE", ".")
            .args(identity)
            .args(args))
    };
    git(&["add", "--all"]);
    git(&["commit", "--quiet", "--allow-empty", "--message", "The working tree"]);

    // The debug profile and the tests' build folder let it reuse most of the compiled dependencies.
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&bay.work).args(["install", "--locked", "--debug", "--root", ".", "--git"]);
    run(cargo
        .arg(format!("file://{}", remote.display()))
        .arg("--target-dir")
        .arg(scratch.parent().unwrap())
        .arg("wasmbay"));
    assert_eq!(serving(&bay, || bay.program(bay.path("bin/wasmbay"))).finish(), Some(0));
}
