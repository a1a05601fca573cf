//! Plain types that every layer shares.

#[cfg(any(test, fuzzing))]
pub mod choices;
mod content;
mod description;
mod digest;
mod id;
pub mod limits;
mod outcome;
mod surroundings;
pub mod text;

pub use {content::*, description::*, digest::*, id::*, outcome::*, surroundings::*};

pub type Object = serde_json::Map<String, serde_json::Value>;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
