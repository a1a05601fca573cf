//! Between version 1 of the contract and the host's own types.

use super::json::Json;
use crate::model::*;
use crate::sandbox::bindings::contract::types as wit;
use anyhow::Result;

/// It fails on JSON text that is not what the contract says.
pub trait Convert: Sized {
    type Model;

    fn read(self, json: &mut Json) -> Result<Self::Model>;

    fn convert(self) -> Result<Self::Model> {
        self.read(&mut Json::new())
    }
}

pub fn request(Request { operation, name, arguments, meta, round }: Request) -> (Operation, wit::Request) {
    let answers = round.answers.into_iter().map(|(key, value)| wit::Answer { key, value: value.to_string() }).collect();
    (operation, wit::Request { name, arguments, meta, answers, state: round.state, extra: None })
}

pub fn failure(wit::Failure { kind, message }: wit::Failure) -> Failure {
    let kind = match kind {
        wit::FailureKind::Failed => FailureKind::Failed,
        wit::FailureKind::InvalidArguments => FailureKind::InvalidArguments,
        wit::FailureKind::NotFound => FailureKind::NotFound,
        wit::FailureKind::Denied => FailureKind::Denied,
        wit::FailureKind::Internal => FailureKind::Internal,
    };
    kind.because(text::clip(&message, 1 << 20))
}

fn extra(text: Option<String>, json: &mut Json) -> Result<Extra> {
    text.map(|text| json.parse(&text, "an `extra` is not a JSON object")).transpose()
}

impl<T: Convert> Convert for Vec<T> {
    type Model = Vec<T::Model>;

    fn read(self, json: &mut Json) -> Result<Self::Model> {
        self.into_iter().map(|item| item.read(json)).collect()
    }
}

impl<T: Convert> Convert for Result<T, wit::Stop> {
    type Model = Result<T::Model, Stop>;

    fn read(self, json: &mut Json) -> Result<Self::Model> {
        Ok(match self {
            Ok(reply) => Ok(reply.read(json)?),
            Err(wit::Stop::Failed(failed)) => Err(failure(failed).into()),
            Err(wit::Stop::NeedsInput(input)) => {
                Err(Stop::NeedsInput { asks: input.asks.read(json)?, state: input.state })
            }
            Err(wit::Stop::NeedsTask(state)) => Err(Stop::NeedsTask { state }),
        })
    }
}

macro_rules! conversions {
    ($($from:ident => $to:ty: |$it:ident, $json:ident| $body:expr;)*) => {$(
        impl Convert for wit::$from {
            type Model = $to;

            fn read(self, $json: &mut Json) -> Result<$to> {
                let $it = self;
                Ok($body)
            }
        }
    )*};
}

conversions! {
    Description => Description: |it, json| Description {
        kind: Kind::Contract,
        name: it.name,
        version: it.version,
        summary: it.summary,
        tools: it.tools.read(json)?,
        resources: it.resources.read(json)?,
        templates: it.resource_templates.read(json)?,
        prompts: it.prompts.read(json)?,
        needs: it.needs.read(json)?.into_iter().flatten().collect(),
        digest: Default::default(),
        skipped: Vec::new(),
    };
    Tool => Tool: |it, json| Tool {
        name: it.name,
        title: it.title,
        description: it.description,
        input: Schema::declared(it.input_schema),
        output: it.output_schema.map(Schema::declared),
        hints: Hints {
            read_only: it.hints.read_only,
            destructive: it.hints.destructive,
            idempotent: it.hints.idempotent,
            open_world: it.hints.open_world,
        },
        extra: extra(it.extra, json)?,
    };
    ResourceInfo => Resource: |it, json| Resource {
        uri: it.uri,
        name: it.name,
        title: it.title,
        description: it.description,
        mime_type: it.mime_type,
        extra: extra(it.extra, json)?,
    };
    Prompt => Prompt: |it, json| Prompt {
        name: it.name,
        title: it.title,
        description: it.description,
        arguments: it.arguments.read(json)?,
        extra: extra(it.extra, json)?,
    };
    PromptArgument => PromptArgument: |it, json| PromptArgument {
        name: it.name,
        description: it.description,
        required: it.required,
        extra: extra(it.extra, json)?,
    };
    // A kind of need that only a newer host knows is left out.
    Need => Option<Need>: |it, json| {
        let (kind, extra) = (serde_json::from_value(it.kind.into()).ok(), extra(it.extra, json)?);
        kind.map(|kind| Need { kind, name: it.name, reason: it.reason, optional: it.optional, extra })
    };
    Content => Content: |it, json| Content {
        body: match it.body {
            wit::Body::Text(text) => Body::Text(text),
            wit::Body::Image(wit::Media { data, mime_type }) => Body::Image(Media { data, mime_type }),
            wit::Body::Audio(wit::Media { data, mime_type }) => Body::Audio(Media { data, mime_type }),
            wit::Body::Embedded(contents) => Body::Embedded(contents.read(json)?),
            wit::Body::Link(resource) => Body::Link(resource.read(json)?),
        },
        extra: extra(it.extra, json)?,
    };
    ResourceContents => ResourceContents: |it, json| ResourceContents {
        uri: it.uri,
        mime_type: it.mime_type,
        data: match it.data {
            wit::ResourceData::Text(text) => ResourceData::Text(text),
            wit::ResourceData::Blob(bytes) => ResourceData::Blob(bytes),
        },
        extra: extra(it.extra, json)?,
    };
    ToolResult => ToolResult: |it, json| ToolResult {
        content: it.content.read(json)?,
        structured: it.structured.map(|text| json.parse(&text, "its structured result is not JSON")).transpose()?,
        is_error: it.is_error,
        extra: extra(it.extra, json)?,
    };
    PromptResult => PromptResult: |it, json| PromptResult {
        description: it.description,
        messages: it.messages.read(json)?,
        extra: extra(it.extra, json)?,
    };
    Message => Message: |it, json| Message { from_user: it.role == wit::Role::User, content: it.content.read(json)? };
    Ask => Ask: |it, json| Ask {
        key: it.key,
        method: it.method,
        params: json.parse(&it.params, "an ask's params are not JSON")?,
    };
}
