//! The work of the compiler's child process: from a plugin's bytes to a cache entry.

use super::{checkpoints, command::preview1, contract, plain, vet::vet};
use crate::capability::Access;
use crate::model::{Description, Digest, limits};
use crate::sandbox::{Code, Functions, Layout, Sandbox, cache::Entry, compiler};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use wasmparser::Parser;
use wasmtime::component::Component;

pub async fn build(layout: Layout, wasm: Vec<u8>, functions: Option<PathBuf>, entry: impl Write) -> Result<()> {
    let digest = Digest::of(&wasm);
    let functions = functions.map(|file| Arc::new(Functions::read(file)));
    let sandbox = Arc::new(Sandbox::with(layout, 1, functions.clone())?);
    let wasm = match Parser::is_component(&wasm) {
        true => wasm,
        false => preview1::adapt(&wasm).context("it is not a valid WASI preview 1 program")?,
    };
    let wasm = checkpoints::add(&wasm).context("it does not compile")?;
    let component = Component::from_binary(&sandbox.engine, &wasm).map_err(does_not_compile)?;
    let description = vet(describe(sandbox, &component, &wasm).await?)?;

    let description = serde_json::to_vec(&Description { digest, ..description })?;
    ensure!(
        description.len() <= limits::MESSAGE_BYTES,
        "its description is larger than {}",
        bytesize::ByteSize(limits::MESSAGE_BYTES as u64)
    );
    Entry::write(entry, &component.serialize()?, &description).context(compiler::UNWRITABLE)?;
    // Without them, the next build only takes longer.
    functions.inspect(|functions| _ = functions.write());
    Ok(())
}

async fn describe(sandbox: Arc<Sandbox>, component: &Component, wasm: &[u8]) -> Result<Description> {
    let linked = sandbox.link(component).map_err(missing_import);
    if contract::is_exported_by(component) {
        let linked = linked?;
        let describe = contract::Describe(contract::Exports::new(linked.clone())?);
        return Code::new(sandbox, linked)
            .run(Arc::new(Access::nothing()), describe)
            .await
            .context("it could not describe itself")?;
    }
    let is_contract = |name: &&str| plain::unversioned(name) == plain::unversioned(contract::TOOLS);
    if let Some(other) = component.component_type().exports(&sandbox.engine).map(|(name, _)| name).find(is_contract) {
        bail!("it exports `{other}`, and this host has `{}`; update wasmbay, or rebuild the plugin", contract::TOOLS);
    }
    // What it is matters more than what it lacks.
    let description = plain::describe(component, wasm)?;
    linked.map(|_| description)
}

fn does_not_compile(error: wasmtime::Error) -> anyhow::Error {
    let cause = format!("{error:#}");
    if cause.contains("component model async") {
        anyhow!("it uses async functions (WASI 0.3), which wasmbay does not run; build it for WASI 0.2, with none")
    } else {
        anyhow!("it does not compile: {cause}")
    }
}

/// Wasmtime quotes the import in its message, and the function in the next.
fn missing_import(error: anyhow::Error) -> anyhow::Error {
    let cause = format!("{error:#}");
    let mut names = cause.split('`').skip(1).step_by(2);
    let Some(import) = names.next() else { return anyhow!("it needs something that this host lacks: {cause}") };
    let item = names.next().map(|item| format!("`{item}` from ")).unwrap_or_default();
    let advice = match import.starts_with("wasmbay:") {
        true => "update wasmbay, or rebuild the plugin with this version's SDK",
        false => "build it for WASI 0.2 without that, or compose it with a component that exports it (`wac plug`)",
    };
    anyhow!("it imports {item}`{import}`, which this host lacks; {advice}")
}
