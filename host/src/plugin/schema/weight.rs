//! An upper bound on the work of a check, known before it starts. A step is about a nanosecond.

use super::inline::{Applies, applies};
use crate::model::{Object, Weight};
use jsonschema_regex::{split_leading_lookaheads, to_standard_regex};
use regex_automata::nfa::thompson::NFA;
use serde_json::Value;
use std::collections::HashMap;

/// What a check may take on a thread that serves others too.
const STEPS: u64 = 1 << 24;
/// A schema's text and its patterns' automata, if they are to be built and kept in the host.
const BUILT_BYTES: usize = 256 << 10;
/// How deep into a value a recursive schema is weighed.
const LEVELS: usize = 24;
const UNBOUNDED: Weight = Weight(u32::MAX, u32::MAX);
const ANNOTATIONS: [&str; 7] = ["title", "description", "default", "examples", "$comment", "$defs", "definitions"];

/// A weight for each level of a value, the last also for all that lie deeper. With none, no check is light.
pub fn weigh(root: &Value) -> Vec<Weight> {
    let is_old = |dialect: &str| !dialect.contains("2020-12") && !dialect.contains("2019-09");
    let mut scale = Scale {
        root,
        asserts_formats: root["$schema"].as_str().is_some_and(is_old),
        built_bytes: root.to_string().len(),
        known: HashMap::new(),
        patterns: HashMap::new(),
    };
    let mut weights: Vec<_> = (0..LEVELS).map(|level| scale.schema(root, level)).collect();
    weights.extend((weights.last() != Some(&Weight(0, 0))).then_some(UNBOUNDED));
    while matches!(weights[..], [.., before, last] if before == last) {
        weights.pop();
    }
    // Only draft 4 spells `$id` without the dollar, and examples often hold an `id`.
    let keys = if root["$schema"].to_string().contains("draft-04") {
        &["$id", "$schema", "id"][..]
    } else {
        &["$id", "$schema"]
    };
    let has_scopes = root.as_object().into_iter().flat_map(Object::values).any(|part| opens_scope(part, keys));
    if has_scopes || scale.built_bytes > BUILT_BYTES { Vec::new() } else { weights }
}

/// Whether finding out if the value fits is light work.
pub fn is_light(weights: &[Weight], value: &Value) -> bool {
    steps(weights, "", value) <= STEPS
}

/// Whether finding all that is wrong with it is. Each error may hold a copy of the value.
pub fn is_light_to_explain(weights: &[Weight], value: &Value) -> bool {
    steps(weights, "", value).saturating_mul(50 + size("", value)) <= STEPS
}

fn steps(weights: &[Weight], key: &str, value: &Value) -> u64 {
    let (Weight(per_value, per_byte), deeper) = match weights {
        [] => return u64::MAX,
        [Weight(0, 0)] => return 0,
        [last] => (*last, weights),
        [first, deeper @ ..] => (*first, deeper),
    };
    let bytes = key.len() + value.as_str().map_or(0, str::len);
    let own = u64::from(per_value) * (1 + key.len() as u64 / 32) + u64::from(per_byte) * bytes as u64;
    children(value).map(|(key, child)| steps(deeper, key, child)).fold(own, u64::saturating_add)
}

fn size(key: &str, value: &Value) -> u64 {
    let bytes = key.len() + value.as_str().map_or(0, str::len);
    1 + bytes as u64 / 32 + children(value).map(|(key, child)| size(key, child)).sum::<u64>()
}

fn children(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let fields = value.as_object().into_iter().flatten().map(|(key, child)| (key.as_str(), child));
    fields.chain(value.as_array().into_iter().flatten().map(|item| ("", item)))
}

/// Inside such a part, a reference or a keyword can mean something else than it does at the root.
fn opens_scope(value: &Value, keys: &[&str]) -> bool {
    keys.iter().any(|key| value[key].is_string()) || children(value).any(|(_, it)| opens_scope(it, keys))
}

struct Scale<'a> {
    root: &'a Value,
    asserts_formats: bool,
    built_bytes: usize,
    known: HashMap<(*const Value, usize), Weight>,
    patterns: HashMap<&'a str, Weight>,
}

impl<'a> Scale<'a> {
    /// What it costs for each value that lies `level` levels below the one that it applies to.
    fn schema(&mut self, schema: &'a Value, level: usize) -> Weight {
        let key = (std::ptr::from_ref(schema), level);
        if let Some(known) = self.known.get(&key) {
            return *known;
        }
        // A reference that leads back here finds this.
        self.known.insert(key, UNBOUNDED);
        let own = match (level, schema) {
            (0, _) => Weight(32 + if schema.is_array() { schema.to_string().len() as u32 } else { 0 }, 0),
            // Going through the fields or items.
            (1, _) => Weight(16, 0),
            _ => Weight(0, 0),
        };
        let keywords = schema.as_object().into_iter().flatten();
        let weight = keywords.map(|(keyword, value)| self.keyword(keyword, value, level)).fold(own, add);
        self.known.insert(key, weight);
        weight
    }

