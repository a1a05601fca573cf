//! The sessions of clients with a handshake. rmcp's own belong to nobody, have no limit, take no
//! batches, and send a call's log to a stream that the client need not have open.

mod link;
mod visit;

pub use visit::Visit;

use super::{Gateway, Refused, auth::Identity};
use crate::config::{HttpConfig, disk};
use crate::mcp::session::Session;
use crate::model::Caller;
use http::StatusCode;
use link::Link;
use rmcp::ServiceExt;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio_util::sync::CancellationToken;

pub const SESSION_ID: &str = "mcp-session-id";

#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, Arc<Open>>>);

struct Open {
    id: String,
    caller: Caller,
    link: Arc<Link>,
    closed: CancellationToken,
    /// How many requests are open on it, and when the last one ended.
    activity: Mutex<(usize, Instant)>,
}

impl Sessions {
    pub fn open(&self, gateway: &Arc<Gateway>, identity: &Identity, config: &HttpConfig) -> Result<Visit, Refused> {
        let mut sessions = self.0.lock().unwrap();
        make_room(&mut sessions, &identity.caller, config)?;
        let (link, transport) = Link::new(identity.caller.clone(), gateway.draining.child_token());
        let open = Arc::new(Open {
            id: disk::random_hex(),
            caller: identity.caller.clone(),
            link,
            closed: identity.revoked.child_token(),
            activity: Mutex::new((0, Instant::now())),
        });
        sessions.insert(open.id.clone(), open.clone());

        let (visit, gateway, timeout) = (Visit::new(open.clone()), gateway.clone(), config.session_timeout);
        tokio::spawn(async move {
            let handler = Session::boxed(gateway.server.clone());
            // Dropping the service cancels its calls.
            if let Ok(_service) = handler.serve_with_ct(transport, open.closed.child_token()).await {
                open.closed.run_until_cancelled(open.idle_for(timeout)).await;
            }
            gateway.sessions.0.lock().unwrap().remove(&open.id);
        });
        Ok(visit)
    }

    /// To another caller, or the same one with other plugins, a session does not exist.
    pub fn visit(&self, id: &str, caller: &Caller) -> Result<Visit, Refused> {
        let sessions = self.0.lock().unwrap();
        let open = sessions.get(id).filter(|open| open.caller == *caller && !open.closed.is_cancelled());
        open.cloned().map(Visit::new).ok_or_else(gone)
    }

    pub fn close(&self, visit: &Visit) {
        visit.open.closed.cancel();
        self.0.lock().unwrap().remove(&visit.open.id);
    }
}

/// Many clients never close a session, so at a limit the caller's own longest idle one gives way.
fn make_room(sessions: &mut HashMap<String, Arc<Open>>, caller: &Caller, config: &HttpConfig) -> Result<(), Refused> {
    let own: Vec<_> = sessions.values().filter(|open| open.caller.name == caller.name).collect();
    let refused = if own.len() >= config.max_sessions_per_caller.get() {
        Refused::over_limit(StatusCode::TOO_MANY_REQUESTS, "You have too many sessions.", "max_sessions_per_caller")
    } else if sessions.len() >= config.max_sessions.get() {
        Refused::over_limit(StatusCode::SERVICE_UNAVAILABLE, "The server has too many sessions.", "max_sessions")
    } else {
        return Ok(());
    };
    let idle = own.into_iter().filter_map(|open| Some((open.idle_since()?, open)));
    let oldest = idle.min_by_key(|(since, _)| *since).ok_or(refused)?.1.clone();
    oldest.closed.cancel();
    sessions.remove(&oldest.id);
    Ok(())
}

impl Open {
    fn idle_since(&self) -> Option<Instant> {
        let (requests, last_ended) = *self.activity.lock().unwrap();
        (requests == 0).then_some(last_ended)
    }

    async fn idle_for(&self, timeout: Duration) {
        while let Some(rest) = timeout.checked_sub(self.idle_since().map(|since| since.elapsed()).unwrap_or_default()) {
            tokio::time::sleep(rest).await;
        }
    }
}

fn gone() -> Refused {
    Refused::new(StatusCode::NOT_FOUND, "There is no such session. Begin a new one with `initialize`.")
}
