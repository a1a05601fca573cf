//! Properties of editing a client's file.

use super::Client;
use crate::model::choices::Choices;
use serde_json::json;

const ODD_PIECES: [&str; 14] =
    ["", " ", "\n", "\r", "\t", ",", "\"", "\\", "//", "/* */", "#", ".", "\u{a0}", "\\ud83d"];

/// Any file that can be read can be edited, and only wasmbay's entry changes. Taking out what was put in
/// gives back the same bytes.
pub fn client_files(bytes: &[u8]) -> Option<()> {
    let choices = &mut Choices::new(bytes);
    let (client, mut original) =
        if choices.one_in(3) { (Client::Codex, toml(choices)) } else { (Client::Cursor, json(choices)) };
    let is_crlf = choices.any::<bool>() && original.contains('\n');
    original = if is_crlf { original.replace('\n', "\r\n") } else { original };
    original.insert_str(0, choices.pick(&["", "", "\u{feff}"]));
    let is_damaged = choices.one_in(3);
    if is_damaged {
        (0..=choices.below(3)).for_each(|_| choices.damage(&mut original, &ODD_PIECES));
    }
    let (old, rest) = client.split(&original).inspect_err(|error| assert!(is_damaged, "{error}: {original:?}")).ok()?;
    let holds = |text: &str, entry| {
        let found = client.split(text).map_err(|error| error.to_string());
        assert_eq!(found, Ok((entry, rest.clone())), "{original:?} became {text:?}");
        assert!(!is_crlf || is_damaged || !text.replace("\r\n", "").contains('\n'), "{original:?} became {text:?}");
    };

    let (mut text, mut inserted) = (original.clone(), String::new());
    for _ in 0..=choices.below(2) {
        let word = choices.up_to(3, |choices| choices.piece(&["é", "😀", r"C:\ud800", "\"", "'", "//"])).concat();
        // TOML writes a string's line feed as it is, whatever the file's line ends.
        let word = if is_crlf { word.replace('\n', "") } else { word };
        let own = [("command", json!(word)), ("args", json!(["serve", word])), ("headers", json!({ "K": word }))];
        // No entry for Codex holds a table.
        let own = &own[..if client == Client::Codex { 2 } else { 3 }];
        let entry = choices.some(own).into_iter().chain([("url", json!("https://a.example"))]).collect();
        text = client.put_entry(&text, &entry, &mut inserted).unwrap_or_else(|error| panic!("{error}: {text:?}"));
        holds(&text, Some(entry));
    }
    let take_out = |inserted| client.remove_entry(&text, inserted).unwrap_or_else(|error| panic!("{error}: {text:?}"));
    holds(&take_out(""), None);
    if old.is_none() {
        assert_eq!(take_out(&inserted), original, "{text:?}");
    }
    Some(())
}

fn json(choices: &mut Choices) -> String {
    let keys = [r#""command": "old""#, r#""args": ["a",]"#, r#""env": {"K": "\udc00"}"#, r#""headers": {}"#];
    let entry = format!(r#""wasmbay": {}"#, object(choices, &keys));
    let servers = object(choices, &[r#""a": {"command": "a", "env": {"K": "\u00e9//"}}"#, r#""b":{}"#, &entry]);
    let servers = format!(r#""mcpServers": {servers}"#);
    let others = [r#""n": 1.50e3"#, r#""x": [1,]"#, r#""cut": "\uD83D\ud83d\ude00\\ud83d""#];
    let root = object(choices, &[&servers, others[0], others[1], others[2]]);
    [gap(choices), if choices.one_in(8) { "" } else { &root }, gap(choices)].concat()
}

fn object(choices: &mut Choices, members: &[&str]) -> String {
    let members: Vec<_> = choices.some(members).iter().map(|it| [gap(choices), it, gap(choices)].concat()).collect();
    let comma = if !members.is_empty() && choices.any() { "," } else { "" };
    format!("{{{}{comma}{}}}", members.join(","), gap(choices))
}

fn gap(choices: &mut Choices) -> &'static str {
    choices.pick(&[
        "",
        "",
        " ",
        "\n",
        "\n\t",
        "\n    ",
        " // é \"wasmbay\": {\n",
        "/* }, */",
        "\n/*\n*/",
        "\n\n  // a\n  ",
    ])
}

/// The servers are written in one of the ways that TOML has.
fn toml(choices: &mut Choices) -> String {
    let keys =
        choices.some(["command = 'old'", "args = [\n  'a', # why\n]", "env.K = \"\"\"\nv\"\"\"", "headers.A = 'v'"]);
    let lines = |lead: &str| keys.iter().map(|key| format!("{lead}{key} # mine\n")).collect::<String>();
    let inline = format!("wasmbay = {{ {} }}", keys.join(", "));
    let dotted = format!("wasmbay.{}", choices.pick(&["command = 'old'", "env.K = 'v'"]));
    let tools = choices.pick(&["[mcp_servers.wasmbay.tools]\nK = 1\n", "[[mcp_servers.wasmbay.tools]]\n"]);
    let servers = match choices.below(5) {
        0 => choices
            .some([
                "[mcp_servers]\n",
                "\n[mcp_servers.a]\n\tcommand='a'\n",
                &format!("[ mcp_servers.\"wasmbay\" ] # ours\n{}", lines("  ")),
                tools,
            ])
            .concat(),
        1 => choices.some(["mcp_servers.a.command = 'a'\n", &lines("mcp_servers . wasmbay.")]).concat(),
        2 => format!("[mcp_servers]\n{}", choices.pick(&[lines("wasmbay."), inline + "\n"])),
        3 => format!("mcp_servers = {{{}}}\n", choices.some(["a = {}", "b.command = 'b'", &inline]).join(", ")),
        _ => format!("mcp_servers = {{ {dotted}, a = {{}} }} # mine\n"),
    };
    let top = choices.pick(&["", "model = 'é' # mine\n"]);
    let text = [top, &servers, choices.pick(&["", "\n\n", "# end", "[other]\nday = 2020-01-01"])].concat();
    if choices.one_in(4) { text.trim_end().into() } else { text }
}
