//! A server with a home of plugins, one of which echoes.

use crate::client::{Call, Stdio};
use crate::disk::{kept, output, prepare, put, scratch};
use crate::server::Server::{self, *};
use anyhow::{Result, bail};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone)]
pub struct Contestant {
    pub server: Server,
    /// Tells two of wasmbay's entries in one race apart.
    pub variant: &'static str,
    pub home: PathBuf,
    /// The plugin that echoes, and the name of its tool.
    pub plugin: String,
    pub parameter: &'static str,
    /// What comes before the text in a reply.
    pub greeting: &'static str,
}

pub type Plugin = (String, Vec<u8>);

impl Contestant {
    /// With the one small Rust plugin.
    pub fn with_echo(server: Server) -> Result<Vec<Self>> {
        let plugins = match server {
            TypeScript | Python => prepare(&server.id()).map(|_| Vec::new())?,
            _ => vec![("echo".into(), guest(server, "echo")?)],
        };
        Ok(vec![Self::new(server, "echo", &plugins)?.warmed(1)?])
    }

    /// The last plugin is the one that echoes.
    pub fn new(server: Server, label: &str, plugins: &[Plugin]) -> Result<Self> {
        let home = kept(&format!("{label}-{}", server.id()))?;
        fs::create_dir_all(home.join("plugins"))?;
        let plugin = plugins.last().map_or("echo", |(id, _)| id).into();
        let contestant = Self { server, variant: "", home, plugin, parameter: "text", greeting: "Echo: " };
        for (id, wasm) in plugins {
            put(&contestant.file(id), wasm)?;
        }
        if server == HyperMcp {
            let entry = |(id, _): &Plugin| (id.clone(), json!({ "url": file_url(&contestant.file(id)) }));
            let config = json!({ "plugins": Value::from_iter(plugins.iter().map(entry)), "dynamic_loading": plugins.is_empty() });
            put(&contestant.home.join("config.json"), config.to_string())?;
        }
        Ok(contestant)
    }

    /// Runs it once, to fill its caches.
    pub fn warmed(self, tools: usize) -> Result<Self> {
        let mut client = self.start()?;
        client.await_tools(tools)?;
        client.await_result(&self.echo("warm"))?;
        client.process.settle()?;
        Ok(self)
    }

    /// The same in a home that nothing else has used or will.
    pub fn copy(&self) -> Result<Self> {
        let home = scratch("copy")?;
        output(Command::new("cp").arg("-a").arg(self.home.join(".")).arg(&home))?;
        Ok(Self { home, ..self.clone() })
    }

    /// Takes over what wasmbay has compiled in another kept home, to shorten a set-up that is not timed.
    pub fn with_cache_of(self, home: &str) -> Result<Self> {
        let cache = kept(home)?.join("cache");
        if cache.exists() {
            output(Command::new("cp").arg("-au").arg(cache).arg(&self.home))?;
        }
        Ok(self)
    }

    pub fn start(&self) -> Result<Stdio> {
        Stdio::start(self.server, self.server.serve(&self.home, None))
    }

    /// Started, and past its first result.
    pub fn ready(&self) -> Result<Stdio> {
        let mut client = self.start()?;
        client.await_result(&self.echo("first"))?;
        Ok(client)
    }

    pub fn echo(&self, text: &str) -> Call {
        let arguments = json!({ self.parameter: text });
        Call { tool: self.tool(&self.plugin, ""), arguments, expected: format!("{}{text}", self.greeting) }
    }

    pub fn echoes(&self, count: usize) -> Vec<Call> {
        (0..count).map(|n| self.echo(&format!("hello {n}."))).collect()
    }

    /// The name that clients see. A plugin's tools start with its id.
    pub fn tool(&self, plugin: &str, suffix: &str) -> String {
        if self.server == HyperMcp { format!("{plugin}-{plugin}{suffix}") } else { format!("{plugin}{suffix}") }
    }

    pub fn file(&self, plugin: &str) -> PathBuf {
        self.home.join(format!("plugins/{plugin}.wasm"))
    }

    /// Hands the running server a file in the way that it documents.
    pub fn drop_in(&self, client: &mut Stdio, staged: &Path) -> Result<()> {
        let (tool, arguments) = match self.server {
            Wasmbay => return Ok(fs::rename(staged, self.file(&self.plugin))?),
            Wassette => ("load-component", json!({ "path": file_url(staged) })),
            HyperMcp => {
                ("hyper_mcp-load_plugin", json!({ "name": self.plugin, "config": { "url": file_url(staged) } }))
            }
            _ => bail!("it loads no plugins while it runs"),
        };
        client.call(&Call::new(tool, arguments, ""))
    }
}

/// The server's build of `echo` or `ten_tools`.
pub fn guest(server: Server, name: &str) -> Result<Vec<u8>> {
    let folder = match server {
        Act => prepare("python").and(prepare("act")),
        HyperMcp => prepare("extism"),
        Wassette => prepare("plain"),
        _ => prepare("wasmbay"),
    };
    Ok(fs::read(folder?.join(name).with_extension("wasm"))?)
}

/// Another plugin, made by overwriting a word of four letters: as text, and where the compiler made it a constant.
pub fn reworded(wasm: &[u8], word: &str, other: &str) -> Vec<u8> {
    let i32_const = |word: &str| {
        let number = u32::from_le_bytes(word.as_bytes().try_into().expect("four letters"));
        let leb128 = (0..5).map(|part| (number >> (7 * part)) as u8 & 0x7f | if part < 4 { 0x80 } else { 0 });
        [0x41].into_iter().chain(leb128).collect::<Vec<_>>()
    };
    let mut copy = wasm.to_vec();
    for (old, new) in [(word.into(), other.into()), (i32_const(word), i32_const(other))] {
        for start in memchr::memmem::find_iter(wasm, &old) {
            copy[start..][..old.len()].copy_from_slice(&new);
        }
    }
    copy
}

fn file_url(path: &Path) -> String {
    format!("file://{}", path.display())
}
