//! What a plugin offers and needs. It is cached, so that listing runs no plugin code.

use super::{Digest, Object};
use serde::{Deserialize, Serialize};

/// Further fields of the matching MCP object, as the plugin gave them.
pub type Extra = Option<Box<Object>>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub kind: Kind,
    pub name: String,
    pub version: String,
    pub summary: Option<String>,
    pub tools: Vec<Tool>,
    pub resources: Vec<Resource>,
    pub templates: Vec<Resource>,
    pub prompts: Vec<Prompt>,
    pub needs: Vec<Need>,
    /// What the plugin has but the host cannot offer.
    pub skipped: Vec<Skipped>,
    /// Of the very bytes that were compiled.
    pub digest: Digest,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Contract,
    /// Any other component that exports functions.
    Plain,
    /// A program, and nothing else.
    Command,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub input: Schema,
    pub output: Option<Schema>,
    pub hints: Hints,
    pub extra: Extra,
}

/// A JSON Schema, as JSON text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// What values are checked against.
    pub declared: String,
    /// The form that every client accepts. An output schema may have none.
    pub portable: Option<String>,
    /// What checking a value against it may cost, level by level.
    pub weights: Vec<Weight>,
}

/// Steps for each value, and for each byte of its text.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Weight(pub u32, pub u32);

impl Schema {
    pub fn declared(declared: String) -> Self {
        Self { declared, ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Hints {
    pub read_only: Option<bool>,
    pub destructive: Option<bool>,
    pub idempotent: Option<bool>,
    pub open_world: Option<bool>,
}

/// A resource, a resource template, or a link to a resource.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub uri: String,
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub mime_type: Option<String>,
    pub extra: Extra,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub arguments: Vec<PromptArgument>,
    pub extra: Extra,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PromptArgument {
    pub name: String,
    pub description: Option<String>,
    pub required: bool,
    pub extra: Extra,
}

/// A hint for `wasmbay grant` and for messages. Only `wasmbay.toml` grants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Need {
    pub kind: NeedKind,
    /// `None` leaves the choice to the user.
    pub name: Option<String>,
    pub reason: Option<String>,
    pub optional: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extra: Extra,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NeedKind {
    Read,
    Write,
    Host,
    PrivateHost,
    Secret,
    Env,
    Database,
    Launch,
    Setting,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}
