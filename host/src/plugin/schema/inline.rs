//! Rewriting a schema without references, and with the keywords that some clients insist on.

use crate::model::{Object, limits};
use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

const DROPPED: [&str; 7] = ["$schema", "$id", "$defs", "definitions", "$anchor", "$dynamicAnchor", "$comment"];
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

/// How a keyword holds further schemas.
pub struct Applies {
    /// Whether they stand under names, and not alone or in a list.
    pub is_named: bool,
    /// Whether they are about the parts of a value, and not the value itself.
    pub is_inside: bool,
}

pub fn applies(keyword: &str) -> Option<Applies> {
    let (is_named, is_inside) = match keyword {
        "properties" | "patternProperties" => (true, true),
        "dependentSchemas" | "dependencies" => (true, false),
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => (false, false),
        "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => (false, true),
        "additionalProperties" | "unevaluatedProperties" | "propertyNames" | "contentSchema" => (false, true),
        _ => return None,
    };
    Some(Applies { is_named, is_inside })
}

pub struct Inlined {
    pub schema: Value,
    /// Whether something was cut, such as a recursive reference, so that it accepts more than the declared one.
    pub is_cut: bool,
}

pub fn inline(root: &Value) -> Result<Inlined> {
    let pass = |is_cut| {
        let mut inliner = Inliner { root, open: vec![(root, 0)], budget: limits::SCHEMA_BYTES, is_cut };
        Ok(Inlined { schema: inliner.schema(root, 0, 0)?, is_cut: inliner.is_cut })
    };
    // What came before the first cut has to be loosened too.
    pass(false).and_then(|first| if first.is_cut { pass(true) } else { Ok(first) })
}

struct Inliner<'a> {
    root: &'a Value,
    /// The schemas being inlined, each with how deep in the instance it applies.
    open: Vec<(&'a Value, usize)>,
    budget: usize,
    is_cut: bool,
}

impl<'a> Inliner<'a> {
    fn schema(&mut self, schema: &'a Value, nesting: usize, depth: usize) -> Result<Value> {
        ensure!(nesting <= limits::SCHEMA_DEPTH, "it is nested deeper than {} levels", limits::SCHEMA_DEPTH);
        let Value::Object(keywords) = schema else { return self.copy(schema) };
        self.spend(16)?;
        let mut inlined = Object::new();
        for (keyword, value) in keywords {
            let value = match applies(keyword) {
                None if DROPPED.contains(&keyword.as_str()) || REFERENCES.contains(&keyword.as_str()) => continue,
                None => self.copy(value)?,
                Some(Applies { is_named, is_inside }) => {
                    let inline = if is_named { Self::named } else { Self::one_or_many };
                    inline(self, value, nesting + 1, depth + usize::from(is_inside))?
                }
            };
            self.spend(keyword.len())?;
            inlined.insert(keyword.clone(), value);
        }
        for reference in REFERENCES.iter().filter_map(|keyword| keywords.get(*keyword)?.as_str()) {
            match self.follow(reference, nesting + 1, depth)? {
                Value::Object(target) => join(&mut inlined, target),
                Value::Bool(false) => return Ok(false.into()),
                _ => {}
            }
        }
        self.is_cut |= respell_tuple(&mut inlined);
        if self.is_cut {
            loosen(&mut inlined);
        }
        fill(&mut inlined);
        Ok(inlined.into())
    }

    fn named(&mut self, schemas: &'a Value, nesting: usize, depth: usize) -> Result<Value> {
        let each = |(name, schema): (&String, &'a Value)| {
            self.spend(name.len())?;
            // Clients want an object where a schema stands.
            let schema = if *schema == true { json!({}) } else { self.schema(schema, nesting, depth)? };
            Ok((name.clone(), schema))
        };
        schemas.as_object().into_iter().flatten().map(each).collect()
    }

