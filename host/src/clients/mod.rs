//! MCP clients: registering wasmbay in their files, and trying what is registered there.

mod edit;
mod entry;
mod file;
pub mod handshake;
mod known;
mod program;
#[cfg(any(test, fuzzing))]
pub mod property;
mod registered;
mod syntax;

pub use entry::{Remote, TOKEN_VARIABLE, Wanted};
pub use file::ClientFile;
pub use known::Client;
pub use program::{Program, is_fleeting};
pub use registered::{Launch, Registered};

/// The name of wasmbay's entry among a client's servers.
const NAME: &str = "wasmbay";
