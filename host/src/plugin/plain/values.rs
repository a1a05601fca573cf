//! Between JSON and component values.

use super::shape::{Case, Member, SAFE_INTEGER, Shape, bounds};
use crate::model::limits;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::str::FromStr;
use wasmtime::component::Val;

/// The host holds each byte of a `list<u8>` as a whole value, so fewer fit than in a message.
pub const VALUES: usize = limits::HOST_CALL_BYTES / size_of::<Val>();

/// Reads arguments that fit their schema. It refuses what a schema cannot rule out.
pub struct Reader {
    path: Vec<String>,
    values: usize,
}

impl Reader {
    pub fn arguments(parameters: &[Member<Shape>], json: &Value) -> Result<Vec<Val>, String> {
        let mut reader = Self { path: Vec::new(), values: 0 };
        let read = parameters.iter().map(|it| reader.inside(&it.name, &it.shape, &json[&it.name]));
        read.collect::<Result<_, _>>().map_err(|problem| format!("argument `{}`: {problem}", reader.path.join("/")))
    }

    /// After a failure, the path leads to its place.
    fn inside(&mut self, step: impl ToString, shape: &Shape, json: &Value) -> Result<Val, String> {
        self.path.push(step.to_string());
        self.read(shape, json).inspect(|_| _ = self.path.pop())
    }

    fn read(&mut self, shape: &Shape, json: &Value) -> Result<Val, String> {
        let text = |json: &Value| json.as_str().unwrap_or_default().to_owned();
        let items = || json.as_array().into_iter().flatten();
        Ok(match shape {
            Shape::Bool => Val::Bool(json == true),
            Shape::Integer { is_signed, bits } => integer(json, *is_signed, *bits)?,
            Shape::F32 => Val::Float32(float(json)?),
            Shape::F64 => Val::Float64(float(json)?),
            Shape::Char => Val::Char(text(json).parse().map_err(|_| "it is not one character")?),
            Shape::String => Val::String(text(json)),
            Shape::Bytes => Val::List(self.bytes(json)?),
            Shape::List(item) => Val::List(self.items(std::iter::repeat(&**item).zip(items()))?),
            Shape::Tuple(shapes) => Val::Tuple(self.items(shapes.iter().zip(items()))?),
            Shape::Record(fields) => {
                // `{}` stands for a value and a name for each optional field.
                self.spend(fields.iter().map(|field| 1 + field.name.len() / size_of::<Val>()).sum())?;
                let read = |it: &Member<_>| Ok((it.name.clone(), self.inside(&it.name, &it.shape, &json[&it.name])?));
                Val::Record(fields.iter().map(read).collect::<Result<_, String>>()?)
            }
            Shape::Variant(cases) => {
                self.case(cases, json).map(|(name, payload)| Val::Variant(name.into(), payload))?
            }
            Shape::Result(cases) => match self.case(&cases[..], json)? {
                ("ok", payload) => Val::Result(Ok(payload)),
                (_, payload) => Val::Result(Err(payload)),
            },
            Shape::Enum(_) => Val::Enum(text(json)),
            Shape::Flags(_) => Val::Flags(items().map(text).collect()),
            Shape::Option(_) if json.is_null() => Val::Option(None),
            Shape::Option(inner) if inner.is_option() => some(self.inside("some", inner, &json["some"])?),
            Shape::Option(inner) => some(self.read(inner, json)?),
        })
    }

    fn items<'a>(&mut self, items: impl Iterator<Item = (&'a Shape, &'a Value)>) -> Result<Vec<Val>, String> {
        items.enumerate().map(|(index, (shape, json))| self.inside(index, shape, json)).collect()
    }

    fn case<'a>(&mut self, cases: &'a [Case], json: &Value) -> Result<(&'a str, Option<Box<Val>>), String> {
        let (case, json) = cases.iter().find_map(|it| Some((it, json.get(&it.name)?))).ok_or("it names no case")?;
        let payload = case.shape.as_ref().map(|shape| self.inside(&case.name, shape, json)).transpose()?;
        Ok((&case.name, payload.map(Box::new)))
    }

    fn bytes(&mut self, json: &Value) -> Result<Vec<Val>, String> {
        let bytes = match json {
            Value::Array(numbers) => numbers.iter().filter_map(Value::as_f64).map(|byte| byte as u8).collect(),
            text => base64(text.as_str().unwrap_or_default())?,
        };
        self.spend(bytes.len())?;
        Ok(bytes.into_iter().map(Val::U8).collect())
    }

    fn spend(&mut self, values: usize) -> Result<(), String> {
        self.values += values;
        if self.values > VALUES {
            return Err(format!("a plain component takes at most {VALUES} bytes and fields in a call"));
        }
        Ok(())
    }
}

/// Tools such as `base64` break their lines.
pub fn base64(text: &str) -> Result<Vec<u8>, String> {
    let decoded = BASE64_STANDARD.decode(text.split_ascii_whitespace().collect::<String>());
    decoded.map_err(|_| "it is not base64, with its `=` padding".into())
}

