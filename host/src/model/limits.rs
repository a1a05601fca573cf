//! The bounds that several modules share. `docs/configuration.md` states them for users.

use std::time::Duration;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

// Defaults that `wasmbay.toml` can change for a plugin.
pub const CALL_TIME: Duration = Duration::from_secs(30);
pub const TASK_TIME: Duration = Duration::from_secs(15 * 60);
pub const CALL_MEMORY: u64 = 256 * MIB as u64;
pub const STORED_BYTES: u64 = 64 * MIB as u64;

/// One message in, one result out.
pub const MESSAGE_BYTES: usize = 16 * MIB;
/// A command's arguments. The preview 1 adapter keeps them in a part of one 64 KiB page.
pub const ARGUMENT_BYTES: usize = 32 * KIB;
pub const RUNNING_CALLS: usize = 64;
pub const RUNNING_CALLS_PER_PLUGIN: usize = RUNNING_CALLS / 2;
pub const QUEUED_CALLS: usize = 1024;
/// The arguments of all waiting calls together.
pub const QUEUED_BYTES: usize = 256 * MIB;
/// How often one call may stop for input.
pub const INPUT_ROUNDS: usize = 32;

pub const PLUGIN_FILE_BYTES: u64 = 256 * MIB as u64;
/// A lock file, a key, a manifest or a signature.
pub const PACKAGE_DOCUMENT_BYTES: u64 = 4 * MIB as u64;
/// How long a download may go without a byte.
pub const DOWNLOAD_SILENCE: Duration = Duration::from_secs(60);
pub const COMPILE_TIME: Duration = Duration::from_secs(120);
pub const COMPILE_MEMORY: u64 = 4 << 30;
/// How long the first list waits for plugins that are still compiling.
pub const FIRST_LIST_WAIT: Duration = Duration::from_secs(5);
/// Tools, resources, templates, prompts and needs of one plugin, together.
pub const OFFERS_PER_PLUGIN: usize = 5000;
/// One schema, with its references inlined.
pub const SCHEMA_BYTES: usize = MIB;
pub const SCHEMA_DEPTH: usize = 48;
/// The child processes that check values against one plugin's schemas, and the memory of each.
pub const CHECKS_PER_PLUGIN: usize = 2;
pub const CHECK_MEMORY: u64 = 1 << 30;
/// In one result, or in the `extra`s of one description.
pub const JSON_VALUES: usize = 1_000_000;

// What one call can make the host hold.
pub const HANDLES: usize = 1024;
pub const HOST_CALL_BYTES: usize = 4 * MESSAGE_BYTES;
/// One write to a stream. A file's stream permits as much.
pub const WRITE_BYTES: usize = 64 * KIB;
/// Of all of a plugin's calls together, ended ones included: an `open` that hangs cannot be stopped.
pub const OPENS_IN_FLIGHT: usize = 16;
pub const LOG_BYTES: usize = 64 * KIB;
/// A plugin's log that `wasmbay dev` has yet to show.
pub const DEV_LOG_BYTES: u64 = 4 * MIB as u64;
pub const HTTP_REQUESTS_IN_FLIGHT: usize = 16;
pub const HTTP_HEADER_BYTES: usize = 64 * KIB;
pub const LAUNCHES: usize = 4;
pub const STORE_KEY_BYTES: usize = KIB;
pub const STORE_VALUE_BYTES: usize = 4 * MIB;

/// One statement's result. Rows past either are left out.
pub const SQL_ROWS: usize = 1000;
pub const SQL_RESULT_BYTES: usize = 2 * MIB;
/// The most that is read from a database at once.
pub const SQL_READ_BYTES: usize = 32 * MIB;
/// To one database, for one plugin or for the store.
pub const SQL_CONNECTIONS: usize = 8;
/// All SQLite statements together.
pub const SQLITE_MEMORY: usize = 512 * MIB;
