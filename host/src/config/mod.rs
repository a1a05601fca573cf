//! The home directory and `wasmbay.toml`.

pub mod comments;
pub mod disk;
mod edit;
mod file;
mod home;
mod hosts;
mod http;
pub mod lock;
mod needs;
pub mod pasted;
mod paths;
mod plugin;
mod salvage;
mod source;
mod startup;
pub mod toml;
mod units;
pub mod watcher;

pub use edit::{edit_plugin, revoke_all};
pub use file::{Config, SchemaMode, ToolMode};
pub use home::Home;
pub use hosts::{HostPattern, is_loopback};
pub use http::{HttpConfig, OAuthConfig, SecureUrl};
pub use paths::{expand_path, real_path, typed_path};
pub use plugin::{Database, EnvValue, PluginConfig, Secret};
pub use source::Source;
pub use startup::Startup;
