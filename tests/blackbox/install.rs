//! `install` and `uninstall`. `HOME` is the test's `work` folder.

use crate::support::*;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

const BINARY: &str = env!("CARGO_BIN_EXE_wasmbay");
const CURSOR: &str = ".cursor/mcp.json";
const CODEX: &str = ".codex/config.toml";
const URL: &str = "https://mcp.example/mcp";

/// Each client's name, user file and key.
const CLIENTS: [(&str, &str, &str); 9] = [
    ("claude-code", ".claude.json", "mcpServers"),
    ("claude-desktop", ".config/Claude/claude_desktop_config.json", "mcpServers"),
    ("cursor", CURSOR, "mcpServers"),
    ("vscode", ".config/Code/User/mcp.json", "servers"),
    ("trae", ".config/Trae/User/mcp.json", "mcpServers"),
    ("windsurf", ".codeium/windsurf/mcp_config.json", "mcpServers"),
    ("gemini", ".gemini/settings.json", "mcpServers"),
    ("codex", CODEX, "mcp_servers"),
    ("zed", ".config/zed/settings.json", "context_servers"),
];

fn read(bay: &Bay, file: &str) -> String {
    fs::read_to_string(bay.path(file)).unwrap()
}

/// The entry in a file that is TOML or plain JSON.
fn entry(bay: &Bay, file: &str, key: &str) -> Value {
    let text = read(bay, file);
    let document: Value =
        if file.ends_with("toml") { toml_edit::de::from_str(&text).unwrap() } else { text.parse().unwrap() };
    document[key]["wasmbay"].clone()
}

fn start(bay: &Bay, entry: &Value) -> Client {
    let mut command = bay.program(entry["command"].as_str().unwrap());
    command.args(entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap())).env_remove("WASMBAY_HOME");
    Client::start(&mut command).speaking("2025-11-25", json!({}))
}

/// The binary under another path, which it takes for its own.
fn binary_at(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    assert!(std::process::Command::new("cp").arg(BINARY).arg(path).status().unwrap().success());
}

#[test]
fn each_client_gets_its_own_file_and_shape() {
    let bay = Bay::with(&["echo"]).lasting();
    for (client, file, key) in CLIENTS {
        let printed = bay.run(&["install", client, "--print"]).ok();
        assert!(!bay.work.join(file).exists());
        bay.run(&["install", client]).ok().has(&bay.path(file)).has("Restart");
        let (written, entry) = (read(&bay, file), entry(&bay, file, key));
        assert_eq!(written.trim_end(), printed);
        assert_eq!(entry["command"], BINARY);
        assert_eq!(entry["type"] == "stdio", ["claude-code", "vscode"].contains(&client));
        assert!(start(&bay, &entry).tool("echo").is_some());
        bay.run(&["install", client]).ok().has("Already");
        assert_eq!(read(&bay, file), written);
        bay.run(&["uninstall", client]).ok().has("Removed");
        assert!(!bay.work.join(file).exists());
        bay.run(&["uninstall", client]).ok().has("not registered");
    }
}

