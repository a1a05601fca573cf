//! From a name that a client used to the plugin that answers it.

use super::{Call, Target};
use crate::catalog::{Catalog, Found, Offer, STATUS_TOOL, Snapshot};
use crate::model::{Caller, Failure, FailureKind, Object, limits, text};
use std::sync::Arc;

pub struct Route {
    pub offer: Offer,
    pub to: Destination,
}

pub enum Destination {
    Tool,
    Prompt,
    Resource { is_template: bool, uri: String, variables: Object },
}

impl Route {
    /// The name, URI or template as the plugin declared it.
    pub fn declared(&self) -> &str {
        match self.to {
            Destination::Tool => &self.offer.tool().name,
            Destination::Prompt => &self.offer.prompt().name,
            Destination::Resource { is_template, .. } => &self.offer.resource(is_template).uri,
        }
    }
}

/// A call that comes before its plugin has loaded waits for it.
pub async fn route(
    catalog: &Arc<Catalog>,
    Call { target, heard, .. }: &Call,
    caller: &Caller,
) -> Result<(Arc<Snapshot>, Route), Failure> {
    let mut snapshot = heard.map_or_else(|| catalog.fresh(), |heard| catalog.fresh_since(heard));
    // It may take a load, and then a rebuild.
    for attempt in 0..2 {
        match find(&snapshot, target, caller) {
            Ok(route) if !route.offer.served.plugin.is_damaged() => return Ok((snapshot, route)),
            Ok(route) => catalog.rebuild(&route.offer.served),
            // The file may have been dropped a moment ago.
            Err(_) if attempt == 0 => _ = catalog.rescan(),
            Err(_) => break,
        }
        let is_usable =
            |now: &Snapshot| find(now, target, caller).is_ok_and(|route| !route.offer.served.plugin.is_damaged());
        let ready = catalog.wait_for(|now| !now.is_loading() || is_usable(now));
        snapshot = tokio::time::timeout(limits::CALL_TIME, ready).await.unwrap_or_else(|_| catalog.snapshot());
    }
    match find(&snapshot, target, caller) {
        Ok(route) => Ok((snapshot, route)),
        Err(failure) => Err(failure.kind.because(format!("{failure}{}", absent_plugins(&snapshot, caller)))),
    }
}

fn find(snapshot: &Snapshot, target: &Target, caller: &Caller) -> Result<Route, Failure> {
    let resource = |uri| {
        let found = snapshot.resources.resolve(uri, caller)?;
        Ok(Route {
            offer: found.offer,
            to: Destination::Resource { is_template: found.is_template, uri: found.uri, variables: found.variables },
        })
    };
    let (names, noun, name, to) = match target {
        Target::Tool(name) => (&snapshot.tools, "tool", name, Destination::Tool),
        Target::Prompt(name) | Target::Completion { of_prompt: true, name, .. } => {
            (&snapshot.prompts, "prompt", name, Destination::Prompt)
        }
        Target::Resource(uri) => return resource(uri),
        Target::Completion { name, .. } => {
            let Some(offer) = snapshot.resources.templates.get(name).filter(|offer| caller.sees(offer.served.id()))
            else {
                return resource(name).map_err(|_| {
                    FailureKind::Unknown.because(format!("Unknown resource template `{}`.", text::clip(name, 200)))
                });
            };
            return Ok(Route {
                offer: offer.clone(),
                to: Destination::Resource { is_template: true, uri: name.clone(), variables: Object::new() },
            });
        }
    };
    let offer = names.get(name, caller).ok_or_else(|| names.refusal(noun, name, caller))?;
    Ok(Route { offer: offer.clone(), to })
}

/// The plugins that might have offered a missing name.
fn absent_plugins(snapshot: &Snapshot, caller: &Caller) -> String {
    let absent = snapshot.plugins.iter().filter(|found| found.served.is_none() && caller.sees(&found.id));
    let states = absent.take(3).map(|found| match found.is_loading {
        true => format!(" The plugin `{}` is still compiling; try again shortly.", found.id),
        false => format!(" The plugin `{}` did not load; `{STATUS_TOOL}` says why.", found.id),
    });
    let is_off = |found: &Found| found.served.as_ref().is_some_and(|served| !served.grants.config.enabled);
    let may_be_why = snapshot.config_problem.is_some() && snapshot.plugins.iter().any(is_off);
    states.chain(may_be_why.then(|| format!(" The config is invalid; `{STATUS_TOOL}` says more."))).collect()
}