    fn keyword(&mut self, keyword: &str, value: &'a Value, level: usize) -> Weight {
        let nothing = Weight(0, 0);
        let Some(Applies { is_named, is_inside }) = applies(keyword).filter(|_| !keyword.starts_with("unevaluated"))
        else {
            return self.assertion(keyword, value, level);
        };
        let (mut own, mut parts) = (nothing, nothing);
        let schemas = if is_named || value.is_array() { children(value).collect() } else { vec![("", value)] };
        for (name, schema) in schemas {
            if level == 0 {
                own = add(own, Weight(8 + name.len() as u32, 0));
            }
            if keyword == "patternProperties" && level == 1 {
                own = add(own, self.pattern(name));
            }
            let Some(level) = level.checked_sub(is_inside.into()) else { continue };
            let weight = self.schema(schema, level);
            parts = match keyword {
                // A value meets only one of these.
                "properties" | "prefixItems" => Weight(parts.0.max(weight.0), parts.1.max(weight.1)),
                _ => add(parts, weight),
            };
        }
        add(own, parts)
    }

    fn assertion(&mut self, keyword: &str, value: &'a Value, level: usize) -> Weight {
        let text = value.as_str().unwrap_or_default();
        match (keyword, level) {
            ("$ref", _) => {
                let pointer = text.strip_prefix('#').filter(|pointer| !pointer.contains('%'));
                match pointer.and_then(|pointer| self.root.pointer(pointer)) {
                    Some(target) => self.schema(target, level),
                    None => self.give_up(),
                }
            }
            ("$dynamicRef" | "$recursiveRef" | "unevaluatedItems" | "unevaluatedProperties", _) => self.give_up(),
            // Items whose hashes collide are compared in pairs.
            ("uniqueItems", 1..) => Weight(8192, 4),
            (_, 1..) => Weight(0, 0),
            ("pattern", _) => self.pattern(text),
            ("minLength" | "maxLength", _) => Weight(8, 1),
            // A fraction of big integers.
            ("multipleOf", _) => Weight(16_384, 0),
            ("format", _) if self.asserts_formats && text == "regex" => self.give_up(),
            ("format" | "contentEncoding" | "contentMediaType", _) if self.asserts_formats => Weight(256, 64),
            _ if ANNOTATIONS.contains(&keyword) => Weight(0, 0),
            _ => Weight(2 * value.to_string().len() as u32, 0),
        }
    }

    /// At worst, each byte visits each state of the automaton. A pattern that has none backtracks.
    fn pattern(&mut self, pattern: &'a str) -> Weight {
        if let Some(known) = self.patterns.get(pattern) {
            return *known;
        }
        let mut weight = Weight(256, 0);
        for part in split_leading_lookaheads(pattern).unwrap_or_else(|| vec![pattern.into()]) {
            let is_worth_it = self.built_bytes <= BUILT_BYTES;
            let Some(automaton) = is_worth_it.then(|| automaton(&part)).flatten() else { return self.give_up() };
            self.built_bytes += automaton.memory_usage();
            weight = add(weight, Weight(0, 4 * automaton.states().len() as u32));
        }
        self.patterns.insert(pattern, weight);
        weight
    }

    fn give_up(&mut self) -> Weight {
        self.built_bytes = BUILT_BYTES + 1;
        UNBOUNDED
    }
}

fn automaton(pattern: &str) -> Option<NFA> {
    let limited = NFA::config().nfa_size_limit(Some(BUILT_BYTES));
    NFA::compiler().configure(limited).build(&to_standard_regex(pattern).ok()?).ok()
}

fn add(a: Weight, b: Weight) -> Weight {
    Weight(a.0.saturating_add(b.0), a.1.saturating_add(b.1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn is_light_as_a_field(schema: Value, value: Value) -> bool {
        is_light(&weigh(&json!({ "properties": { "x": schema } })), &json!({ "x": value }))
    }

    #[test]
    fn everyday_checks_are_light() {
        let itself = json!({ "$ref": "#/properties/x" });
        let record = json!({ "properties": { "id": { "type": "integer" }, "name": { "type": "string" } } });
        for (schema, value) in [
            (json!({ "type": "string" }), json!("x".repeat(16 << 20))),
            (json!({ "type": "array", "items": record }), json!(vec![json!({ "id": 1, "name": "Ada" }); 10_000])),
            (json!({ "pattern": r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$" }), json!("f".repeat(1000))),
            (json!({ "pattern": r"^(?=.*\d)(?=.*[a-z]).{8,}$" }), json!("password1")),
            (json!({ "properties": { "left": itself, "right": itself } }), json!({ "left": { "right": {} } })),
            (json!({ "uniqueItems": true }), json!(["read", "write"])),
            (json!({ "examples": [{ "id": "abc" }] }), json!({})),
        ] {
            assert!(is_light_as_a_field(schema.clone(), value), "{schema}");
        }
    }

    #[test]
    fn work_that_can_blow_up_is_not() {
        let twice = json!({ "anyOf": vec![json!({ "items": { "$ref": "#/properties/x" } }); 2] });
        let nested = (0..20).fold(json!(1), |inner, _| json!([inner]));
        for (schema, value) in [
            (twice, nested),
            (json!({ "allOf": vec![json!({ "items": { "minimum": 0 } }); 1000] }), json!(vec![0; 1000])),
            (json!({ "pattern": "(a{1,30}){1,30}b" }), json!("a".repeat(100_000))),
            (json!({ "patternProperties": { "(a{1,30}){1,30}b": {} } }), json!({ "a".repeat(100_000): 1 })),
            (json!({ "pattern": r"(a*)*\1b" }), json!("a")),
            (json!({ "uniqueItems": true }), (0..10_000).collect()),
            (json!({ "unevaluatedProperties": false }), json!({})),
            (json!({ "$id": "other.json" }), json!({})),
        ] {
            assert!(!is_light_as_a_field(schema.clone(), value), "{schema}");
        }
    }
}
