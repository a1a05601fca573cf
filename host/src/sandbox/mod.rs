//! The engine, the compile cache, and one call inside its limits.

mod ahead;
pub mod bindings;
pub mod cache;
mod call;
mod code;
pub mod compiler;
pub mod dev_log;
mod engine;
mod functions;
mod imports;
mod limiter;
mod output;
mod schedule;
mod state;
mod wasi;

pub use call::Call;
pub use code::{Code, instantiate};
pub use engine::{Layout, Sandbox};
pub use functions::Functions;
pub use state::State;
