//! An MCP server whose tools are sandboxed WebAssembly plugins.
//!
//! Imports point one way, down this list. `docs/architecture.md` follows a call through it.

pub mod cli;
#[cfg(any(test, fuzzing))]
pub mod properties;

pub mod author;
pub mod clients;
pub mod mcp;
pub mod package;

pub mod dispatch;

pub mod catalog;

pub mod plugin;

pub mod sandbox;

pub mod capability;

pub mod config;

pub mod model;

pub mod platform;
