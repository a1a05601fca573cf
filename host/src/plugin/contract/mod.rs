//! Plugins that export the wasmbay contract.

mod convert;
mod json;

use crate::model::{Description, FailureKind, Operation, Outcome, Reply, Request};
use crate::sandbox::bindings::exports::wasmbay::plugin::{completion, prompts, resources, tools};
use crate::sandbox::{Call, State, instantiate};
use anyhow::{Result, anyhow};
use convert::Convert;
use std::sync::Arc;
use wasmtime::Store;
use wasmtime::component::{Component, InstancePre};

pub const TOOLS: &str = "wasmbay:plugin/tools@1.0.0";

pub fn is_exported_by(component: &Component) -> bool {
    component.get_export_index(None, TOOLS).is_some()
}

pub struct Exports {
    linked: InstancePre<State>,
    tools: tools::GuestIndices,
    resources: Option<resources::GuestIndices>,
    prompts: Option<prompts::GuestIndices>,
    completion: Option<completion::GuestIndices>,
}

impl Exports {
    pub fn new(linked: InstancePre<State>) -> Result<Self> {
        Ok(Self {
            tools: tools::GuestIndices::new(&linked)
                .map_err(|error| anyhow!("its `{TOOLS}` is not the contract's: {error:#}"))?,
            resources: resources::GuestIndices::new(&linked).ok(),
            prompts: prompts::GuestIndices::new(&linked).ok(),
            completion: completion::GuestIndices::new(&linked).ok(),
            linked,
        })
    }
}

pub struct Describe(pub Exports);

impl Call for Describe {
    type Output = Result<Description>;

    async fn run(self, store: &mut Store<State>) -> wasmtime::Result<Self::Output> {
        let Self(exports) = self;
        let instance = instantiate(&exports.linked, store).await?;
        let described = exports.tools.load(&mut *store, &instance)?.call_describe(store).await?;
        Ok(if exports.resources.is_none() && described.resources.len() + described.resource_templates.len() > 0 {
            Err(anyhow!("it declares resources, but does not export `wasmbay:plugin/resources`"))
        } else if exports.prompts.is_none() && !described.prompts.is_empty() {
            Err(anyhow!("it declares prompts, but does not export `wasmbay:plugin/prompts`"))
        } else {
            described.convert()
        })
    }
}

pub struct Invoke(pub Arc<Exports>, pub Request);

impl Call for Invoke {
    type Output = Outcome;

    async fn run(self, store: &mut Store<State>) -> wasmtime::Result<Outcome> {
        let Self(exports, request) = self;
        let (operation, request) = convert::request(request);
        let instance = instantiate(&exports.linked, store).await?;
        let outcome = match (operation, &exports.resources, &exports.prompts, &exports.completion) {
            (Operation::Tool, ..) => {
                let ahead = store.data_mut().tools_ahead.take();
                let tools = ahead.map_or_else(|| exports.tools.load(&mut *store, &instance), Ok)?;
                tools.call_call(store, &request).await?.convert().map(|round| round.map(Reply::Tool))
            }
            (Operation::Resource { uri }, Some(resources), ..) => {
                let resources = resources.load(&mut *store, &instance)?;
                resources.call_read(store, &request, &uri).await?.convert().map(|round| round.map(Reply::Resource))
            }
            (Operation::Prompt, _, Some(prompts), _) => {
                let prompts = prompts.load(&mut *store, &instance)?;
                prompts.call_get(store, &request).await?.convert().map(|round| round.map(Reply::Prompt))
            }
            (Operation::Completion { of_prompt, argument, typed }, .., Some(completion)) => {
                let target = if of_prompt { completion::Target::Prompt } else { completion::Target::ResourceTemplate };
                let completion = completion.load(&mut *store, &instance)?;
                let values = completion.call_complete(store, &request, target, &argument, &typed).await?;
                Ok(values.map(Reply::Completion).map_err(|failure| convert::failure(failure).into()))
            }
            // Only completion can be missing: a description that offers more than is exported does not load.
            _ => Ok(Ok(Reply::Completion(Vec::new()))),
        };
        Ok(outcome.unwrap_or_else(|error| {
            Err(FailureKind::Crashed.because(format!("The plugin broke the contract: {error:#}.")).into())
        }))
    }
}
