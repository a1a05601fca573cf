//! Plugins and the config changing under a running host.

use crate::support::*;
use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;

fn listening(bay: &Bay) -> Client {
    let mut client = bay.serve();
    client.tools();
    client
}

#[test]
fn a_file_is_added_overwritten_renamed_over_and_deleted() {
    let bay = Bay::with(&[]);
    let mut client = listening(&bay);
    let file = bay.plugins().join("My Tool (1).WASM");
    bay.drop_in("echo", "My Tool (1).WASM");
    client.await_tool("echo", true);
    assert_eq!(bay.listed("My Tool (1)")["status"], "loaded");

    fs::copy(plugin_file("lottery"), &file).unwrap();
    client.await_tool("roll_dice", true);
    assert_eq!(client.tool("echo"), None);

    bay.drop_in("system", "download.part");
    fs::rename(bay.plugins().join("download.part"), &file).unwrap();
    client.await_tool("get_system_info", true);
    client.hear("notifications/resources/list_changed");

    fs::remove_file(file).unwrap();
    client.await_tool("get_system_info", false);
}

#[test]
fn a_dropped_plugin_can_be_called_at_once() {
    let bay = Bay::with(&[]);
    let mut client = listening(&bay);
    bay.drop_in("echo", "echo.wasm");
    assert_eq!(client.call("echo", json!({ "text": "early" })), "Echo: early");
}

#[test]
fn a_slow_copy_leaves_the_last_good_version_serving() {
    let bay = Bay::with(&["echo"]);
    let mut client = listening(&bay);
    let next = fs::read(plugin_file("system")).unwrap();
    let mut file = fs::File::create(bay.plugins().join("echo.wasm")).unwrap();
    file.write_all(&next[..next.len() / 2]).unwrap();
    client.call("wasmbay_status", json!({})).has("incomplete").has("last good version still serves");
    assert_eq!(client.call("echo", json!({ "text": "old" })), "Echo: old");
    file.write_all(&next[next.len() / 2..]).unwrap();
    client.await_tool("get_system_info", true);
}

#[test]
fn a_link_follows_its_target_through_rebuilds() {
    let bay = Bay::with(&[]);
    let build = |plugin| bay.file("project/target/release/tool.wasm", fs::read(plugin_file(plugin)).unwrap());
    let mut client = listening(&bay);
    symlink(build("echo"), bay.plugins().join("tool.wasm")).unwrap();
    client.await_tool("echo", true);
    build("lottery");
    client.await_tool("roll_dice", true);
    fs::remove_dir_all(bay.path("project/target")).unwrap();
    build("dates");
    client.await_tool("date-diff", true);
}

#[test]
fn the_folder_may_be_deleted_and_made_again() {
    let bay = Bay::with(&["echo"]);
    let mut client = listening(&bay);
    for _ in 0..2 {
        fs::remove_dir_all(bay.plugins()).unwrap();
        client.await_tool("echo", false);
        fs::create_dir(bay.plugins()).unwrap();
        bay.drop_in("echo", "echo.wasm");
        client.await_tool("echo", true);
    }
    fs::remove_dir_all(bay.plugins()).unwrap();
    fs::create_dir(bay.plugins()).unwrap();
    client.await_tool("echo", false);
    bay.drop_in("dates", "dates.wasm");
    client.await_tool("date-diff", true);
}

