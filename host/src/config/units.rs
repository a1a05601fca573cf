//! Times and sizes, as the config writes them.

use bytesize::ByteSize;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;
use std::time::Duration;

pub(super) fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let text = Value::deserialize(deserializer)?;
    let duration = text.as_str().and_then(|text| humantime::parse_duration(&text.to_lowercase()).ok());
    let usable = duration.filter(|duration| !duration.is_zero() && duration.as_secs() <= 24 * 3600);
    usable
        .ok_or_else(|| D::Error::custom(r#"write a time of up to a day with its unit, such as "500ms", "30s" or "2m""#))
}

pub(super) fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let text = Value::deserialize(deserializer)?;
    let size =
        text.as_str().filter(|text| text.ends_with(char::is_alphabetic)).and_then(|text| text.parse::<ByteSize>().ok());
    size.map(|size| size.0).ok_or_else(|| D::Error::custom(r#"write a size with its unit, such as "64MiB" or "1GiB""#))
}
