//! JSON Schemas: checking values against the declared one, and mending it for clients.

mod checker;
mod inline;
mod portable;
#[cfg(any(test, fuzzing))]
pub mod property;
mod validate;
mod weight;

pub use checker::{Checker, SUBCOMMAND, Verdict, check_received};
pub use portable::{portable_input, portable_output};
pub use validate::{Side, Validator};
pub use weight::weigh;