    fn one_or_many(&mut self, schemas: &'a Value, nesting: usize, depth: usize) -> Result<Value> {
        match schemas {
            Value::Array(schemas) => schemas.iter().map(|schema| self.schema(schema, nesting, depth)).collect(),
            schema => self.schema(schema, nesting, depth),
        }
    }

    fn follow(&mut self, reference: &str, nesting: usize, depth: usize) -> Result<Value> {
        let target = reference.strip_prefix('#').and_then(|fragment| {
            let fragment = percent_decode_str(fragment).decode_utf8_lossy();
            self.root.pointer(&fragment).or_else(|| anchored(self.root, &fragment))
        });
        let target =
            target.with_context(|| format!("the reference `{reference}` does not point into the schema with `#`"))?;
        match self.open.iter().find(|(open, _)| std::ptr::eq(*open, target)) {
            Some((_, at)) if *at == depth => bail!("the reference `{reference}` leads only to itself"),
            Some(_) => {
                self.is_cut = true;
                let outline =
                    ["type", "description"].into_iter().filter_map(|key| Some((key, target.get(key)?.clone())));
                self.copy(&outline.collect())
            }
            None => {
                self.open.push((target, depth));
                let inlined = self.schema(target, nesting, depth);
                self.open.pop();
                inlined
            }
        }
    }

    fn copy(&mut self, value: &Value) -> Result<Value> {
        self.spend(value.to_string().len())?;
        Ok(value.clone())
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        let limit = bytesize::ByteSize(limits::SCHEMA_BYTES as u64);
        self.budget = self
            .budget
            .checked_sub(bytes)
            .with_context(|| format!("with its references inlined it is larger than {limit}"))?;
        Ok(())
    }
}

fn anchored<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    match schema {
        Value::Object(_) if schema["$anchor"] == name || schema["$dynamicAnchor"] == name => Some(schema),
        Value::Object(keywords) => keywords.values().find_map(|value| anchored(value, name)),
        Value::Array(items) => items.iter().find_map(|value| anchored(value, name)),
        _ => None,
    }
}

/// Adds a referenced schema to the keywords that stand beside the reference.
fn join(beside: &mut Object, target: Object) {
    let constrains =
        |keyword: &String| !["title", "description", "default", "examples", "deprecated"].contains(&keyword.as_str());
    if beside.keys().any(constrains)
        && !beside
            .keys()
            .filter(|keyword| constrains(keyword))
            .all(|keyword| target.get(keyword) == beside.get(keyword))
    {
        let all = beside.entry("allOf").or_insert(json!([]));
        all.as_array_mut().into_iter().for_each(|all| all.push(target.clone().into()));
    } else {
        for (keyword, value) in target {
            beside.entry(keyword).or_insert(value);
        }
    }
}

/// Before draft 2020-12, which holds once `$schema` is gone, a tuple was a list in `items`.
/// Returns whether a rule for further items was lost: no spelling of it suits both drafts.
fn respell_tuple(schema: &mut Object) -> bool {
    let further = schema.shift_remove("additionalItems");
    let Some(items) = schema.get_mut("items").filter(|items| items.is_array()) else { return false };
    let items = std::mem::replace(items, json!({}));
    schema.insert("prefixItems".into(), items);
    further.is_some_and(|further| further != true)
}

/// A part that was cut accepts more, which under these keywords would make the whole accept less.
fn loosen(schema: &mut Object) {
    for keyword in ["not", "if", "maxContains", "unevaluatedProperties", "unevaluatedItems"] {
        schema.shift_remove(keyword);
    }
    if let Some(branches) = schema.shift_remove("oneOf") {
        schema.entry("anyOf").or_insert(branches);
    }
}

fn fill(schema: &mut Object) {
    for (kind, keyword) in [("object", "properties"), ("array", "items")] {
        let is_kind =
            |types: &Value| types == kind || types.as_array().is_some_and(|types| types.iter().any(|one| one == kind));
        if schema.get("type").is_some_and(is_kind) && schema.get(keyword).is_none_or(|value| value == true) {
            schema.insert(keyword.into(), json!({}));
        }
    }
}
