//! MCP on standard input and output.

pub(super) mod decode;
pub(super) mod lines;
#[cfg(any(test, fuzzing))]
pub mod property;
mod transport;

use super::{Server, session::Session};
use anyhow::Result;
use rmcp::{ServiceExt, service::ServerInitializeError};
use std::sync::Arc;

/// Serves until the input has ended and its calls are answered, or the client stops reading for good.
pub async fn serve(server: Arc<Server>) -> Result<()> {
    let (input, output, _restore) = crate::platform::open_stdio()?;
    let (transport, writer) = transport::Stdio::new(input, output);
    let serve = async {
        match Session::boxed(server).serve(transport).await {
            Ok(service) => _ = service.waiting().await?,
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(error) => anyhow::bail!(error),
        }
        // The writer ends once the transport is gone and all is written.
        std::future::pending().await
    };
    tokio::select! {
        failed = serve => failed,
        written = tokio::spawn(writer) => match written? {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        },
    }
}
