//! The Model Context Protocol, on rmcp, whose types stay in this module.

// Logging, sampling and roots are deprecated in the newest revision, and part of the older ones.
#![expect(deprecated)]

mod asks;
mod client;
mod conversation;
mod errors;
mod events;
pub mod http;
mod lists;
mod results;
mod revision;
mod seal;
mod session;
pub mod stdio;
mod tasks;

pub use results::tool_result_json;

use crate::config::SchemaMode;
use crate::dispatch::Dispatcher;
use crate::model::Caller;
use revision::Revision;
use seal::Seal;
use std::sync::Arc;
use tokio_util::task::TaskTracker;

/// What all connections share.
pub struct Server {
    pub dispatcher: Arc<Dispatcher>,
    seal: Seal,
    /// The tasks that this host is running.
    tasks: TaskTracker,
}

impl Server {
    pub fn new(dispatcher: Arc<Dispatcher>) -> Arc<Self> {
        Arc::new(Self { seal: Seal::new(&dispatcher.catalog.home), tasks: TaskTracker::new(), dispatcher })
    }

    /// The tool, if clients must repeat some of its arguments in `Mcp-Param-*` headers.
    fn tool_with_headers(&self, name: &str, caller: &Caller) -> Option<rmcp::model::Tool> {
        let snapshot = self.dispatcher.catalog.snapshot();
        let tool = snapshot.tools.get(name, caller)?.tool();
        let listed = || lists::tool(name, tool, SchemaMode::Portable, Revision::V2026_07_28);
        tool.input.declared.contains("x-mcp-header").then(listed)
    }
}
