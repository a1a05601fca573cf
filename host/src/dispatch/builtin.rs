//! The host's own tools. None of them can add a plugin or widen a grant.

use super::{Call, Dispatcher, Listed, Origin, Target, report::Report};
use crate::catalog::{CALL_TOOL, Catalog, FIND_TOOL, STATUS_TOOL};
use crate::config::ToolMode;
use crate::model::*;
use crate::plugin::schema::Validator;
use serde_json::{Value, json};
use std::sync::{LazyLock, OnceLock};

const FOUND_BY_DEFAULT: usize = 10;

struct Definition {
    tool: Tool,
    validator: OnceLock<Validator>,
}

static DEFINITIONS: LazyLock<[Definition; 3]> = LazyLock::new(|| {
    let define = |name: &str, description: &str, read_only: bool, schema: Value| Definition {
        tool: Tool {
            name: name.into(),
            description: Some(description.into()),
            input: Schema { portable: Some(schema.to_string()), ..Schema::declared(schema.to_string()) },
            hints: Hints { read_only: Some(read_only), open_world: Some(!read_only), ..Hints::default() },
            ..Tool::default()
        },
        validator: OnceLock::new(),
    };
    let status = json!({ "type": "object", "properties": {} });
    let find = json!({
        "type": "object",
        "properties": {
            "query": { "type": "string", "maxLength": 1000, "description": "Words for what you want to do. Leave it out to browse." },
            "limit": { "type": "integer", "minimum": 1, "maximum": 100, "default": FOUND_BY_DEFAULT },
        },
    });
    let call = json!({
        "type": "object",
        "properties": {
            "name": { "type": "string", "description": "The tool's name." },
            "arguments": { "type": "object", "properties": {}, "additionalProperties": true, "description": "As its input schema says." },
        },
        "required": ["name"],
        "additionalProperties": false,
    });
    [
        define(
            STATUS_TOOL,
            "Lists wasmbay's plugins: which are loaded, which failed and why, and what they still need granted.",
            true,
            status,
        ),
        define(
            FIND_TOOL,
            &format!(
                "Searches all of this server's tools, new ones included, and gives their input schemas. Run one with `{CALL_TOOL}`."
            ),
            true,
            find,
        ),
        define(CALL_TOOL, &format!("Calls a tool that `{FIND_TOOL}` found."), false, call),
    ]
});

pub fn listed(name: &str) -> Listed<'static, Tool> {
    let tool = &DEFINITIONS.iter().find(|definition| definition.tool.name == name).expect("a built-in tool").tool;
    (&tool.name, tool)
}

pub enum Builtin {
    Status,
    Find { query: String, limit: usize },
    Call(Box<Call>),
}

pub fn recognize(call: &Call, catalog: &Catalog) -> Result<Option<Builtin>, Failure> {
    let name = match &call.target {
        Target::Tool(name) if name == STATUS_TOOL => return Ok(Some(Builtin::Status)),
        Target::Tool(name)
            if [FIND_TOOL, CALL_TOOL].contains(&name.as_str())
                && catalog.snapshot().config.tools != ToolMode::Direct =>
        {
            name
        }
        _ => return Ok(None),
    };
    let Definition { tool, validator } =
        DEFINITIONS.iter().find(|definition| definition.tool.name == *name).expect("a built-in tool");
    let validator =
        validator.get_or_init(|| Validator::new(&tool.input.declared.parse().expect("JSON")).expect("a valid schema"));
    let arguments = validator.check_arguments(&call.arguments).map_err(super::check::invalid)?;
    let text = |key| arguments[key].as_str().unwrap_or_default().to_owned();
    Ok(Some(match name.as_str() {
        FIND_TOOL => Builtin::Find {
            query: text("query"),
            limit: arguments["limit"].as_f64().map_or(FOUND_BY_DEFAULT, |limit| limit as usize),
        },
        // Each level of nesting would take stack, and a copy of the arguments.
        _ if text("name") == CALL_TOOL => {
            return Err(super::check::invalid(format!("`name` must be a tool that `{FIND_TOOL}` found, not this one")));
        }
        _ => Builtin::Call(Box::new(Call {
            target: Target::Tool(text("name")),
            arguments: arguments.get("arguments").cloned().unwrap_or(json!({})),
            meta: call.meta.clone(),
            round: call.round.clone(),
            heard: call.heard,
        })),
    }))
}

impl Builtin {
    pub async fn run(self, dispatcher: &Dispatcher, origin: &Origin) -> Outcome {
        let catalog = &dispatcher.catalog;
        let current = async || {
            catalog.rescan();
            _ = tokio::time::timeout(limits::FIRST_LIST_WAIT, catalog.loaded()).await;
            catalog.snapshot()
        };
        let text = match self {
            Self::Status => Report::new(&*current().await, &catalog.home, &origin.caller).to_string(),
            Self::Find { query, limit } => {
                find(dispatcher.roster.findable_tools(&*current().await, &origin.caller), &query, limit)
            }
            Self::Call(call) => {
                return match Box::pin(dispatcher.dispatch(&call, origin)).await {
                    // The tool that the client called does exist, and the model should read why this one does not.
                    Err(Stop::Failed(failure)) if failure.kind == FailureKind::Unknown => {
                        Err(FailureKind::NotFound.because(failure).into())
                    }
                    outcome => outcome,
                };
            }
        };
        Ok(Reply::Tool(ToolResult::text(text)))
    }
}

/// Ranks by the query's words: a rare word counts more than a common one, and more in a name.
fn find(tools: Vec<Listed<Tool>>, query: &str, limit: usize) -> String {
    let query = query.to_lowercase();
    let words: Vec<_> = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let lower = |text: &Option<String>| text.as_deref().unwrap_or_default().to_lowercase();
    let texts: Vec<_> = tools
        .iter()
        .map(|(name, tool)| (name.to_lowercase(), lower(&tool.title) + " " + &lower(&tool.description)))
        .collect();
    let mut scores: Vec<f64> = texts.iter().map(|(name, _)| if *name == query.trim() { 1e6 } else { 0.0 }).collect();
    for word in &words {
        let stem = word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word);
        let hits: Vec<_> = texts
            .iter()
            .map(|(name, about)| 3.0 * f64::from(name.contains(stem)) + f64::from(about.contains(stem)))
            .collect();
        let rarity = (1.0 + tools.len() as f64 / hits.iter().filter(|hit| **hit > 0.0).count().max(1) as f64).ln();
        scores.iter_mut().zip(hits).for_each(|(score, hit)| *score += hit * rarity);
    }
    let mut ranked: Vec<_> =
        scores.into_iter().zip(&tools).filter(|(score, _)| *score > 0.0 || words.is_empty()).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let entry = |(_, (name, tool)): &(f64, &Listed<Tool>)| json!({ "name": name, "description": tool.description, "inputSchema": tool.input.declared.parse::<Value>().ok() });
    json!({ "tools": ranked.iter().take(limit).map(entry).collect::<Vec<_>>(), "matches": ranked.len(), "total": tools.len() }).to_string()
}
