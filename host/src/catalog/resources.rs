//! The URIs under which clients see resources.
//!
//! A URI that several plugins could answer goes to none of them. `wasmbay://<plugin>/<uri>` always
//! names one plugin's.

use super::{Offer, Served, template};
use crate::model::{Caller, Failure, FailureKind, Object, PluginId, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

const ESCAPED_IN_ID: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Default)]
pub struct Resources {
    pub fixed: BTreeMap<String, Offer>,
    pub templates: BTreeMap<String, Offer>,
    declared: HashMap<String, Vec<Offer>>,
    declared_templates: Vec<Offer>,
    /// Their places in that list, by the length and the text of what comes before their first variable.
    beginnings: BTreeMap<usize, HashMap<String, Vec<usize>>>,
}

/// The one resource or template that answers a URI.
pub struct Match {
    pub offer: Offer,
    pub is_template: bool,
    /// The URI as the plugin knows it.
    pub uri: String,
    pub variables: Object,
}

pub fn qualified_uri(plugin: &PluginId, uri: &str) -> String {
    format!("wasmbay://{}/{uri}", utf8_percent_encode(plugin, ESCAPED_IN_ID))
}

impl Offer {
    pub fn resource(&self, is_template: bool) -> &crate::model::Resource {
        let description = self.served.description();
        if is_template { &description.templates[self.index] } else { &description.resources[self.index] }
    }
}

impl Resources {
    pub(super) fn new(plugins: &[&Arc<Served>]) -> Self {
        let mut resources = Self::default();
        let mut template_counts = HashMap::<String, usize>::new();
        for &served in plugins {
            let is_shown = |uri: &String| !served.grants.config.hide.contains(uri);
            let offer = |index| Offer { served: served.clone(), index };
            for (index, resource) in
                served.description().resources.iter().enumerate().filter(|(_, it)| is_shown(&it.uri))
            {
                resources.declared.entry(resource.uri.clone()).or_default().push(offer(index));
            }
            for (index, resource) in
                served.description().templates.iter().enumerate().filter(|(_, it)| is_shown(&it.uri))
            {
                *template_counts.entry(template::shape(&resource.uri)).or_default() += 1;
                let beginning = template::beginning(&resource.uri);
                let alike = resources.beginnings.entry(beginning.len()).or_default().entry(beginning.into());
                alike.or_default().push(resources.declared_templates.len());
                resources.declared_templates.push(offer(index));
            }
        }
        let exposed = |offer: &Offer, uri: &str, is_shared| {
            (if is_shared { qualified_uri(offer.served.id(), uri) } else { uri.into() }, offer.clone())
        };
        let fixed = resources.declared.iter().flat_map(|(uri, offers)| {
            let is_shared = offers.len() > 1 || resources.matches(uri).len() > 1;
            offers.iter().map(move |offer| exposed(offer, uri, is_shared))
        });
        resources.fixed = fixed.collect();
        let templates = resources.declared_templates.iter().map(|offer| (&offer.resource(true).uri, offer));
        resources.templates =
            templates.map(|(uri, offer)| exposed(offer, uri, template_counts[&template::shape(uri)] > 1)).collect();
        resources
    }

    pub fn resolve(&self, uri: &str, caller: &Caller) -> Result<Match, Failure> {
        let qualified = uri.strip_prefix("wasmbay://").and_then(|rest| rest.split_once('/'));
        let mut matches = self.matches(qualified.map_or(uri, |(_, inner)| inner));
        matches.retain(|found| {
            let id = found.offer.served.id();
            caller.sees(id)
                && qualified.is_none_or(|(plugin, _)| percent_decode_str(plugin).decode_utf8_lossy() == **id)
        });
        let shown = text::clip(uri, 200);
        match matches.len() {
            0 => Err(FailureKind::Unknown.because(format!("Unknown resource `{shown}`."))),
            1 => Ok(matches.remove(0)),
            _ => {
                let choices: Vec<_> = matches
                    .iter()
                    .map(|found| format!("`{}`", qualified_uri(found.offer.served.id(), &shown)))
                    .collect();
                Err(FailureKind::InvalidArguments
                    .because(format!("Several plugins offer `{shown}`. Use {}.", choices.join(" or "))))
            }
        }
    }

    /// At most one match for each plugin: its fixed resource, or else its first template that fits.
    fn matches(&self, uri: &str) -> Vec<Match> {
        let found = |offer: &Offer, is_template, variables| Match {
            offer: offer.clone(),
            is_template,
            uri: uri.into(),
            variables,
        };
        let mut matches: Vec<_> =
            self.declared.get(uri).into_iter().flatten().map(|offer| found(offer, false, Object::new())).collect();
        let mut answered: HashSet<_> = matches.iter().map(|known| known.offer.served.id().clone()).collect();
        let alike = self.beginnings.iter().filter_map(|(length, places)| places.get(uri.get(..*length)?));
        for offer in alike.flatten().collect::<BTreeSet<_>>().into_iter().map(|at| &self.declared_templates[*at]) {
            if !answered.contains(offer.served.id())
                && let Some(variables) = template::variables(&offer.resource(true).uri, uri)
            {
                answered.insert(offer.served.id().clone());
                matches.push(found(offer, true, variables));
            }
        }
        matches
    }
}
