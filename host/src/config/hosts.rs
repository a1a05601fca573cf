//! The patterns in `hosts` and `private_hosts`.

use serde::Deserialize;
use std::{fmt, str::FromStr};
use url::{Host, Url};

/// `*`, `*.example.com`, a name or an address, with an optional port. No port means any.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct HostPattern {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Debug, Clone, PartialEq)]
enum Hosts {
    Any,
    /// The names under this one, but not itself.
    Under(String),
    Exactly(Host),
}

impl HostPattern {
    pub fn matches(&self, url: &Url) -> bool {
        let same_host = match (&self.hosts, url.host().map(|host| without_root_dot(host.to_owned()))) {
            (Hosts::Any, host) => host.is_some(),
            (Hosts::Under(parent), Some(Host::Domain(name))) => {
                name.strip_suffix(parent).is_some_and(|sub| sub.ends_with('.'))
            }
            (Hosts::Exactly(granted), Some(host)) => *granted == host,
            _ => false,
        };
        same_host && self.port.is_none_or(|port| Some(port) == url.port_or_known_default())
    }

    /// Whether every host that `other` matches is matched by this one, on some port.
    pub fn covers(&self, other: &Self) -> bool {
        match (&self.hosts, &other.hosts) {
            (Hosts::Under(parent), Hosts::Under(name) | Hosts::Exactly(Host::Domain(name)))
                if name.ends_with(&format!(".{parent}")) =>
            {
                true
            }
            (ours, theirs) => *ours == Hosts::Any || ours == theirs,
        }
    }

    pub fn is_address(&self) -> bool {
        matches!(self.hosts, Hosts::Exactly(Host::Ipv4(_) | Host::Ipv6(_)))
    }
}

impl FromStr for HostPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || match Url::parse(text).ok().filter(Url::has_host) {
            Some(url) => {
                format!("grant a host, not a URL: write {:?}", url.authority().rsplit('@').next().unwrap_or_default())
            }
            None => {
                format!(r#"{text:?} is not a host; write "api.example.com", "*.example.com", "*" or "127.0.0.1:8080""#)
            }
        };
        let (host, port) = match text.trim().rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().map_err(|_| invalid())?)),
            None => (text.trim(), None),
        };
        let parse = |host: &str| Host::parse(host).ok().filter(is_plain).map(without_root_dot).ok_or_else(invalid);
        let hosts = match host.strip_prefix("*.").map(parse).transpose()? {
            Some(Host::Domain(parent)) => Hosts::Under(parent),
            Some(_) => return Err(invalid()),
            None if host == "*" => Hosts::Any,
            None => Hosts::Exactly(parse(host)?),
        };
        Ok(Self { hosts, port })
    }
}

impl TryFrom<String> for HostPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hosts {
            Hosts::Any => write!(formatter, "*"),
            Hosts::Under(parent) => write!(formatter, "*.{parent}"),
            Hosts::Exactly(host) => write!(formatter, "{host}"),
        }?;
        self.port.map_or(Ok(()), |port| write!(formatter, ":{port}"))
    }
}

/// Judged once decoded, since a pattern is saved as it prints: `%2a` would become `*`, and `10.0.0.1..` an address.
fn is_plain(host: &Host) -> bool {
    let Host::Domain(name) = host else { return true };
    let mut labels = name.strip_suffix('.').unwrap_or(name).split('.');
    labels.all(|label| !label.is_empty() && !label.contains(['*', ',']))
}

fn without_root_dot(host: Host) -> Host {
    match host {
        Host::Domain(name) => Host::Domain(name.trim_end_matches('.').into()),
        address => address,
    }
}

/// Whether the URL names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}
