//! The form of a schema that every client accepts.

use super::inline::inline;
use crate::model::Object;
use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

/// Keywords that some clients refuse at the root.
const NOT_AT_ROOT: [&str; 9] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "enum", "const"];

/// A plain object schema. It may accept more than the declared one, against which arguments are checked.
pub fn portable_input(declared: &Value) -> Result<Value> {
    let Value::Object(root) = inline(declared)?.schema else { bail!("it accepts nothing") };
    ensure!(may_be_object(&root), "it does not describe an object");
    Ok(flatten(root).into())
}

/// Clients check results against it, so there is none unless it accepts all that the declared one does.
pub fn portable_output(declared: &Value) -> Result<Option<Value>> {
    let inlined = inline(declared)?;
    let is_plain =
        inlined.schema["type"] == "object" && NOT_AT_ROOT.iter().all(|keyword| inlined.schema.get(keyword).is_none());
    Ok((is_plain && !inlined.is_cut).then_some(inlined.schema))
}

fn may_be_object(schema: &Object) -> bool {
    schema
        .get("type")
        .is_none_or(|types| types == "object" || types.as_array().is_some_and(|types| types.contains(&json!("object"))))
}

/// Merges the branches' properties into the root. One is required if every alternative requires it.
fn flatten(mut root: Object) -> Object {
    let mut properties = root.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    let mut required = required_by(&root);
    if NOT_AT_ROOT.iter().any(|keyword| root.contains_key(*keyword)) {
        // It would refuse what only a branch lets in.
        root.shift_remove("unevaluatedProperties");
    }
    for keyword in NOT_AT_ROOT {
        let branches = match (keyword, root.shift_remove(keyword)) {
            ("allOf" | "anyOf" | "oneOf", Some(Value::Array(branches))) => branches,
            ("then" | "else", Some(branch)) => vec![branch, json!({})],
            _ => continue,
        };
        let objects = branches.into_iter().map(|branch| branch.as_object().cloned().unwrap_or_default());
        let branches: Vec<_> = objects.filter(may_be_object).map(flatten).collect();
        let mut variants = Object::new();
        for branch in &branches {
            for name in required_by(branch) {
                let always = keyword == "allOf" || branches.iter().all(|other| required_by(other).contains(&name));
                if always && !required.contains(&name) {
                    required.push(name);
                }
            }
            for (name, schema) in branch["properties"].as_object().into_iter().flatten() {
                let known = variants.entry(name).or_insert(json!([])).as_array_mut().expect("an array");
                if !known.contains(schema) {
                    known.push(schema.clone());
                }
            }
        }
        for (name, mut schemas) in variants {
            let schema = if schemas.get(1).is_none() { schemas[0].take() } else { json!({ "anyOf": schemas }) };
            properties.entry(name).or_insert(schema);
        }
    }
    root.insert("type".into(), "object".into());
    root.insert("properties".into(), properties.into());
    if !required.is_empty() {
        root.insert("required".into(), required.into());
    }
    root
}

fn required_by(schema: &Object) -> Vec<Value> {
    schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_inlined_and_gaps_filled() {
        let declared = json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "$defs": { "a b": { "type": "object", "description": "general" }, "tags": { "$anchor": "tags", "type": "array" } },
            "properties": {
                "$ref": { "$ref": "#/$defs/a%20b", "description": "particular" },
                "$schema": { "$ref": "#tags", "default": [{ "$ref": "kept" }] },
            },
        });
        let expected = json!({
            "type": "object",
            "properties": {
                "$ref": { "type": "object", "description": "particular", "properties": {} },
                "$schema": { "type": "array", "items": {}, "default": [{ "$ref": "kept" }] },
            },
        });
        assert_eq!(portable_input(&declared).unwrap(), expected);
    }

    #[test]
    fn alternatives_at_the_root_become_one_object() {
        let variant = |kind, field: &str| json!({ "properties": { "kind": { "const": kind }, field: { "type": "number" } }, "required": ["kind", field] });
        let expected = json!({
            "type": "object",
            "properties": { "kind": { "anyOf": [{ "const": "circle" }, { "const": "square" }] }, "radius": { "type": "number" }, "side": { "type": "number" } },
            "required": ["kind"],
        });
        let declared = json!({ "oneOf": [variant("circle", "radius"), variant("square", "side")] });
        assert_eq!(portable_input(&declared).unwrap(), expected);
        assert_eq!(portable_output(&declared).unwrap(), None);
    }

    #[test]
    fn recursion_is_cut_for_input_and_not_advertised_for_output() {
        let tree = json!({ "type": "object", "properties": { "child": { "$ref": "#" } } });
        assert_eq!(
            portable_input(&tree).unwrap()["properties"]["child"],
            json!({ "type": "object", "properties": {} })
        );
        assert_eq!(portable_output(&tree).unwrap(), None);
    }

    #[test]
    fn what_cannot_be_mended_is_refused() {
        let doubling: Value = (0..20)
            .map(|n| (n.to_string(), json!({ "anyOf": vec![json!({ "$ref": format!("#/$defs/{}", (n + 1)) }); 2] })))
            .chain([("20".into(), json!({}))])
            .collect();
        for (schema, reason) in [
            (json!({ "$defs": doubling, "$ref": "#/$defs/0" }), "larger than"),
            (json!({ "allOf": [{ "$ref": "#" }] }), "only to itself"),
            (json!({ "$ref": "file:///etc/schema.json" }), "does not point into"),
            (json!({ "type": "string" }), "not describe an object"),
        ] {
            assert!(portable_input(&schema).unwrap_err().to_string().contains(reason), "{reason}");
        }
    }
}
