//! JSON Schemas: checking values against the declared one, and mending it for clients.

mod inline;
mod portable;
#[cfg(any(test, fuzzing))]
pub mod property;
mod validate;

pub use portable::{portable_input, portable_output};
pub use validate::Validator;
