//! A loaded plugin of any kind: its description, and one way to run it.

mod build;
mod checkpoints;
mod command;
mod contract;
mod format;
mod loader;
pub(crate) mod plain;
pub mod schema;
mod turns;
mod vet;

pub use build::build;
pub use command::RUN as COMMAND_TOOL;
pub use loader::{Loader, Prepared};

use crate::capability::Access;
use crate::model::{Description, Failure, FailureKind, Kind, Outcome, Request, Tool, limits};
use crate::sandbox::{Code, Sandbox, cache::Entry};
use anyhow::Result;
use schema::{Checker, Side, Validator};
use std::sync::{Arc, OnceLock};
use tokio::sync::Semaphore;

pub struct Plugin {
    pub description: Description,
    key: blake3::Hash,
    entry: Entry,
    sandbox: Arc<Sandbox>,
    /// The code is mapped at the first call. `None` means that the cache entry is damaged.
    exports: OnceLock<Option<(Arc<Code>, Exports)>>,
    /// For each tool's input and output.
    validators: Vec<[OnceLock<Option<Box<Validator>>>; 2]>,
    checks: Semaphore,
}

/// A plugin's linked code, by kind.
enum Exports {
    Contract(Arc<contract::Exports>),
    Plain(Arc<plain::Exports>),
}

impl Plugin {
    fn new(key: blake3::Hash, (entry, description): (Entry, Vec<u8>), sandbox: Arc<Sandbox>) -> Result<Arc<Self>> {
        let description: Description = serde_json::from_slice(&description)?;
        let validators = description.tools.iter().map(|_| Default::default()).collect();
        let checks = Semaphore::new(limits::CHECKS_PER_PLUGIN);
        Ok(Arc::new(Self { description, key, entry, sandbox, exports: OnceLock::new(), validators, checks }))
    }

    /// Maps the code if that is still to do, and says whether its cache entry was damaged.
    pub fn is_damaged(&self) -> bool {
        self.exports().is_none()
    }

    pub fn is_same_build(&self, other: &Self) -> bool {
        self.key == other.key
    }

    /// One round of a call, in a fresh instance.
    pub async fn run(&self, request: Request, access: Arc<Access>) -> Outcome {
        let (code, exports) = self.exports().ok_or_else(damaged)?;
        match exports {
            Exports::Contract(exports) => code.run(access, contract::Invoke(exports.clone(), request)).await?,
            Exports::Plain(exports) => Box::pin(code.run(access, plain::Invoke(exports.clone(), request))).await?,
        }
    }

    /// `None` if the tool has no such schema.
    pub fn checker(&self, tool: usize, side: Side) -> Option<Checker<'_>> {
        let Tool { input, output, .. } = &self.description.tools[tool];
        let schema = [Some(input), output.as_ref()][side as usize]?;
        Some(Checker { schema, side, built: &self.validators[tool][side as usize], children: &self.checks })
    }

    fn exports(&self) -> Option<&(Arc<Code>, Exports)> {
        let link = || -> Result<_> {
            let linked = self.sandbox.link(&self.entry.map(&self.sandbox)?)?;
            let code = Code::new(self.sandbox.clone(), linked.clone());
            let exports = match self.description.kind {
                Kind::Contract => Exports::Contract(Arc::new(contract::Exports::new(linked)?)),
                Kind::Plain | Kind::Command => Exports::Plain(Arc::new(plain::Exports::new(linked))),
            };
            Ok((code, exports))
        };
        self.exports
            .get_or_init(|| link().inspect_err(|error| tracing::warn!("cannot use a cache entry: {error:#}")).ok())
            .as_ref()
    }
}

fn damaged() -> Failure {
    FailureKind::Crashed.because("The plugin's compiled code cannot be loaded. wasmbay's log says why.")
}