#[test]
fn junk_harms_nothing_and_is_explained() {
    let bay = Bay::with(&["echo"]);
    let junk: [(&str, &[u8], &str); 4] = [
        ("empty", b"", "empty"),
        ("page", b"<!DOCTYPE html>", "web page"),
        ("cut", &fs::read(plugin_file("echo")).unwrap()[..5000], "incomplete"),
        ("text", b"hello there", "not WebAssembly"),
    ];
    junk.iter().for_each(|(name, bytes, _)| fs::write(bay.plugins().join(format!("{name}.wasm")), bytes).unwrap());
    fs::create_dir(bay.plugins().join("folder.wasm")).unwrap();
    bay.drop_in("lottery", "folder.wasm/nested.wasm");
    bay.drop_in("lottery", "._hidden.wasm");
    symlink("nowhere", bay.plugins().join("dangling.wasm")).unwrap();
    fs::File::create(bay.plugins().join("huge.wasm")).unwrap().set_len(300 << 20).unwrap();
    assert!(bay.program("mkfifo").arg(bay.plugins().join("pipe.wasm")).status().unwrap().success());

    let others = [
        ("folder", "not a regular file"),
        ("pipe", "not a regular file"),
        ("dangling", "cannot be read"),
        ("huge", "256.0 MiB"),
    ];
    for (name, cause) in junk.iter().map(|(name, _, cause)| (*name, *cause)).chain(others) {
        bay.listed(name)["error"].as_str().unwrap().has(cause);
    }
    let mut client = bay.serve();
    assert_eq!(client.tool_names(), ["echo", "wasmbay_status"]);
    client.call("wasmbay_status", json!({})).has("page (failed)").has("web page");
}

#[test]
fn no_call_fails_because_of_a_reload() {
    let bay = Bay::with(&["probe", "echo"]);
    let mut client = listening(&bay);
    let slow = client.send_call("sleeps", json!({ "milliseconds": 1000 }));
    client.call("counts", json!({}));
    fs::remove_file(bay.plugins().join("probe.wasm")).unwrap();
    let file = bay.plugins().join("echo.wasm");
    std::thread::scope(|scope| {
        let reloads = scope.spawn(|| {
            for round in 0..24 {
                if round % 3 == 0 {
                    fs::remove_file(&file).unwrap();
                }
                fs::copy(plugin_file(["system", "echo"][round % 2]), &file).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(60));
            }
        });
        while !reloads.is_finished() {
            assert_eq!(client.call("echo", json!({ "text": "steady" })), "Echo: steady");
        }
    });
    assert_eq!(client.outcome(slow), (false, "awake".into()));
}

#[test]
fn the_systems_resources_follow_the_catalog() {
    let bay = Bay::with(&["system"]);
    let mut client = listening(&bay);
    client.read("studio://capabilities").lacks("roll_dice");
    bay.drop_in("lottery", "lottery.wasm");
    client.await_tool("roll_dice", true);
    client.read("studio://capabilities").has("roll_dice");
    client.read("project://info").has("lottery");
    assert_eq!(client.read("studio://server-info").parse::<Value>().unwrap()["plugin_count"], 2);
}

#[test]
fn a_large_plugin_is_rebuilt_from_its_last_functions_unless_they_are_damaged() {
    let bay = Bay::fresh();
    fs::create_dir_all(bay.plugins()).unwrap();
    let rebuild = |number: u32| {
        let padding = "x".repeat(1 << 20);
        let unchanged: String = (0..40).map(|n| format!("(func (result i32) i32.const {n})")).collect();
        let component = format!(
            r#"(component (@custom "padding" "{padding}")
                (core module $m {unchanged} (func (export "f") (result i32) i32.const {number}))
                (core instance $i (instantiate $m))
                (func (export "number") (result u32) (canon lift (core func $i "f"))))"#
        );
        bay.put("large", wat::parse_str(component).unwrap());
        assert!(bay.call("number", json!({})).ok().contains(&number.to_string()));
        let files = fs::read_dir(bay.plugins().with_file_name("cache")).unwrap().map(|file| file.unwrap().path());
        let file = files.into_iter().find(|path| path.extension() == Some("functions".as_ref())).unwrap();
        (fs::read(&file).unwrap(), file)
    };
    let (first, file) = rebuild(1001);
    // It is written again only if it lacked many.
    assert!(rebuild(1002).0 == first);
    let mut damaged = first;
    damaged[50] ^= 1;
    fs::write(file, &damaged).unwrap();
    assert!(rebuild(1003).0 != damaged);
}
