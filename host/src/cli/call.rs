use super::terminal::say;
use crate::catalog::Catalog;
use crate::config::Home;
use crate::dispatch::{Call, Dispatcher, Origin, Target};
use crate::model::*;
use anyhow::{Context, Result, bail};
use std::io::{IsTerminal, Read};
use std::process::ExitCode;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Args {
    /// The name that `wasmbay list` shows
    tool: String,
    /// The arguments as a JSON object, or - to read them from standard input
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    /// Print the whole MCP result, with its images and structured content
    #[arg(long)]
    json: bool,
}

/// Shows progress to a person.
struct Shell;

impl Client for Shell {
    fn progress(&self, done: f64, total: Option<f64>, message: Option<String>) {
        if std::io::stderr().is_terminal() {
            let total = total.map(|total| format!("/{total}")).unwrap_or_default();
            eprintln!("[{done}{total}] {}", text::line(&message.unwrap_or_default()));
        }
    }
}

pub async fn run(mut args: Args, home: Home) -> Result<ExitCode> {
    if args.arguments == "-" {
        let input = std::io::stdin().take(limits::MESSAGE_BYTES as u64 + 1);
        args.arguments = std::io::read_to_string(input).context("standard input is not UTF-8 text")?;
    }
    if args.arguments.len() > limits::MESSAGE_BYTES {
        bail!("the arguments are larger than the limit of {}", bytesize::ByteSize(limits::MESSAGE_BYTES as u64));
    }
    let arguments = serde_json::from_str(args.arguments.trim_start_matches('\u{feff}'));
    let arguments =
        arguments.context(r#"the arguments must be a JSON object, quoted for your shell, such as '{"text": "hi"}'"#)?;

    let dispatcher = Dispatcher::new(Catalog::open_for_calls(home)?);
    if !dispatcher.catalog.snapshot().tools.offers.contains_key(&args.tool) {
        // A client's call waits only so long, but to give up here would also stop the compiler.
        dispatcher.catalog.loaded().await;
    }
    let origin = Origin { caller: Caller::default(), client: Arc::new(Shell), is_task: false, is_behind: None };
    let outcome = dispatcher.dispatch(&Call::new(Target::Tool(args.tool), arguments), &origin).await;
    dispatcher.audit.flush();
    let result = match outcome {
        Ok(Reply::Tool(result)) => result,
        Err(Stop::Failed(failure)) => {
            ToolResult::error(failure.message.replace(crate::catalog::STATUS_TOOL, "wasmbay list"))
        }
        _ => ToolResult::error("This tool asks for input or runs as a task, so call it from an MCP client."),
    };
    let code = if result.is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS };
    if args.json {
        say(format!("{:#}", crate::mcp::tool_result_json(result)))?;
    } else {
        let text = result.content.into_iter().map(as_text).collect::<Vec<_>>().join("\n");
        if result.is_error { bail!(text) } else { say(text)? }
    }
    Ok(code)
}

fn as_text(content: Content) -> String {
    let binary = |kind: &str, bytes: &[u8]| format!("[{kind}, {} bytes; --json prints them]", bytes.len());
    match content.body {
        Body::Text(text) | Body::Embedded(ResourceContents { data: ResourceData::Text(text), .. }) => text,
        Body::Image(media) | Body::Audio(media) => binary(&media.mime_type, &media.data),
        Body::Embedded(ResourceContents { data: ResourceData::Blob(bytes), uri, .. }) => binary(&uri, &bytes),
        Body::Link(link) => format!("{}: {}", link.name, link.uri),
    }
}
