use super::{logging::Format, terminal::say};
use crate::catalog::Catalog;
use crate::config::Home;
use crate::dispatch::Dispatcher;
use crate::mcp::http::{Listener, TokenFiles};
use crate::mcp::{self, Server};
use anyhow::Result;
use serde_json::json;
use std::io::IsTerminal;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Args {
    /// Serve at http://ADDR/mcp, such as 127.0.0.1:8080; port 0 takes a free one
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// Ask for no token; for a loopback address only
    #[arg(long, requires = "http")]
    no_auth: bool,
    /// The form of the log on standard error [default: json with --http, unless it is a terminal]
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<Format>,
}

impl Args {
    pub fn is_http(&self) -> bool {
        self.http.is_some()
    }

    pub fn log_format(&self) -> Format {
        let is_service = self.is_http() && !std::io::stderr().is_terminal();
        self.log_format.unwrap_or(if is_service { Format::Json } else { Format::Text })
    }
}

pub async fn run(args: Args, home: Home) -> Result<()> {
    let stop = crate::platform::stop_signal()?;
    if !args.is_http() && std::io::stdin().is_terminal() {
        explain_to_a_person(&home);
    }
    if !home.has_default_config() && !home.config.exists() {
        tracing::warn!("{} does not exist, so nothing is granted", home.config.display());
    }
    let catalog = Catalog::open_for_calls(home)?;
    tokio::spawn(catalog.clone().watch());
    let dispatcher = Dispatcher::new(catalog);
    let server = Server::new(dispatcher.clone());
    let served = match &args.http {
        Some(address) => serve_http(server, address, !args.no_auth, stop).await,
        None => tokio::select! {
            served = mcp::stdio::serve(server) => served,
            () = stop => Ok(()),
        },
    };
    dispatcher.audit.flush();
    served
}

async fn serve_http(
    server: Arc<Server>,
    address: &str,
    authenticates: bool,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let token_file = TokenFiles::of(&server.dispatcher.catalog.home).owner;
    let listener = Listener::bind(server, address, authenticates).await?;
    match authenticates {
        true => tracing::info!(url = listener.url(), "listening; the owner's token is in {}", token_file.display()),
        false => tracing::info!(url = listener.url(), "listening; every program on this machine may call"),
    }
    say(listener.url())?;
    listener.serve(stop).await;
    Ok(())
}

fn explain_to_a_person(home: &Home) {
    let args: Vec<_> = ["serve".into()].into_iter().chain(home.flags()).collect();
    let entry = json!({ "mcpServers": { "wasmbay": { "command": home.executable, "args": args } } });
    eprintln!(
        "wasmbay is waiting for an MCP client on standard input. Press Ctrl-C to stop.\n\n\
         Your IDE starts it for you. Paste this into its mcp.json:\n\n{entry:#}\n\n\
         Then drop .wasm files into {}",
        home.plugins.display()
    );
}
