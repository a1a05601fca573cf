//! Properties of matching a URL against the granted hosts. Nothing is resolved or sent.

use super::policy::{Reach, reach};
use crate::config::{HostPattern, PluginConfig};
use crate::model::choices::Choices;
use url::Url;

const LABELS: [&str; 8] = ["example", "a", "A", "ba", "a-b", "ü", "xn--tda", "test"];
const ODD_PIECES: [&str; 12] = ["", ".", "..", "。", "%2e", "%2a", "＊", "*", "%2c", "1", "@", " "];

/// A pattern reads back as it prints, and matches by whole labels. Only a grant that says so reaches a private address.
pub fn hosts(bytes: &[u8]) -> Option<()> {
    let choices = &mut Choices::new(bytes);
    let (wildcard, granted, port) = (choices.pick(&["", "*."]), name(choices), choices.pick(&["", "", ":443", ":81"]));
    let typed = [wildcard, &granted, port].concat();
    let pattern: HostPattern = typed.parse().ok()?;
    assert_eq!(pattern.to_string().parse().as_ref(), Ok(&pattern), "{typed:?}");
    assert_eq!(pattern.to_string().contains('*'), typed.contains('*'), "{typed:?}");
    if granted.contains('*') || granted.rsplit(']').next()?.contains(':') {
        return None;
    }

    let other = name(choices);
    let joint = choices.pick(&[".", "", "@"]);
    let [before, after] = [[&other, joint, &granted], [&granted, joint, &other]].map(|parts| parts.concat());
    let asked = choices.pick(&[granted.clone(), format!("{granted}."), before, after]);
    let (scheme, asked_port) = (choices.pick(&["https", "http"]), choices.pick(&["", ":443", ":81"]));
    let url = Url::parse(&format!("{scheme}://{asked}{asked_port}/")).ok()?;
    let plain = Url::parse(&format!("http://{granted}/")).ok()?;
    let (ours, theirs) = (labels(&plain), labels(&url));
    let is_same_host = theirs.starts_with(&ours) && (theirs.len() == ours.len()) == wildcard.is_empty();
    let is_same_kind = plain.domain().is_some() == url.domain().is_some();
    let is_same_port = port.is_empty() || port == format!(":{}", url.port_or_known_default()?);
    let matches = pattern.matches(&url);
    assert_eq!(matches, is_same_host && is_same_kind && is_same_port, "{typed:?} and {url}");

    if let Ok(wider) = format!("*.{other}").parse::<HostPattern>() {
        assert!(!(matches && wider.covers(&pattern)) || wider.matches(&url), "{wider}, {typed:?} and {url}");
    }
    let public = PluginConfig { hosts: vec![pattern.clone()], ..PluginConfig::default() };
    let expected = if plain.domain().is_some() { Reach::Public } else { Reach::Private };
    assert_eq!(reach(&public, &url), matches.then_some(expected), "{typed:?} and {url}");
    let private = PluginConfig { private_hosts: vec![pattern], ..PluginConfig::default() };
    assert_eq!(reach(&private, &url), matches.then_some(Reach::Private), "{typed:?} and {url}");
    Some(())
}

fn name(choices: &mut Choices) -> String {
    let mut name = match choices.one_in(4) {
        true => choices.pick(&["127.0.0.1", "0x7f.1", "192.0.2.1", "[::1]", "[::ffff:127.0.0.1]"]).into(),
        false => (0..=choices.below(3)).map(|_| choices.pick(&LABELS)).collect::<Vec<_>>().join("."),
    };
    if choices.one_in(3) {
        choices.damage(&mut name, &ODD_PIECES);
    }
    name
}

/// From the top level down.
fn labels(url: &Url) -> Vec<&str> {
    url.host_str().unwrap_or_default().trim_end_matches('.').rsplit('.').collect()
}
