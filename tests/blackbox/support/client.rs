//! A bare MCP client on stdio, which can also say what no real one would.

use super::{PATIENCE, Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use tempfile::NamedTempFile;

/// The revision without a handshake.
pub const MODERN: &str = "2026-07-28";

/// What each request of that revision carries, for a client with no capabilities.
pub fn modern_meta() -> Value {
    json!({ "io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {} })
}

/// A call of that revision, as a line.
pub fn modern_call(id: usize, tool: &str, arguments: Value) -> String {
    let params = json!({ "name": tool, "arguments": arguments, "_meta": modern_meta() });
    format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params }))
}

pub struct Client {
    pub child: Child,
    /// The result of `initialize`.
    pub handshake: Value,
    /// What has arrived that nothing waited for yet.
    pub unread: Vec<Value>,
    lines: Receiver<String>,
    log: NamedTempFile,
    meta: Option<Value>,
    last_id: u64,
}

impl Client {
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, handshake: Value::Null, unread: Vec::new(), lines, log, meta: None, last_id: 0 }
    }

    pub fn speaking(mut self, revision: &str, capabilities: Value) -> Self {
        if revision == MODERN {
            self.meta = Some(
                json!({ "io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": capabilities }),
            );
        } else {
            let params = json!({ "protocolVersion": revision, "capabilities": capabilities, "clientInfo": { "name": "test", "version": "1" } });
            self.handshake = self.result("initialize", params);
            self.notify("notifications/initialized", json!({}));
        }
        self
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(format!("{}\n", json!({ "jsonrpc": "2.0", "method": method, "params": params })));
    }

    /// Sends a request, and gives its id.
    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        for (key, value) in self.meta.iter().filter_map(Value::as_object).flatten() {
            params["_meta"][key] = value.clone();
        }
        self.last_id += 1;
        self.write(format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params })
        ));
        self.last_id
    }

    pub fn send_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    #[track_caller]
    pub fn wait_for(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        if let Some(at) = self.unread.iter().position(&is_it) {
            return self.unread.remove(at);
        }
        loop {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else {
                panic!("no such message; got {:?}\n{}", self.unread, self.log())
            };
            let message: Value = line.parse().expect("standard output holds only JSON");
            if is_it(&message) {
                return message;
            }
            self.unread.push(message);
        }
    }

    #[track_caller]
    pub fn reply(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    /// A notification or a request from the server.
    #[track_caller]
    pub fn hear(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)
    }

    /// Answers the server's next request of this method, and gives its params.
    #[track_caller]
    pub fn answer(&mut self, method: &str, result: Value) -> Value {
        let mut request = self.hear(method);
        self.write(format!("{}\n", json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })));
        request["params"].take()
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut reply = self.reply(id);
        assert!(reply["error"].is_null(), "{reply}");
        reply["result"].take()
    }

    /// The protocol error that the request must get.
    #[track_caller]
    pub fn error(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut reply = self.reply(id);
        assert!(reply["result"].is_null(), "{reply}");
        reply["error"].take()
    }

    /// Whether the call with this id failed, and its text.
    #[track_caller]
    pub fn outcome(&mut self, id: u64) -> (bool, String) {
        let reply = self.reply(id);
        let Some(content) = reply["result"]["content"].as_array() else { panic!("{reply}") };
        (
            reply["result"]["isError"] == true,
            content.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n"),
        )
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.call_expecting(false, tool, arguments)
    }

    /// The text of a call that must end with `isError`.
    #[track_caller]
    pub fn call_failing(&mut self, tool: &str, arguments: Value) -> String {
        self.call_expecting(true, tool, arguments)
    }

    #[track_caller]
    fn call_expecting(&mut self, should_fail: bool, tool: &str, arguments: Value) -> String {
        let id = self.send_call(tool, arguments);
        let (failed, text) = self.outcome(id);
        assert_eq!(failed, should_fail, "{tool}: {text}");
        text
    }

    /// The text of a resource.
    #[track_caller]
    pub fn read(&mut self, uri: &str) -> String {
        self.result("resources/read", json!({ "uri": uri }))["contents"][0]["text"].as_str().unwrap().into()
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.result("tools/list", json!({}))["tools"].as_array().unwrap().clone()
    }

    pub fn tool(&mut self, name: &str) -> Option<Value> {
        self.tools().into_iter().find(|tool| tool["name"] == name)
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    /// Lists only when told of a change, as an IDE does, until the tool is there or gone.
    #[track_caller]
    pub fn await_tool(&mut self, name: &str, present: bool) {
        loop {
            self.hear("notifications/tools/list_changed");
            if self.tool(name).is_some() == present {
                return;
            }
        }
    }

    /// The server's standard error so far.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// Ends the input, and gives the exit code.
    pub fn finish(&mut self) -> Option<i32> {
        drop(self.child.stdin.take());
        self.child.wait().unwrap().code()
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]).status().unwrap().success()
        );
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
