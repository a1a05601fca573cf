//! A host on either transport, under a cap on its memory.

use super::{Bay, Client, HttpClient, HttpHost, MODERN, Value, json};
use std::process::Child;

pub enum Wire {
    Stdio(Box<Client>),
    Http(HttpHost),
}

/// Whether a call failed, and its text.
pub type Ended = (bool, String);

impl Bay {
    /// Once every plugin has loaded or failed.
    pub fn wires(&self) -> [Wire; 2] {
        self.run(&["list"]).ok();
        let (client, host) = (self.serve(), self.serve_http(&[]));
        [&client.child, &host.child].into_iter().for_each(cap_memory);
        [Wire::Stdio(client.into()), Wire::Http(host)]
    }
}

impl Wire {
    /// Makes all the calls at once.
    pub fn calls(&mut self, calls: &[(&str, Value)]) -> Vec<Ended> {
        match self {
            Self::Stdio(client) => {
                let ids: Vec<_> = calls.iter().map(|(tool, given)| client.send_call(tool, given.clone())).collect();
                ids.into_iter().map(|id| client.outcome(id)).collect()
            }
            Self::Http(host) => host.client().speaking(MODERN, json!({})).calls(calls),
        }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Ended {
        self.calls(&[(tool, arguments)]).remove(0)
    }
}

impl HttpClient {
    /// Makes all the calls at once.
    pub fn calls(&self, calls: &[(&str, Value)]) -> Vec<Ended> {
        let call = |(tool, arguments): &(&str, Value)| {
            let result = self.result("tools/call", json!({ "name": tool, "arguments": arguments }));
            let texts = result["content"].as_array().unwrap().iter().filter_map(|block| block["text"].as_str());
            (result["isError"] == true, texts.collect::<Vec<_>>().join("\n"))
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = calls.iter().map(|it| scope.spawn(move || call(it))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        })
    }
}

/// Lets the process have 1 GiB more than it has reserved so far, so that a hoarding host fails its test.
fn cap_memory(#[allow(unused_variables)] child: &Child) {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Pid, Resource, Rlimit, prlimit};
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let reserved = status.lines().find_map(|line| line.strip_prefix("VmData:")?.strip_suffix("kB")).unwrap();
        let cap = Some((reserved.trim().parse::<u64>().unwrap() << 10) + (1 << 30));
        prlimit(Some(Pid::from_child(child)), Resource::Data, Rlimit { current: cap, maximum: cap }).unwrap();
    }
}
