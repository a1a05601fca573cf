//! The names under which clients see tools and prompts.
//!
//! A name that two offers would have goes to neither, so that a newcomer can never take over
//! another plugin's calls. Each moves on to `<plugin>_<name>`, and if that clashes too, gets a hash.

use super::{Offer, Served};
use crate::model::{Caller, Description, Failure, FailureKind, text};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

pub const STATUS_TOOL: &str = "wasmbay_status";
pub const FIND_TOOL: &str = "wasmbay_find_tools";
pub const CALL_TOOL: &str = "wasmbay_call_tool";

/// Clients add a prefix of their own, and fail every request if one name is then past 64.
const MAX_LENGTH: usize = 48;
const HASH_LENGTH: usize = 8;
const ATTEMPTS: usize = 3;

#[derive(Default)]
pub struct Names {
    pub offers: BTreeMap<String, Offer>,
    /// Each refused name, with the names that its claimants have instead.
    contested: HashMap<String, Vec<String>>,
}

struct Claim<'a> {
    offer: Offer,
    declared: &'a str,
    /// The names that it tried, the current one last.
    tried: Vec<String>,
}

impl Names {
    pub(super) fn of_tools(plugins: &[&Arc<Served>]) -> Self {
        let claims =
            plugins.iter().flat_map(|served| claims(served, served.description().tools.iter().map(|tool| &tool.name)));
        Self::settle(claims.collect(), &[STATUS_TOOL, FIND_TOOL, CALL_TOOL])
    }

    pub(super) fn of_prompts(plugins: &[&Arc<Served>]) -> Self {
        let claims = plugins
            .iter()
            .flat_map(|served| claims(served, served.description().prompts.iter().map(|prompt| &prompt.name)));
        Self::settle(claims.collect(), &[])
    }

    fn settle(mut claims: Vec<Claim>, reserved: &[&str]) -> Self {
        let mut contested: HashMap<String, Vec<String>> =
            reserved.iter().map(|name| (name.to_string(), Vec::new())).collect();
        loop {
            let mut taken = HashSet::with_capacity(claims.len());
            let repeated = claims.iter().map(Claim::name).filter(|name| !taken.insert(*name));
            contested.extend(repeated.map(|name| (name.into(), Vec::new())));
            if !claims.iter().any(|claim| contested.contains_key(claim.name())) {
                break;
            }
            claims.retain_mut(|claim| !contested.contains_key(claim.name()) || claim.try_next());
        }
        let offers = claims.into_iter().map(|Claim { offer, mut tried, .. }| {
            let name = tried.pop().expect("a claim has a name");
            tried.into_iter().for_each(|refused| contested.entry(refused).or_default().push(name.clone()));
            (name, offer)
        });
        Self { offers: offers.collect(), contested }
    }

    pub fn get(&self, name: &str, caller: &Caller) -> Option<&Offer> {
        self.offers.get(name).filter(|offer| caller.sees(offer.served.id()))
    }

    /// Why there is no `noun` of this name.
    pub fn refusal(&self, noun: &str, name: &str, caller: &Caller) -> Failure {
        let is_visible = |name: &&String| self.get(name, caller).is_some();
        let choices: Vec<_> =
            self.contested.get(name).into_iter().flatten().filter(is_visible).map(|name| format!("`{name}`")).collect();
        let shown = text::clip(name, 200);
        FailureKind::Unknown.because(if choices.is_empty() {
            format!(
                "Unknown {noun} `{shown}`.{}",
                text::suggestion(name, self.offers.keys().filter(is_visible).map(String::as_str))
            )
        } else {
            format!("Several plugins offer a {noun} named `{shown}`. Use {}.", choices.join(" or "))
        })
    }
}

fn claims<'a>(served: &'a Arc<Served>, declared: impl Iterator<Item = &'a String>) -> impl Iterator<Item = Claim<'a>> {
    declared.enumerate().filter_map(|(index, declared)| {
        let mut claim = Claim { offer: Offer { served: served.clone(), index }, declared, tried: Vec::new() };
        let is_hidden = served.grants.config.hide.iter().any(|name| claim.goes_by(name));
        (!is_hidden && claim.try_next()).then_some(claim)
    })
}

impl Served {
    /// Why each entry of `hide` that matches nothing is a problem.
    pub fn idle_hides(self: &Arc<Self>) -> Vec<String> {
        let Description { tools, prompts, resources, templates, .. } = self.description();
        let names = tools.iter().map(|tool| &tool.name).chain(prompts.iter().map(|prompt| &prompt.name));
        let declared = names.chain(resources.iter().chain(templates).map(|resource| &resource.uri));
        let claim = |declared| Claim { offer: Offer { served: self.clone(), index: 0 }, declared, tried: Vec::new() };
        let idle = self.grants.config.hide.iter().filter(|name| !declared.clone().any(|it| claim(it).goes_by(name)));
        let explain = |name: &String| {
            let suggestion = text::suggestion(name, declared.clone().map(String::as_str));
            format!("wasmbay.toml hides `{name}`, but `{}` has nothing of that name.{suggestion}", self.id())
        };
        idle.map(explain).collect()
    }
}

impl Claim<'_> {
    fn goes_by(&self, name: &str) -> bool {
        self.declared == name || (0..ATTEMPTS).any(|attempt| self.candidate(attempt) == name)
    }

    fn name(&self) -> &str {
        self.tried.last().expect("a claim has a name")
    }

    fn try_next(&mut self) -> bool {
        let attempt = self.tried.len();
        self.tried.push(self.candidate(attempt));
        attempt < ATTEMPTS
    }

    fn candidate(&self, attempt: usize) -> String {
        let served = &self.offer.served;
        let own = served
            .grants
            .config
            .prefix
            .as_ref()
            .map_or_else(|| self.declared.into(), |prefix| format!("{prefix}_{}", self.declared));
        let id: &str = served.id();
        match attempt {
            0 => portable(&own, None),
            1 => portable(&format!("{id}_{own}"), None),
            _ => portable(&format!("{id}_{own}"), Some(&format!("{id}/{own}"))),
        }
    }
}

/// Only `A-Za-z0-9_-`, and short enough. Where that loses too much, a hash keeps names apart.
fn portable(name: &str, hashed: Option<&str>) -> String {
    let is_kept = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let mut portable = match name.chars().all(is_kept) {
        true => name.into(),
        false => name.split(|c| !is_kept(c)).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_"),
    };
    if hashed.is_some() || !name.is_ascii() || !(1..=MAX_LENGTH).contains(&portable.len()) {
        portable.truncate(MAX_LENGTH - HASH_LENGTH - 1);
        portable = format!("{portable}_{}", &blake3::hash(hashed.unwrap_or(name).as_bytes()).to_hex()[..HASH_LENGTH]);
    }
    portable
}

#[test]
fn names_are_portable_and_stay_apart() {
    assert_eq!(portable("date-diff", None), "date-diff");
    assert_eq!(portable("My Tool (1)_a.b/c", None), "My_Tool_1__a_b_c");
    let long = ["a", "b"].map(|end| portable(&("x".repeat(60) + end), None));
    assert!(long[0] != long[1] && long[0].len() == MAX_LENGTH);
    assert_ne!(portable("天气", None), portable("订单", None));
}
