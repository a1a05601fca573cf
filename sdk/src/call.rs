//! The call in progress: progress, logs, its deadline, and tasks.
//!
//! A function that asks for input or becomes a task runs again from its start, in a fresh
//! instance. Wrap what must not happen twice in [`once`].

use crate::bindings::imports::call as host;
use crate::bindings::types::{Ask, InputRequest, Request, Stop};
use crate::{Error, ErrorKind, Result};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use std::{cell::RefCell, collections::BTreeMap, rc::Rc, time::Duration};

pub use crate::bindings::contract::call::Level;

#[derive(Default)]
struct Round {
    request: Option<Rc<Request>>,
    asks: Vec<Ask>,
    /// What [`once`] has computed in this round.
    computed: BTreeMap<String, Value>,
}

thread_local!(static ROUND: RefCell<Round> = RefCell::default());

/// Reports progress, if the client wants it. `done` must grow from one report to the next.
pub fn progress(done: f64, total: Option<f64>, message: &str) {
    host::progress(done, total, (!message.is_empty()).then_some(message));
}

/// Writes to the host's log, and to the client if it wants that level.
pub fn log(level: Level, message: &str) {
    host::log(level, message);
}

/// The time until the host stops this round.
pub fn time_left() -> Duration {
    Duration::from_millis(host::time_left())
}

/// Whether the client takes this kind of ask (see the constants in [`crate::ask`]), or `"tasks"`.
pub fn client_supports(feature: &str) -> bool {
    host::client_supports(feature)
}

/// Goes on as a task, with the longer deadline of one, if the client supports tasks.
pub fn prefer_task() -> Result<()> {
    if client_supports("tasks") { require_task() } else { Ok(()) }
}

/// Goes on as a task. A client that does not support tasks gets an error.
pub fn require_task() -> Result<()> {
    if host::is_task() { Ok(()) } else { Err(Error::of(ErrorKind::NeedsTask, "The call goes on as a task.")) }
}

/// Tells the clients that subscribed to one of this plugin's resources to read it again.
pub fn resource_updated(uri: &str) {
    host::resource_updated(uri);
}

/// Takes one of this plugin's tools or prompts off the caller's list, or puts it back, until the
/// host restarts. It can be called either way.
pub fn set_listed(name: &str, listed: bool) {
    host::set_listed(name, listed);
}

/// The `_meta` of the client's request, or `null`.
pub fn meta() -> Value {
    request().and_then(|request| request.meta.as_ref()?.parse().ok()).unwrap_or_default()
}

/// A text argument of the request. While completing one argument, these are the others.
pub fn argument(name: &str) -> Option<String> {
    let arguments: Value = request()?.arguments.parse().ok()?;
    Some(arguments.get(name)?.as_str()?.to_owned())
}

/// Computes a value in the first round that gets here, and recalls it in later ones.
/// The value travels through the client, which can read it but not change it.
pub fn once<T: Serialize + DeserializeOwned>(key: &str, compute: impl FnOnce() -> Result<T>) -> Result<T> {
    if let Some(value) = remembered().remove(key) {
        return Ok(serde_json::from_value(value)?);
    }
    let value = compute()?;
    let json = serde_json::to_value(&value)?;
    ROUND.with_borrow_mut(|round| round.computed.insert(key.into(), json));
    Ok(value)
}

fn remembered() -> Map<String, Value> {
    let mut values: Map<_, _> =
        request().and_then(|request| str::from_utf8(&request.state).ok()?.parse().ok()).unwrap_or_default();
    values.extend(ROUND.with_borrow(|round| round.computed.clone()));
    values
}

pub(crate) fn request() -> Option<Rc<Request>> {
    ROUND.with_borrow(|round| round.request.clone())
}

pub(crate) fn add_ask(ask: Ask) {
    ROUND.with_borrow_mut(|round| round.asks.push(ask));
}

pub(crate) fn run<T>(request: Request, function: impl FnOnce(&Request) -> T) -> T {
    let request = Rc::new(request);
    ROUND.set(Round { request: Some(request.clone()), ..Round::default() });
    function(&request)
}

pub(crate) fn stop(error: Error) -> Stop {
    let state = || Value::Object(remembered()).to_string().into_bytes();
    match error.kind() {
        ErrorKind::NeedsInput => Stop::NeedsInput(InputRequest { state: state(), asks: ROUND.take().asks }),
        ErrorKind::NeedsTask => Stop::NeedsTask(state()),
        _ => Stop::Failed(error.into_failure()),
    }
}
