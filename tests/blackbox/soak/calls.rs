//! The calls, and what each one's reply must hold. All is text, which is quick even in a debug build.

use crate::support::*;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// Each is its tool's name too.
pub const RELOADED: [(&str, Build); 3] =
    [("plain", Build::Plain), ("command", Build::Command), ("echo", Build::Contract)];

/// For each reloaded plugin: the newest version on disk, and the newest that each host has answered with.
#[derive(Default)]
pub struct Versions([(AtomicUsize, [AtomicUsize; 2]); RELOADED.len()]);

impl Versions {
    pub fn advance(&self, plugin: usize) -> usize {
        self.0[plugin].0.fetch_add(1, SeqCst) + 1
    }

    pub fn is_served(&self, plugin: usize) -> bool {
        let (written, served) = &self.0[plugin];
        served.iter().all(|version| version.load(SeqCst) == written.load(SeqCst))
    }
}

pub struct Call {
    pub id: usize,
    pub method: &'static str,
    /// The tool's name or the resource's URI.
    pub name: &'static str,
    /// Without the braces.
    pub params: String,
    expected: Expected,
}

enum Expected {
    /// The version is no older than one that the host had answered with before the call.
    Version {
        plugin: usize,
        oldest: usize,
    },
    Success(String),
    Failure(String),
    Refusal(String),
}

/// One caller's calls.
pub struct Mix<'a> {
    random: fastrand::Rng,
    last_id: usize,
    versions: &'a Versions,
    host: usize,
    url: &'a str,
    note: &'a str,
}

impl<'a> Mix<'a> {
    pub fn new(seed: u64, versions: &'a Versions, host: usize, url: &'a str, note: &'a str) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            last_id: (seed as usize + 1) * 100_000_000,
            versions,
            host,
            url,
            note,
        }
    }

    pub fn next(&mut self) -> Call {
        use Expected::*;
        self.last_id += 1;
        let (id, url, note) = (self.last_id, self.url, self.note);
        let tool = |name, arguments: String, expected| Call {
            id,
            method: "tools/call",
            name,
            params: format!(r#""name":"{name}","arguments":{{{arguments}}}"#),
            expected,
        };
        match self.random.usize(..1000) {
            0..2 => tool("put", format!(r#""key":"{}","value":"{id}""#, id % 16), Success("".into())),
            2..6 => tool("request", format!(r#""url":"{url}/{id}""#), Success(format!("200 /{id}"))),
            6..12 => {
                tool("query", format!(r#""database":"rows","sql":"SELECT {id} + 1""#), Success((id + 1).to_string()))
            }
            12..18 => tool("sleeps", r#""milliseconds":1"#.into(), Success("awake".into())),
            18..28 => tool("file", format!(r#""action":"read","path":"{note}""#), Success("a note".into())),
            28..34 => tool("file", format!(r#""action":"write","path":"{note}""#), Failure("".into())),
            34..40 => tool("panics", format!(r#""text":"oops {id}""#), Failure(format!("oops {id}"))),
            40..46 => tool("grabs", r#""mebibytes":300"#.into(), Failure("memory".into())),
            46..60 => tool("typed", r#""count":"many""#.into(), Failure("count".into())),
            60..64 => tool("missing", "".into(), Refusal("Unknown tool `missing`".into())),
            64..66 => Call {
                method: "tools/list",
                params: r#""cursor":null"#.into(),
                ..tool("", "".into(), Success("list-tables".into()))
            },
            66..100 => {
                let (name, expected) = ("probe://notes/first", Success("the first note".into()));
                Call { id, method: "resources/read", name, params: format!(r#""uri":"{name}""#), expected }
            }
            100..130 => tool("counts", "".into(), Success(r#""text":"1""#.into())),
            130..200 => tool("typed", format!(r#""count":{id}"#), Success(format!(":{id},"))),
            other => {
                let plugin = other % RELOADED.len();
                let ((name, build), oldest) = (RELOADED[plugin], self.versions.0[plugin].1[self.host].load(SeqCst));
                tool(name, format!(r#""{}":"{name} {id}""#, build.argument()), Version { plugin, oldest })
            }
        }
    }

    pub fn check(&self, call: &Call, reply: &str) {
        let has = |part: &str| reply.contains(part);
        let (is_result, has_failed) = (has(r#""result":"#), has(r#""isError":true"#));
        let is_right = has(&format!(r#""id":{},"#, call.id))
            && match &call.expected {
                Expected::Success(part) => is_result && !has_failed && has(part),
                Expected::Failure(part) => has_failed && has(part),
                Expected::Refusal(part) => !is_result && has(part),
                Expected::Version { plugin, oldest } => {
                    let (written, served) = &self.versions.0[*plugin];
                    let before = reply.split_once(&format!(r#" {} {}""#, call.name, call.id)).map(|(before, _)| before);
                    before.and_then(|before| before.rsplit('"').next()?.parse().ok()).is_some_and(|version| {
                        served[self.host].fetch_max(version, SeqCst);
                        !has_failed && (*oldest..=written.load(SeqCst)).contains(&version)
                    })
                }
            };
        assert!(is_right, "request {} with {} got {reply}", call.id, call.params);
    }
}