fn some(value: Val) -> Val {
    Val::Option(Some(value.into()))
}

fn integer(json: &Value, is_signed: bool, bits: u32) -> Result<Val, String> {
    let (least, greatest) = bounds(is_signed, bits);
    let number = match json {
        Value::Number(number) => number.as_i128().or(number.as_f64().map(|whole| whole as i128)),
        text => text.as_str().and_then(|digits| digits.parse().ok()),
    };
    let number = number.filter(|number| (least..=greatest).contains(number));
    let number = number.ok_or_else(|| format!("it is not an integer from {least} to {greatest}"))?;
    // Digits that no float prints cannot have been through one.
    let may_be_rounded = || json.is_f64() || json.is_number() && (number as f64).to_string() == number.to_string();
    if number.abs() > SAFE_INTEGER && may_be_rounded() {
        return Err(format!("{json} may have been rounded on its way; send so large an integer in a string"));
    }
    Ok(match (is_signed, bits) {
        (true, 8) => Val::S8(number as _),
        (false, 8) => Val::U8(number as _),
        (true, 16) => Val::S16(number as _),
        (false, 16) => Val::U16(number as _),
        (true, 32) => Val::S32(number as _),
        (false, 32) => Val::U32(number as _),
        (true, _) => Val::S64(number as _),
        (false, _) => Val::U64(number as _),
    })
}

fn float<F: FromStr + Into<f64> + Copy>(json: &Value) -> Result<F, String> {
    let text = as_text(json);
    let is_meant = |number: &F| !(*number).into().is_infinite() || text.ends_with("Infinity");
    text.parse().ok().filter(is_meant).ok_or(format!("it is not a number that an f{} holds", size_of::<F>() * 8))
}

/// A string as it is, and any other value as JSON.
pub fn as_text(json: &Value) -> String {
    json.as_str().map_or_else(|| json.to_string(), Into::into)
}

pub fn to_json(shape: &Shape, value: Val) -> Value {
    let wide = |number: i128| if number.abs() <= SAFE_INTEGER { json!(number) } else { number.to_string().into() };
    let case = |cases: &[Case], name: &str, payload: Option<Box<Val>>| {
        let shape = cases.iter().find(|case| case.name == name).and_then(|case| case.shape.as_ref());
        json!({ name: shape.zip(payload).map(|(shape, payload)| to_json(shape, *payload)) })
    };
    match (shape, value) {
        (_, Val::Bool(value)) => value.into(),
        (_, Val::S8(number)) => number.into(),
        (_, Val::U8(number)) => number.into(),
        (_, Val::S16(number)) => number.into(),
        (_, Val::U16(number)) => number.into(),
        (_, Val::S32(number)) => number.into(),
        (_, Val::U32(number)) => number.into(),
        (_, Val::S64(number)) => wide(number.into()),
        (_, Val::U64(number)) => wide(number.into()),
        // By way of its shortest digits, or 0.1 would be 0.10000000149011612.
        (_, Val::Float32(number)) => float_to_json(number.to_string().parse().expect("a float reads back")),
        (_, Val::Float64(number)) => float_to_json(number),
        (_, Val::Char(character)) => character.to_string().into(),
        (_, Val::String(text) | Val::Enum(text)) => text.into(),
        (_, Val::Flags(flags)) => flags.into(),
        (_, Val::Option(None)) => Value::Null,
        (Shape::Bytes, Val::List(items)) => {
            let bytes = items.into_iter().filter_map(|item| if let Val::U8(byte) = item { Some(byte) } else { None });
            BASE64_STANDARD.encode(bytes.collect::<Vec<_>>()).into()
        }
        (Shape::List(shape), Val::List(items)) => items.into_iter().map(|item| to_json(shape, item)).collect(),
        (Shape::Tuple(shapes), Val::Tuple(items)) => {
            shapes.iter().zip(items).map(|(it, item)| to_json(it, item)).collect()
        }
        (Shape::Record(fields), Val::Record(values)) => {
            fields.iter().zip(values).map(|(field, (name, value))| (name, to_json(&field.shape, value))).collect()
        }
        (Shape::Variant(cases), Val::Variant(name, payload)) => case(cases, &name, payload),
        (Shape::Result(cases), Val::Result(Ok(payload))) => case(&cases[..], "ok", payload),
        (Shape::Result(cases), Val::Result(Err(payload))) => case(&cases[..], "err", payload),
        (Shape::Option(inner), Val::Option(Some(value))) if inner.is_option() => {
            json!({ "some": to_json(inner, *value) })
        }
        (Shape::Option(inner), Val::Option(Some(value))) => to_json(inner, *value),
        _ => unreachable!("wasmtime lifts a value by the type that its shape came from"),
    }
}

fn float_to_json(number: f64) -> Value {
    if number.is_finite() { number.into() } else { number.to_string().replace("inf", "Infinity").into() }
}
