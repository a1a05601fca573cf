//! The programs under test, and how each is started.

use crate::disk::{guests, output, repository};
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

#[derive(Clone, Copy, PartialEq)]
pub enum Server {
    Wasmbay,
    Act,
    HyperMcp,
    Wassette,
    TypeScript,
    Python,
}

use Server::*;

impl Server {
    pub const ALL: &[Self] = &[Wasmbay, Act, HyperMcp, Wassette, TypeScript, Python];

    /// wasmbay comes first.
    pub fn taking_part() -> Result<Vec<Self>> {
        let peers = &Self::ALL[1..];
        let named = |id: &str| {
            let ids = peers.iter().map(|peer| peer.id()).collect::<Vec<_>>().join(", ");
            let peer = peers.iter().copied().find(|peer| peer.id() == id.trim());
            let peer = peer.with_context(|| format!("PEERS names `{id}`. Give `none`, or some of: {ids}"))?;
            let variable = peer.id().to_uppercase().replace('-', "_");
            ensure!(peer.program().is_some(), "PEERS names `{id}`. Set {variable} to its binary");
            Ok(peer)
        };
        let chosen: Vec<_> = match env::var("PEERS").map(|ids| ids.to_lowercase()).as_deref() {
            Ok("none") => Vec::new(),
            Ok(ids) => ids.split(',').map(named).collect::<Result<_>>()?,
            Err(_) => peers.iter().copied().filter(|peer| peer.program().is_some()).collect(),
        };
        Ok(Self::ALL.iter().copied().filter(|server| *server == Wasmbay || chosen.contains(server)).collect())
    }

    pub fn name(self) -> &'static str {
        match self {
            Wasmbay => "wasmbay",
            Act => "ACT",
            HyperMcp => "hyper-mcp",
            Wassette => "Wassette",
            TypeScript => "TypeScript SDK",
            Python => "Python SDK",
        }
    }

    pub fn id(self) -> String {
        self.name().trim_end_matches(" SDK").to_lowercase()
    }

    pub fn is_wasm_peer(self) -> bool {
        matches!(self, Act | HyperMcp | Wassette)
    }

    /// It sees no environment but `PATH`, and no files of the user's.
    pub fn command(self, home: &Path) -> Command {
        let mut command = Command::new(self.program().expect("bench/run names the program"));
        command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path))).current_dir(home);
        command.env("HOME", home.join("user")).env("WASMBAY_HOME", home).stdin(Stdio::null());
        // hyper-mcp would look for the user's keyring.
        command.env("DBUS_SESSION_BUS_ADDRESS", "unix:path=no-bus");
        command
    }

    /// Serves the plugins in `home`: on stdio, or over HTTP at a port on loopback.
    pub fn serve(self, home: &Path, port: Option<u16>) -> Command {
        let mut command = self.command(home);
        let (address, port) = (port.map(|port| format!("127.0.0.1:{port}")), port.map(|port| port.to_string()));
        match (self, address.as_deref()) {
            (Wasmbay, None) => command.arg("serve"),
            (Wasmbay, Some(address)) => command.args(["serve", "--http", address]),
            (Act, None) => command.args(["run", "--mcp", "./plugins/echo.wasm"]),
            (Act, Some(address)) => command.args(["run", "--mcp", "--http", "-l", address, "./plugins/echo.wasm"]),
            (HyperMcp, _) => command.args(["--config-file", "config.json"]),
            (Wassette, None) => command.args(["run", "--component-dir", "plugins"]),
            (Wassette, Some(address)) => {
                command.args(["serve", "--streamable-http", "--component-dir", "plugins", "--bind-address", address])
            }
            (TypeScript, None) => command.arg(guests("typescript/stdio.mjs")),
            (TypeScript, Some(_)) => command.arg(guests("typescript/http.mjs")).args(port),
            (Python, _) => command.arg(repository().join("bench/peers/python/echo.py")).args(port),
        };
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    pub fn version(self) -> Result<String> {
        let run = |arguments: &[&str]| output(self.command(&crate::disk::kept("version")?).args(arguments));
        let program = run(&["--version"])?;
        Ok(match self {
            TypeScript => {
                let manifest = fs::read(guests("typescript/node_modules/@modelcontextprotocol/server/package.json"))?;
                let manifest: serde_json::Value = serde_json::from_slice(&manifest)?;
                format!("{} on Node.js {program}", manifest["version"].as_str().context("no version")?)
            }
            Python => {
                format!("{} on {program}", run(&["-c", "import importlib.metadata as m; print(m.version('mcp'))"])?)
            }
            _ => program.split_whitespace().find(|word| word.contains('.')).unwrap_or(&program).into(),
        })
    }

    fn program(self) -> Option<OsString> {
        let given = |variable| Some(std::path::absolute(env::var_os(variable)?).ok()?.into());
        match self {
            Wasmbay => given("WASMBAY"),
            HyperMcp => given("HYPER_MCP"),
            Wassette => given("WASSETTE"),
            Act => Some(guests("python/bin/act").into()),
            Python => Some(guests("python/bin/python").into()),
            TypeScript => Some("node".into()),
        }
    }
}
