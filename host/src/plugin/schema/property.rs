//! Properties of mending a schema, and of mending the arguments for one.

use super::{Validator, portable_input, portable_output};
use crate::model::choices::Choices;
use serde_json::{Value, json};

const NAMES: [&str; 3] = ["a", "b", "$ref"];
const WORDS: [&str; 6] = ["a", "b", "$ref", "1", "[1]", "{\"a\":\"1\"}"];
const TYPES: [&str; 5] = ["object", "array", "string", "integer", "null"];
const ALTERNATIVES: [&str; 3] = ["anyOf", "oneOf", "allOf"];

/// A mended schema is a valid one without references, and accepts all that the declared one does.
/// Mended arguments fit the declared schema, and those that fit are left alone.
pub fn schemas(bytes: &[u8]) -> Option<()> {
    let choices = &mut Choices::new(bytes);
    let (is_draft_7, is_union) = (choices.one_in(4), choices.one_in(3));
    let declared = Author { choices, is_draft_7 }.root(is_union);
    let validator = Validator::new(&declared).ok()?;
    let (mut input, output) = (portable_input(&declared).ok()?, portable_output(&declared).unwrap());
    assert!(input["type"] == "object" && input["properties"].is_object(), "{declared}");
    assert!(ALTERNATIVES.iter().all(|keyword| input.get(keyword).is_none()), "{declared}");
    let compile = |mended: &Value| {
        assert!(!mended.to_string().contains(r##""$ref":"#"##), "{declared}");
        Validator::new(mended).unwrap_or_else(|error| panic!("{error}: {declared} became {mended}"))
    };
    compile(&input);
    if is_union {
        // A property takes its type from the alternatives that name it, so another's use of the name may not fit.
        input["properties"].as_object_mut()?.values_mut().for_each(|property| *property = json!({}));
    }
    let mended: Vec<_> = [input].into_iter().chain(output).map(|schema| (compile(&schema), schema)).collect();

    for _ in 0..24 {
        let value = choices.object(3, &WORDS[..3]);
        if validator.check_output(&value).is_ok() {
            assert_eq!(validator.check_arguments(&value).as_deref(), Ok(&value));
            for (validator, schema) in &mended {
                assert_eq!(validator.check_output(&value), Ok(()), "{value} fits {declared}, which became {schema}");
            }
        }
        if let Ok(arguments) = validator.check_arguments(&choices.object(2, &WORDS)) {
            assert_eq!(validator.check_output(&arguments), Ok(()), "{declared}");
        }
    }
    Some(())
}

struct Author<'a, 'b> {
    choices: &'a mut Choices<'b>,
    is_draft_7: bool,
}

impl Author<'_, '_> {
    fn root(&mut self, is_union: bool) -> Value {
        let mut root = json!({ "type": "object", "properties": self.properties(2) });
        root["definitions"] = json!({ "x": self.schema(2), "y z": self.schema(1) });
        if self.is_draft_7 {
            root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        } else if self.choices.one_in(4) {
            root["unevaluatedProperties"] = false.into();
        }
        if is_union {
            root[self.choices.pick(&ALTERNATIVES)] = self.several(1);
        }
        root
    }

    fn schema(&mut self, depth: usize) -> Value {
        let mut schema = json!({});
        match self.choices.below(12) {
            1 => return self.choices.any::<bool>().into(),
            2..=4 => {
                schema["$ref"] = self.choices.pick(&["#/definitions/x", "#/definitions/y%20z", "#"]).into();
                // That draft ignores what stands beside a reference.
                if self.is_draft_7 || self.choices.any() {
                    return schema;
                }
            }
            _ => {}
        }
        for _ in 0..self.choices.below(3) {
            let (keyword, value) = self.keyword(depth);
            schema[keyword] = value;
        }
        schema
    }

    fn keyword(&mut self, depth: usize) -> (&'static str, Value) {
        let inner = depth.saturating_sub(1);
        match self.choices.below(if depth == 0 { 5 } else { 13 }) {
            0 => ("type", self.choices.pick(&TYPES).into()),
            1 => ("type", json!([self.choices.pick(&TYPES[..4]), "null"])),
            2 => ("required", json!([self.choices.pick(&NAMES)])),
            3 => (self.choices.pick(&["const", "default"]), self.choices.json(1, &WORDS)),
            4 => (self.choices.pick(&["minimum", "maxItems", "minProperties"]), 1.into()),
            5 | 6 => ("properties", self.properties(inner)),
            7 | 8 => (self.choices.pick(&ALTERNATIVES), self.several(inner)),
            9 => (if self.is_draft_7 { "items" } else { "prefixItems" }, self.several(inner)),
            10 => (self.choices.pick(&["not", "if", "then", "else"]), self.schema(inner)),
            11 => (if self.is_draft_7 { "additionalItems" } else { "unevaluatedProperties" }, self.schema(0)),
            _ => (self.choices.pick(&["items", "additionalProperties", "contains"]), self.schema(inner)),
        }
    }

    fn properties(&mut self, depth: usize) -> Value {
        self.choices.some(NAMES).into_iter().map(|name| (name, self.schema(depth))).collect()
    }

    fn several(&mut self, depth: usize) -> Value {
        (0..=self.choices.below(3)).map(|_| self.schema(depth)).collect()
    }
}
