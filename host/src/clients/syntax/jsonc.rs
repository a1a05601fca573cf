//! JSON with comments and trailing commas.

use super::{Syntax, line_break_after, surrogates, with_line_ends_of};
use crate::clients::NAME;
use crate::config::pasted;
use crate::model::text;
use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, ast, parse_to_ast};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

pub struct Jsonc {
    /// Whether the client takes plain JSON alone.
    pub is_read_strictly: bool,
}

const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl Syntax for Jsonc {
    fn parse(&self, text: &str, servers: &str) -> Result<Value> {
        let text = &surrogates::hide(text);
        let Some(root) = root(text, &JSONC)? else { return Ok(json!({})) };
        // A client takes the last of two, and an edit would find the first.
        for (object, key) in [(Some(&root), servers), (root.get_object(servers), NAME)] {
            let properties = object.iter().flat_map(|object| &object.properties);
            ensure!(properties.filter(|it| it.name.as_str() == key).count() < 2, "`{key}` is there twice");
        }
        Ok(to_value(&ast::Value::Object(root)))
    }

    fn check(&self, text: &str) -> Result<()> {
        let is_lenient = !self.is_read_strictly;
        let options = ParseOptions { allow_comments: is_lenient, allow_trailing_commas: is_lenient, ..JSONC };
        root(&surrogates::hide(text), &options).map(drop)
    }

    fn insertion(&self, text: &str, servers: &str, entry: &Value) -> Result<(usize, String)> {
        let text = &surrogates::hide(text);
        let unit = indentation(text);
        let (at, lines) = match root(text, &JSONC)? {
            None => {
                let document = pretty(&json!({ servers: { NAME: entry } }), unit);
                (text.len(), format!("{}{document}\n", line_break_after(text)))
            }
            Some(root) => match root.get_object(servers) {
                Some(object) => first_property(text, object, 1, NAME, entry),
                None => first_property(text, &root, 0, servers, &json!({ NAME: entry })),
            },
        };
        Ok((at, with_line_ends_of(text, &lines)))
    }

    fn set(&self, text: &str, parent: &[&str], key: &str, value: &Value) -> Result<String> {
        edit(text, parent, |object| match object.get(key) {
            Some(property) => property.set_value(to_input(value)),
            None => _ = object.append(key, to_input(value)),
        })
    }

    fn remove(&self, text: &str, parent: &[&str], key: &str) -> Result<String> {
        edit(text, parent, |object| object.get(key).into_iter().for_each(|property| property.remove()))
    }
}

fn root<'a>(text: &'a str, options: &ParseOptions) -> Result<Option<ast::Object<'a>>> {
    let parsed = parse_to_ast(text, &Default::default(), options).map_err(|error| {
        let at = error.range().start;
        anyhow!("{}: {}{}", text::position(text, at), error.kind(), pasted::hint(text, at))
    });
    match parsed?.value {
        None => Ok(None),
        Some(ast::Value::Object(object)) => Ok(Some(object)),
        Some(_) => bail!("it does not hold a JSON object"),
    }
}

/// A property that goes first needs no comma added to the user's lines, and parts none from its comment.
fn first_property(text: &str, object: &ast::Object, depth: usize, key: &str, value: &Value) -> (usize, String) {
    let unit = indentation(text);
    let (outer, inner) = (format!("\n{}", unit.repeat(depth)), format!("\n{}", unit.repeat(depth + 1)));
    let property = format!("{inner}\"{key}\": {}", pretty(value, unit).replace('\n', &inner));
    let (comma, next_line) = if object.properties.is_empty() { ("", outer) } else { (",", inner) };
    let at = object.range.start + 1;
    let rest = text[at..].split(['\r', '\n']).next().unwrap_or_default();
    if rest.trim().is_empty() || rest.trim().starts_with("//") {
        (at + rest.len(), property + comma)
    } else {
        (at, property + comma + &next_line)
    }
}

/// The indentation of the first key that has any.
fn indentation(text: &str) -> &str {
    let starts = text.lines().filter_map(|line| Some(line.split_once('"')?.0));
    starts.into_iter().find(|start| !start.is_empty() && start.trim_matches([' ', '\t']).is_empty()).unwrap_or("  ")
}

fn pretty(value: &Value, unit: &str) -> String {
    let mut serializer = Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(unit.as_bytes()));
    value.serialize(&mut serializer).expect("a value is JSON");
    String::from_utf8(serializer.into_inner()).expect("JSON is UTF-8")
}

fn edit(text: &str, path: &[&str], change: impl FnOnce(CstObject)) -> Result<String> {
    let hidden = surrogates::hide(text);
    let root = CstRootNode::parse(&hidden, &JSONC)?;
    let object = path.iter().fold(root.object_value(), |object, key| object?.object_value(key));
    change(object.context("the entry is not an object")?);
    Ok(if hidden == text { root.to_string() } else { surrogates::show(&root.to_string()) })
}

fn to_value(value: &ast::Value) -> Value {
    match value {
        ast::Value::StringLit(text) => json!(text.value),
        ast::Value::NumberLit(number) => number.value.parse().unwrap_or_default(),
        ast::Value::BooleanLit(flag) => flag.value.into(),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::Array(array) => array.elements.iter().map(to_value).collect(),
        ast::Value::Object(object) => {
            object.properties.iter().map(|property| (property.name.as_str(), to_value(&property.value))).collect()
        }
    }
}

fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Null => CstInputValue::Null,
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(object) => {
            CstInputValue::Object(object.iter().map(|(key, value)| (key.clone(), to_input(value))).collect())
        }
    }
}
