//! Checking values against a declared schema, with messages that name the argument.

use crate::model::text;
use anyhow::{Result, anyhow};
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{PatternOptions, ValidationError};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{borrow::Cow, collections::HashSet};

const PROBLEMS_SHOWN: usize = 5;
/// A string can hold an object that holds strings that hold numbers.
const MENDING_ROUNDS: usize = 8;
/// Each error is held in memory, so in a larger value only the first is looked for.
const VALUES_FULLY_CHECKED: usize = 2000;

/// Only input is mended.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Side {
    Input,
    Output,
}

pub struct Validator {
    compiled: jsonschema::Validator,
    properties: Vec<String>,
}

impl Validator {
    pub fn new(schema: &Value) -> Result<Self> {
        let patterns = PatternOptions::fancy_regex().backtrack_limit(100_000).size_limit(1 << 20);
        let built = jsonschema::options().offline().with_pattern_options(patterns).build(schema);
        let properties = schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys().cloned());
        Ok(Self {
            compiled: built.map_err(|error| anyhow!("{}", describe(&error, "at")))?,
            properties: properties.collect(),
        })
    }

    pub fn check_arguments<'a>(&self, arguments: &'a Value) -> Result<Cow<'a, Value>, String> {
        self.check(Side::Input, arguments, |_| true).expect("nothing was declined")
    }

    #[cfg(any(test, fuzzing))]
    pub fn check_output(&self, output: &Value) -> Result<(), String> {
        self.check(Side::Output, output, |_| true).expect("nothing was declined").map(drop)
    }

    /// `None` if the value does not fit as it is, and `may_explain` declines to look for its errors.
    pub fn check<'a>(
        &self,
        side: Side,
        value: &'a Value,
        may_explain: impl Fn(&Value) -> bool,
    ) -> Option<Result<Cow<'a, Value>, String>> {
        if self.compiled.is_valid(value) {
            return Some(Ok(Cow::Borrowed(value)));
        }
        let (value, noun) = match side {
            Side::Input => (Cow::Owned(self.mend(value.clone(), &may_explain)?), "argument"),
            Side::Output => (Cow::Borrowed(value), "field"),
        };
        may_explain(&value).then(|| self.problems(&value, noun).map(|()| value))
    }

    /// Clients send numbers, arrays and objects as strings, and `null` for an argument that they leave
    /// out. Where the schema allows no such thing, the string is parsed and the `null` is dropped.
    fn mend(&self, mut arguments: Value, may_explain: impl Fn(&Value) -> bool) -> Option<Value> {
        for _ in 0..MENDING_ROUNDS {
            may_explain(&arguments).then_some(())?;
            let (mut pointers, mut is_changed) = (Vec::new(), false);
            for error in self.errors(&arguments) {
                misplaced_strings(&error, &mut pointers);
                pointers.extend(error.instance().is_null().then(|| error.instance_path().to_string()));
            }
            for pointer in pointers {
                let Some(value) = arguments.pointer_mut(&pointer) else { continue };
                if let Some(parsed) =
                    value.as_str().and_then(|text| text.parse::<Value>().ok()).filter(|it| !it.is_string())
                {
                    (*value, is_changed) = (parsed, true);
                } else if value.is_null() {
                    let name = pointer.get(1..).unwrap_or_default();
                    is_changed |= arguments.as_object_mut().and_then(|all| all.shift_remove(name)).is_some();
                }
            }
            if !is_changed {
                break;
            }
        }
        Some(arguments)
    }

    fn errors<'a>(&'a self, value: &'a Value) -> Vec<ValidationError<'a>> {
        match count(value) <= VALUES_FULLY_CHECKED {
            true => self.compiled.iter_errors(value).collect(),
            false => self.compiled.validate(value).err().into_iter().collect(),
        }
    }

    fn problems(&self, value: &Value, noun: &str) -> Result<(), String> {
        let explain = |error: &ValidationError| match error.kind() {
            Kind::AdditionalProperties { unexpected }
                if error.instance_path().as_str().is_empty() && !self.properties.is_empty() =>
            {
                let [unknown, known] = [unexpected, &self.properties].map(|names| names.join("`, `"));
                format!(
                    "unknown {noun} `{}`; the known ones are `{}`",
                    text::clip(&unknown, 200),
                    text::clip(&known, 1000)
                )
            }
            _ => describe(error, noun),
        };
        let problems: Vec<_> = self.errors(value).iter().take(PROBLEMS_SHOWN).map(explain).collect();
        if problems.is_empty() { Ok(()) } else { Err(problems.join("; ")) }
    }
}

