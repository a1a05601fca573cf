//! One call's way: look up, validate, admit, run, check the result. The CLI and MCP both take it.

mod admission;
pub mod audit;
mod builtin;
mod check;
mod denials;
mod lookup;
mod metrics;
pub mod report;
mod roster;

pub use denials::grant_command;
pub use roster::{Listed, Roster};

use crate::capability::Access;
use crate::catalog::{Catalog, Snapshot};
use crate::model::*;
use admission::Admission;
use audit::{Audit, Record};
use lookup::Route;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::watch;

pub struct Dispatcher {
    pub catalog: Arc<Catalog>,
    pub roster: Arc<Roster>,
    pub audit: Arc<Audit>,
    admission: Admission,
}

/// What a client asked for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Call {
    pub target: Target,
    /// An object.
    pub arguments: Value,
    /// The request's `_meta`, as JSON text.
    pub meta: Option<String>,
    pub round: Round,
    /// When the request had been read, if this round follows directly on that.
    #[serde(skip)]
    pub heard: Option<Instant>,
}

/// By the name or URI that clients see.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Target {
    Tool(String),
    Resource(String),
    Prompt(String),
    Completion { of_prompt: bool, name: String, argument: String, typed: String },
}

/// Where a call comes from.
#[derive(Clone)]
pub struct Origin {
    pub caller: Caller,
    pub client: Arc<dyn Client>,
    pub is_task: bool,
    /// Whether the client has left so much unread that no more results should be made for it.
    pub is_behind: Option<watch::Receiver<bool>>,
}

impl Origin {
    /// Returns whether it had to wait.
    async fn catch_up(&self, deadline: Instant) -> Result<bool, Failure> {
        let Some(mut is_behind) = self.is_behind.as_ref().filter(|it| *it.borrow()).cloned() else { return Ok(false) };
        let caught_up = Box::pin(tokio::time::timeout_at(deadline.into(), is_behind.wait_for(|it| !it))).await;
        caught_up.map(|_| true).map_err(|_| {
            FailureKind::TimedOut.because("The call timed out while the client read no results, and did not run.")
        })
    }
}

impl Call {
    pub fn new(target: Target, arguments: Object) -> Self {
        Self { target, arguments: arguments.into(), meta: None, round: Round::default(), heard: None }
    }
}

impl Dispatcher {
    pub fn new(catalog: Arc<Catalog>) -> Arc<Self> {
        let (roster, audit) = (Arc::new(Roster::new(catalog.clone())), Audit::new(&catalog.home));
        Arc::new(Self { catalog, roster, audit, admission: Admission::default() })
    }

    /// Runs one round of a call. Dropping the future stops it.
    pub async fn dispatch(&self, call: &Call, origin: &Origin) -> Outcome {
        match builtin::recognize(call, &self.catalog)? {
            None => self.run(call, origin).await,
            Some(builtin) => builtin.run(self, origin).await,
        }
    }

    async fn run(&self, call: &Call, origin: &Origin) -> Outcome {
        let mut record = self.audit.begin(&call.target, &origin.caller);

        let outcome = async {
            let (snapshot, route) = lookup::route(&self.catalog, call, &origin.caller).await?;
            record.resolved(route.offer.served.id(), route.declared());
            self.run_routed(call, origin, snapshot, route, &mut record).await
        }
        .await;
        record.finish(&outcome);
        outcome
    }

    async fn run_routed(
        &self,
        call: &Call,
        origin: &Origin,
        snapshot: Arc<Snapshot>,
        route: Route,
        record: &mut Record<'_>,
    ) -> Outcome {
        let request = check::request(call, &route)?;
        let now = Instant::now();
        let started = now.checked_sub(call.round.spent).unwrap_or(now);
        let served = &route.offer.served;
        let access = |grants| {
            Access::new(
                grants,
                origin.caller.clone(),
                origin.client.clone(),
                self.roster.clone(),
                started,
                origin.is_task,
            )
        };

        let (mut snapshot, mut current) = (snapshot, access(served.grants.clone()));
        let (request, was_checked_apart) = match request {
            Some(request) => (request, false),
            None => (Box::pin(self.check_apart(call, &route, origin, current.deadline())).await?, true),
        };
        let turn =
            self.admission.admit(served.id(), &origin.caller, request.arguments.len(), current.deadline()).await?;
        if origin.catch_up(current.deadline()).await? || turn.waited || was_checked_apart {
            // The grants may have been revoked in the meantime.
            snapshot = self.catalog.fresh();
            let grants = snapshot
                .served(served.id())
                .map(|served| served.grants.clone())
                .filter(|grants| grants.config.enabled && grants.standing == served.grants.standing);
            current = access(grants.ok_or_else(|| {
                FailureKind::Failed.because("The plugin was removed, replaced or disabled while the call waited.")
            })?);
        }
        let turn = Arc::new(turn);
        current.turn = Arc::downgrade(&turn) as _;
        let access = record.access.insert(Arc::new(current));
        let outcome = served.plugin.run(request, access.clone()).await;
        let outcome = check::outcome(outcome, &route, call, access.deadline()).await;
        drop(turn);

        denials::explain(outcome, access, served.description(), &snapshot, &self.catalog.home)
    }

    /// A check in a child process counts as a running call.
    async fn check_apart(
        &self,
        call: &Call,
        route: &Route,
        origin: &Origin,
        deadline: Instant,
    ) -> Result<Request, Failure> {
        let bytes = call.arguments.to_string().len();
        let _turn = self.admission.admit(route.offer.served.id(), &origin.caller, bytes, deadline).await?;
        check::request_apart(call, route, deadline).await
    }
}
