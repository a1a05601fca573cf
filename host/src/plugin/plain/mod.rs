//! Components that know nothing of wasmbay. Each exported function is a tool, and so is the program
//! behind `wasi:cli/run`.

mod docs;
mod exports;
mod function;
mod needs;
#[cfg(any(test, fuzzing))]
pub mod property;
mod schema;
mod shape;
mod values;

pub use {exports::unversioned, values::base64};

use super::command::{self, Program};
use crate::model::{Description, FailureKind, Kind, Outcome, Reply, Request, ToolResult};
use crate::sandbox::{Call, State};
use anyhow::{Result, bail};
use docs::Docs;
use function::Function;
use std::collections::HashMap;
use std::sync::Arc;
use wasmtime::Store;
use wasmtime::component::{Component, InstancePre};

/// It runs none of the component's code.
pub fn describe(component: &Component, wasm: &[u8]) -> Result<Description> {
    let docs = Docs::read(wasm, component);
    let (functions, skipped) = exports::functions(component, &docs);
    let program = Program::of(component);
    if functions.is_empty() && program.is_none() {
        let world = component.component_type();
        if world.exports(component.engine()).any(|(name, _)| unversioned(name) == exports::HTTP_HANDLER) {
            bail!(
                "it is a web server: it exports an HTTP handler and no function for a tool; run it with `wasmtime serve`, or export functions from its WIT world"
            );
        } else if skipped.is_empty() {
            bail!(
                "it exports no functions; export one from its WIT world, or if it is a WIT package, use a component that implements it"
            );
        }
    }
    Ok(Description {
        kind: if functions.is_empty() && program.is_some() { Kind::Command } else { Kind::Plain },
        summary: docs.summary(),
        tools: functions.iter().map(Function::tool).chain(program.map(|_| command::tool())).collect(),
        needs: needs::infer(component, wasm),
        skipped,
        ..Description::default()
    })
}

pub struct Exports {
    linked: InstancePre<State>,
    functions: HashMap<String, Function>,
    program: Option<Program>,
    uses_paths: bool,
}

impl Exports {
    pub fn new(linked: InstancePre<State>) -> Self {
        let component = linked.component();
        let (functions, _) = exports::functions(component, &Docs::default());
        Self {
            functions: functions.into_iter().map(|function| (function.tool_name.clone(), function)).collect(),
            program: Program::of(component),
            uses_paths: needs::uses_paths(component),
            linked,
        }
    }
}

pub struct Invoke(pub Arc<Exports>, pub Request);

impl Call for Invoke {
    type Output = Outcome;

    async fn run(self, store: &mut Store<State>) -> wasmtime::Result<Outcome> {
        let Self(exports, request) = self;
        let arguments = request.arguments.parse()?;
        // The catalog gives the program's tool a name that no function has.
        let outcome = match (exports.functions.get(&request.name), &exports.program) {
            (Some(function), _) => function.call(&exports.linked, store, arguments).await,
            (None, Some(program)) => program.run(&exports.linked, store, arguments).await,
            (None, None) => wasmtime::bail!("it has no function `{}`", request.name),
        };
        if exports.uses_paths && matches!(outcome, Err(_) | Ok(Ok(Reply::Tool(ToolResult { is_error: true, .. })))) {
            store.data().report_missing_folder();
        }
        outcome
    }
}

pub fn invalid(problem: String) -> Outcome {
    Err(FailureKind::invalid_arguments(problem).into())
}