#[test]
fn uninstall_gives_back_the_original_bytes() {
    let bay = Bay::fresh().lasting();
    for (client, file, text) in [
        ("cursor", CURSOR, "\u{feff}{ // mine\r\n\t\"n\": 1.50e3,\r\n}"),
        ("claude-code", ".claude.json", r#"{"history": ["half an emoji: \ud83d"], "mcpServers": {}}"#),
        ("codex", CODEX, "model = 'é'\r\n# end"),
    ] {
        bay.file(file, text);
        bay.run(&["install", client]).ok();
        read(&bay, file).has(BINARY);
        bay.run(&["install", client, "--url", URL]).ok();
        read(&bay, file).has(URL).lacks(BINARY);
        bay.run(&["uninstall", client]).ok();
        assert_eq!(read(&bay, file), text);
    }
}

#[test]
fn the_entry_follows_the_files_layout() {
    let bay = Bay::fresh().lasting();
    bay.file(CURSOR, "{\n\t\"mcpServers\": { // mine\n\t\t\"a\": {} // about a\n\t}\n}");
    bay.run(&["install", "cursor", "--url", URL, "--no-token"]).ok();
    let entry = format!("\t\t\"wasmbay\": {{\n\t\t\t\"url\": \"{URL}\"\n\t\t}},\n");
    assert_eq!(
        read(&bay, CURSOR),
        format!("{{\n\t\"mcpServers\": {{ // mine\n{entry}\t\t\"a\": {{}} // about a\n\t}}\n}}")
    );
}

#[test]
fn servers_that_were_added_later_stay() {
    let bay = Bay::fresh().lasting();
    bay.run(&["install", "cursor"]).ok();
    bay.file(CURSOR, read(&bay, CURSOR).replace("\"wasmbay\":", "\"a\": {},\n    \"wasmbay\":"));
    bay.run(&["uninstall", "cursor"]).ok();
    assert_eq!(read(&bay, CURSOR), "{\n  \"mcpServers\": {\n    \"a\": {}\n  }\n}\n");

    bay.run(&["install", "codex"]).ok();
    bay.file(CODEX, read(&bay, CODEX) + "[mcp_servers.a]\ncommand = 'a'\n");
    bay.run(&["uninstall", "codex"]).ok();
    assert_eq!(read(&bay, CODEX), "[mcp_servers.a]\ncommand = 'a'\n");
}

#[test]
fn an_entry_keeps_the_users_own_keys_and_comments() {
    let bay = Bay::fresh().lasting();
    let text = "\u{feff}{\"mcpServers\": {\r\n\t\"wasmbay\": {\r\n\t\t\"command\": \"old\", // why\r\n\t\t\"env\": {\"K\":  \"v\"},\r\n\t},\r\n}}";
    bay.file(CURSOR, text);
    bay.run(&["install", "cursor"]).ok().has("It was: old").has("Kept your own keys: env");
    let args = format!("\t\t\"args\": [\"serve\", \"--home\", {:?}],\r\n", bay.home);
    assert_eq!(read(&bay, CURSOR), text.replace("\"old\"", &format!("{BINARY:?}")).replace("\t},", &(args + "\t},")));
    bay.run(&["uninstall", "cursor"]).ok().has("your own keys (env)");

    for (text, rest) in [
        (
            "# top\r\n[mcp_servers.wasmbay]\r\ncommand = 'old' # why\r\n# next\r\n[x]\r\n[mcp_servers.wasmbay.env]\r\nK = 'v'",
            "# top\r\n# next\r\n[x]\r\n",
        ),
        ("\u{feff}mcp_servers.wasmbay.env.K = 'v'\na = 1\nmcp_servers.wasmbay.command = 'old'", "\u{feff}a = 1\n"),
        ("[mcp_servers]\nwasmbay = { url = 'https://a.example', env = { K = 'v' } }\n", "[mcp_servers]\n"),
        ("mcp_servers = { a = {}, wasmbay = { env = { K = 'v' } } } # c\n", "mcp_servers = { a = {}} # c\n"),
        ("[mcp_servers.wasmbay]\nurl = 'https://a.example'\nenv.K = 'v'\n", ""),
    ] {
        bay.file(CODEX, text);
        bay.run(&["install", "codex"]).ok();
        let expected = json!({ "command": BINARY, "args": ["serve", "--home", bay.home], "env": { "K": "v" } });
        assert_eq!(entry(&bay, CODEX, "mcp_servers"), expected);
        assert_eq!(read(&bay, CODEX).contains("# why\r\n"), text.contains("# why"));
        bay.run(&["install", "codex", "--url", URL]).failed().has("`env`");
        bay.run(&["uninstall", "codex"]).ok();
        assert_eq!(read(&bay, CODEX), rest);
    }
}

#[test]
fn a_file_that_cannot_be_edited_is_left_as_it_is() {
    let bay = Bay::fresh().lasting();
    let cases: [(_, _, &[u8], _); 9] = [
        ("cursor", CURSOR, b"{\n  \"a\": 1,\n  \"b\": ?\n}", "line 3, column 8"),
        ("cursor", CURSOR, b"{\"a\": 1 \"b\": 2}", "line 1, column"),
        ("cursor", CURSOR, b"[]", "JSON object"),
        ("cursor", CURSOR, b"{\"mcpServers\": []}", "`mcpServers`"),
        ("cursor", CURSOR, b"{\"mcpServers\": {}, \"mcpServers\": {}}", "twice"),
        ("cursor", CURSOR, b"\xff\xfe{\0}\0", "UTF-8"),
        ("cursor", CURSOR, "{\"a\": “b”}".as_bytes(), "curly quotes"),
        ("codex", CODEX, b"```toml\na = 1\n```", "Markdown"),
        ("codex", CODEX, b"a = 1\nb = = 2\n", "line 2, column 5"),
    ];
    for (client, file, bytes, cause) in cases {
        let path = bay.file(file, bytes);
        for command in ["install", "uninstall"] {
            bay.run(&[command, client]).failed().has(&path).has(cause);
            assert_eq!(fs::read(&path).unwrap(), bytes);
        }
    }
}

#[test]
fn a_link_and_the_permissions_stay() {
    let bay = Bay::fresh().lasting();
    let (real, link) = (bay.file("dotfiles/claude.json", "{}"), bay.work.join(".claude.json"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    bay.run(&["install", "claude-code"]).ok();
    read(&bay, "dotfiles/claude.json").has(BINARY);
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(bay.work.join("dotfiles")).unwrap().count(), 1);
    fs::remove_file(&real).unwrap();
    bay.run(&["install", "claude-code"]).failed().has("link to nothing");
    assert!(link.is_symlink());
}

#[test]
fn a_url_takes_each_clients_shape_and_no_token() {
    let bay = Bay::fresh().lasting().env("WASMBAY_TOKEN", "hunter2");
    let [plain, prefixed] =
        ["", "env:"].map(|prefix| json!({ "Authorization": format!("Bearer ${{{prefix}WASMBAY_TOKEN}}") }));
    for (client, file, key) in CLIENTS {
        let ran = bay.run(&["install", client, "--url", "https://mcp.example"]);
        let expected = match client {
            "claude-desktop" => {
                ran.failed().has("Connectors");
                continue;
            }
            "claude-code" => json!({ "type": "http", "url": URL, "headers": plain }),
            "vscode" => json!({ "type": "http", "url": URL, "headers": prefixed }),
            "cursor" => json!({ "url": URL, "headers": prefixed }),
            "windsurf" => json!({ "serverUrl": URL, "headers": prefixed }),
            "gemini" => json!({ "httpUrl": URL, "headers": plain }),
            "codex" => json!({ "url": URL, "bearer_token_env_var": "WASMBAY_TOKEN" }),
            _ => json!({ "url": URL }),
        };
        ran.ok().has("wasmbay token").lacks("hunter2");
        assert_eq!(entry(&bay, file, key), expected);
        bay.run(&["install", client]).ok();
        read(&bay, file).has(BINARY).lacks("TOKEN").lacks(URL);
    }
    bay.run(&["install", "zed", "--project", "--url", URL]).ok().has("no place for one");
    for url in ["https://me:pw@mcp.example", "https://mcp.example?token=1", "http://mcp.example", "mcp.example:80"] {
        bay.run(&["install", "claude-code", "--project", "--url", url]).failed();
        assert!(!bay.work.join(".mcp.json").exists());
    }
}

#[test]
fn the_users_own_token_stays_with_its_server() {
    let bay = Bay::fresh().lasting();
    let own = json!({ "url": "https://mcp.example/old", "headers": { "authorization": "Bearer mine" } });
    bay.file(CURSOR, json!({ "mcpServers": { "wasmbay": own } }).to_string());
    bay.run(&["install", "cursor", "--url", URL]).ok();
    bay.run(&["install", "cursor", "--url", "https://other.example"]).failed().has("another server");
    assert_eq!(entry(&bay, CURSOR, "mcpServers"), json!({ "url": URL, "headers": own["headers"] }));
}

#[test]
fn a_project_entry_is_fit_to_commit_or_says_why_not() {
    let bay = Bay::fresh().lasting();
    let install = |client, path: &str| {
        let mut command = bay.command(&["install", client, "--project"]);
        Ran::of(command.env_remove("WASMBAY_HOME").env("PATH", path), b"").ok()
    };
    install("claude-code", BINARY.strip_suffix("/wasmbay").unwrap()).has("can be committed");
    assert_eq!(
        entry(&bay, ".mcp.json", "mcpServers"),
        json!({ "type": "stdio", "command": "wasmbay", "args": ["serve"] })
    );
    install("claude-code", "/usr/bin").has("Do not commit").has("PATH");
    install("vscode", "/usr/bin").has("can be committed");
    assert_eq!(entry(&bay, ".vscode/mcp.json", "servers")["command"], "${userHome}/.wasmbay/bin/wasmbay");
    assert!(bay.work.join(".wasmbay/bin/wasmbay").is_file());
    bay.run(&["install", "vscode", "--project"]).ok().has("Do not commit").has("--home");
    bay.run(&["install", "windsurf", "--project"]).failed().has("no project file");
}

#[test]
fn with_no_name_it_offers_the_clients_that_it_finds() {
    let bay = Bay::fresh().lasting();
    bay.run(&["install"]).failed().has("claude-code, claude-desktop");
    for folder in [".cursor", ".config/Trae CN", ".codex"] {
        fs::create_dir_all(bay.work.join(folder)).unwrap();
    }
    bay.run(&["install"]).failed().has("cursor, trae, codex");
    Ran::of(&mut bay.command(&["install"]), b"n\ny\nn\n").ok();
    read(&bay, ".config/Trae CN/User/mcp.json").has(BINARY);
    assert!([CURSOR, CODEX, ".config/Trae"].iter().all(|file| !bay.work.join(file).exists()));
    Ran::of(&mut bay.command(&["uninstall"]), b"y\n").ok().has("Trae CN");
}

#[test]
fn a_clients_own_variable_moves_its_file() {
    for (client, variable, file) in [
        ("codex", "CODEX_HOME", "config.toml"),
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("zed", "XDG_CONFIG_HOME", "zed/settings.json"),
    ] {
        let bay = Bay::fresh().lasting();
        Ran::of(bay.command(&["install", client]).env(variable, bay.path("moved")), b"").ok();
        read(&bay, &format!("moved/{file}")).has(BINARY);
    }
}

#[test]
fn the_command_survives_the_cache_and_the_copy_is_refreshed() {
    let bay = Bay::with(&["echo"]).lasting();
    let (cached, copy) = (bay.work.join("store/archive/1/wasmbay"), bay.home.join("bin/wasmbay"));
    binary_at(&cached);
    bay.file("store/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55");
    Ran::of(bay.program(&cached).args(["install", "cursor"]), b"").ok();
    fs::remove_dir_all(bay.work.join("store")).unwrap();
    let entry = entry(&bay, CURSOR, "mcpServers");
    assert_eq!(entry["command"], json!(copy));

    fs::write(&copy, "an older version").unwrap();
    bay.run(&["install", "zed"]).ok();
    assert!(start(&bay, &entry).tool("echo").is_some());
}

#[test]
fn trae_gets_no_space_in_its_command() {
    let bay = Bay::with(&["echo"]).lasting();
    let program = bay.work.join("My Tools/wasmbay");
    binary_at(&program);
    Ran::of(bay.program(&program).args(["install", "trae"]), b"").ok();
    let entry = entry(&bay, ".config/Trae/User/mcp.json", "mcpServers");
    assert_eq!((&entry["command"], &entry["args"][0]), (&json!("/usr/bin/env"), &json!(program)));
    assert!(start(&bay, &entry).tool("echo").is_some());
}

#[test]
fn bash_completes_a_clients_name() {
    let bay = Bay::fresh().lasting();
    let script = bay.run(&["completions", "bash"]).ok();
    let ask = "COMP_WORDS=(wasmbay install wi); COMP_CWORD=2; _wasmbay wasmbay wi install; echo \"${COMPREPLY[@]}\"";
    assert_eq!(Ran::of(&mut bay.program("bash"), format!("{script}\n{ask}").as_bytes()).ok(), "windsurf");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        bay.run(&["completions", shell]).ok().has("doctor");
    }
    assert!(!bay.home.exists());
}
