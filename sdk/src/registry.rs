//! The list of a plugin's functions, and the contract's exports on top of it.

use crate::bindings::generated::exports::wasmbay::plugin::{completion, prompts, resources, tools};
use crate::bindings::types::{self, Description, Failure, PromptResult, Request, Stop};
use crate::{Error, Message, Need, Output, ResourceContents, Result, call};

type Completers = &'static [(&'static str, fn(&str) -> Result<Vec<String>>)];

pub struct Tool {
    pub name: &'static str,
    pub describe: fn() -> types::Tool,
    pub call: fn(&str) -> Result<Output>,
}

pub struct Resource {
    pub uri: &'static str,
    pub describe: fn() -> types::ResourceInfo,
    pub read: fn(&str) -> Result<Vec<ResourceContents>>,
    pub completers: Completers,
}

pub struct Prompt {
    pub name: &'static str,
    pub describe: fn() -> types::Prompt,
    pub get: fn() -> Result<Vec<Message>>,
    pub completers: Completers,
}

/// What [`plugin!`](crate::plugin) defines as `PLUGIN`.
pub struct Plugin {
    pub name: &'static str,
    pub version: &'static str,
    pub summary: &'static str,
    pub tools: &'static [Tool],
    pub resources: &'static [Resource],
    pub prompts: &'static [Prompt],
    pub needs: fn() -> Vec<Need>,
}

/// Lists a plugin's functions and needs, and exports them. Use it once, in the crate's root. Each
/// list is optional, in this order. The name, version and summary come from `Cargo.toml`.
///
/// ```ignore
/// plugin! {
///     tools: [search, create],
///     resources: [recent],
///     prompts: [triage],
///     needs: [Need::host("api.example.com").because("Tickets live there")],
/// }
/// ```
#[macro_export]
macro_rules! plugin {
    (
        $(tools: [$($tool:ty),* $(,)?] $(,)?)?
        $(resources: [$($resource:ty),* $(,)?] $(,)?)?
        $(prompts: [$($prompt:ty),* $(,)?] $(,)?)?
        $(needs: [$($need:expr),* $(,)?] $(,)?)?
    ) => {
        pub static PLUGIN: $crate::Plugin = $crate::Plugin {
            name: env!("CARGO_PKG_NAME"),
            version: env!("CARGO_PKG_VERSION"),
            summary: env!("CARGO_PKG_DESCRIPTION"),
            tools: &[$($(<$tool>::TOOL),*)?],
            resources: &[$($(<$resource>::RESOURCE),*)?],
            prompts: &[$($(<$prompt>::PROMPT),*)?],
            needs: || vec![$($($need),*)?],
        };

        #[cfg(target_family = "wasm")]
        const _: () = {
            struct Component;
            impl $crate::private::Exported for Component {
                const PLUGIN: &'static $crate::Plugin = &PLUGIN;
            }
            $crate::private::generated::export_plugin!(Component);
        };
    };
}

impl Plugin {
    pub fn describe(&self) -> Description {
        let (resource_templates, resources) =
            self.resources.iter().map(|resource| (resource.describe)()).partition(|info| info.uri.contains('{'));
        Description {
            name: self.name.into(),
            version: self.version.into(),
            summary: (!self.summary.is_empty()).then(|| self.summary.into()),
            tools: self.tools.iter().map(|tool| (tool.describe)()).collect(),
            resources,
            resource_templates,
            prompts: self.prompts.iter().map(|prompt| (prompt.describe)()).collect(),
            needs: (self.needs)(),
            extra: None,
        }
    }

    pub(crate) fn tool(&self, name: &str) -> Result<&Tool> {
        self.tools.iter().find(|tool| tool.name == name).ok_or_else(|| unknown(name))
    }

    #[inline(always)]
    fn resource(&self, uri: &str) -> Result<&Resource> {
        self.resources.iter().find(|resource| resource.uri == uri).ok_or_else(|| unknown(uri))
    }

    #[inline(always)]
    fn prompt(&self, name: &str) -> Result<&Prompt> {
        self.prompts.iter().find(|prompt| prompt.name == name).ok_or_else(|| unknown(name))
    }
}

fn unknown(name: &str) -> Error {
    Error::not_found(format!("This plugin has no `{name}`."))
}

pub trait Exported {
    const PLUGIN: &'static Plugin;
}

impl<T: Exported> tools::Guest for T {
    fn describe() -> Description {
        T::PLUGIN.describe()
    }

    fn call(request: Request) -> Result<Output, Stop> {
        call::run(request, |request| (T::PLUGIN.tool(&request.name)?.call)(&request.arguments)).map_err(call::stop)
    }
}

impl<T: Exported> resources::Guest for T {
    fn read(request: Request, uri: String) -> Result<Vec<ResourceContents>, Stop> {
        call::run(request, |request| (T::PLUGIN.resource(&request.name)?.read)(&uri)).map_err(call::stop)
    }
}

impl<T: Exported> prompts::Guest for T {
    fn get(request: Request) -> Result<PromptResult, Stop> {
        let messages = call::run(request, |request| (T::PLUGIN.prompt(&request.name)?.get)());
        Ok(PromptResult { description: None, messages: messages.map_err(call::stop)?, extra: None })
    }
}

impl<T: Exported> completion::Guest for T {
    fn complete(
        request: Request,
        target: completion::Target,
        argument: String,
        typed: String,
    ) -> Result<Vec<String>, Failure> {
        let values = call::run(request, |request| {
            let completers = match target {
                completion::Target::Prompt => T::PLUGIN.prompt(&request.name)?.completers,
                completion::Target::ResourceTemplate => T::PLUGIN.resource(&request.name)?.completers,
            };
            completers
                .iter()
                .find(|(name, _)| *name == argument)
                .map_or(Ok(Vec::new()), |(_, complete)| complete(&typed))
        });
        values.map_err(Error::into_failure)
    }
}