fn count(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count).sum(),
        Value::Object(fields) => fields.values().map(count).sum(),
        _ => 0,
    }
}

fn describe(error: &ValidationError, noun: &str) -> String {
    let instance = error.instance().to_string();
    let message = error.masked_with(text::clip(&instance, 80)).to_string();
    let message = text::clip(&message, 400);
    match error.instance_path().as_str().strip_prefix('/') {
        Some(path) => format!("{noun} `{}`: {message}", text::clip(path, 100)),
        None => message.into(),
    }
}

/// Collects the places where a string stands but none is allowed.
fn misplaced_strings(error: &ValidationError, pointers: &mut Vec<String>) {
    if error.instance().is_string() {
        pointers.extend(refuses_strings(error).then(|| error.instance_path().to_string()));
    } else if let Kind::AnyOf { context } | Kind::OneOfNotValid { context } = error.kind() {
        // Only what every alternative that takes this type of value agrees on.
        let is_other_type = |inner: &ValidationError| {
            inner.instance_path() == error.instance_path() && matches!(inner.kind(), Kind::Type { .. })
        };
        let mut found = context.iter().filter(|branch| !branch.iter().any(is_other_type)).map(|branch| {
            let mut found = Vec::new();
            branch.iter().for_each(|inner| misplaced_strings(inner, &mut found));
            found
        });
        let (first, others): (_, Vec<HashSet<_>>) =
            (found.next().unwrap_or_default(), found.map(HashSet::from_iter).collect());
        pointers.extend(first.into_iter().filter(|pointer| others.iter().all(|other| other.contains(pointer))));
    }
}

fn refuses_strings(error: &ValidationError) -> bool {
    match error.kind() {
        Kind::Type { .. } => true,
        Kind::Constant { expected_value } => !expected_value.is_string(),
        Kind::Enum { options } => !options.as_array().is_some_and(|options| options.iter().any(Value::is_string)),
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            context.iter().all(|branch| branch.iter().any(refuses_strings))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn check(schema: Value, value: Value) -> Result<Value, String> {
        let validator = Validator::new(&json!({ "properties": { "x": schema } })).unwrap();
        Ok(validator.check_arguments(&json!({ "x": value }))?["x"].clone())
    }

    #[test]
    fn strings_are_parsed_only_where_none_is_allowed() {
        let numbers = json!({ "type": "array", "items": { "type": "integer" } });
        assert_eq!(check(numbers.clone(), json!(r#"[1, "2"]"#)), Ok(json!([1, 2])));
        assert_eq!(check(json!({ "anyOf": [numbers, { "type": "null" }] }), json!(["3"])), Ok(json!([3])));
        assert_eq!(check(json!({ "enum": [1, 2] }), json!("2")), Ok(json!(2)));
        assert_eq!(check(json!({ "type": ["string", "integer"] }), json!("2")), Ok(json!("2")));
        assert!(
            check(json!({ "anyOf": [{ "type": "string", "maxLength": 1 }, { "type": "integer" }] }), json!("22"))
                .is_err()
        );
    }

    #[test]
    fn a_null_that_does_not_fit_counts_as_left_out() {
        assert_eq!(check(json!({ "type": "integer" }), Value::Null), Ok(Value::Null));
        assert!(check(json!({ "items": { "type": "integer" } }), json!([null])).is_err());
    }

    #[test]
    fn a_problem_names_the_argument_and_stays_short() {
        assert_eq!(
            check(json!({ "type": "integer" }), json!("six")),
            Err(r#"argument `x`: "six" is not of type "integer""#.into())
        );
        assert!(check(json!({ "type": "integer" }), json!("x".repeat(100_000))).unwrap_err().len() < 200);
    }
}
