use extism_pdk::{FnResult, Json, plugin_fn};
use serde::Deserialize;
use serde_json::{Value, json};

const TOOLS: &[&str] = if cfg!(feature = "ten-tools") {
    &["echo", "echo-b", "echo-c", "echo-d", "echo-e", "echo-f", "echo-g", "echo-h", "echo-i", "echo-spin"]
} else {
    &["echo"]
};

#[derive(Deserialize)]
pub struct Call {
    request: Request,
}

#[derive(Deserialize)]
struct Request {
    name: String,
    arguments: Arguments,
}

#[derive(Deserialize)]
struct Arguments {
    text: String,
}

#[plugin_fn]
pub fn list_tools() -> FnResult<Value> {
    let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } }, "required": ["text"] });
    let describe = |name| json!({ "name": name, "description": "Repeats the text.", "inputSchema": schema });
    Ok(json!({ "tools": TOOLS.iter().map(describe).collect::<Value>() }))
}

#[plugin_fn]
pub fn call_tool(Json(Call { request }): Json<Call>) -> FnResult<Value> {
    while std::hint::black_box(request.name.ends_with("-spin")) {}
    Ok(json!({ "content": [{ "type": "text", "text": format!("Echo: {}", request.arguments.text) }] }))
}
