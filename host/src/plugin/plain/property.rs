//! Properties of the mapping between WIT values and JSON.

use super::shape::{Case, Member, Shape, bounds};
use super::{schema, values};
use crate::model::choices::Choices;
use crate::plugin::schema::{Validator, portable_input, portable_output};
use serde_json::{Value, json};
use wasmtime::component::Val;

const WORDS: [&str; 11] = ["some", "ok", "type", "a-b", "err", "-0", "1e999", "1-", "NaN", "QQ==", "9007199254740993"];

/// Any value of any shape fits its schema, and comes back the same from a JavaScript client.
/// Other JSON that fits the schema is refused, or read as such a value.
pub fn wit_values(bytes: &[u8]) -> Option<()> {
    let choices = &mut Choices::new(bytes);
    let depth = choices.below(5);
    let parameters = [Member::new("x", shape(choices, depth))];
    let (shape, declared) = (&parameters[0].shape, schema::record(&parameters));
    assert_eq!(portable_input(&declared).unwrap(), declared);
    assert_eq!(portable_output(&declared).unwrap().as_ref(), Some(&declared));
    let validator = Validator::new(&declared).unwrap();
    let round_trip = |value: Val| {
        let sent = json!({ "x": values::to_json(shape, value.clone()) });
        for json in [sent.clone(), through_javascript(sent.clone())] {
            assert_eq!(validator.check_output(&json), Ok(()), "{json} for {shape:?}");
            assert_eq!(values::Reader::arguments(&parameters, &json), Ok(vec![value.clone()]), "{json} for {shape:?}");
        }
        sent
    };
    for _ in 0..8 {
        let mut json = round_trip(value(choices, shape));
        replace_a_part(choices, &mut json["x"]);
        if let Ok(json) = validator.check_arguments(&json) {
            values::Reader::arguments(&parameters, &json).into_iter().flatten().for_each(|read| _ = round_trip(read));
        }
    }
    Some(())
}

fn replace_a_part(choices: &mut Choices, json: &mut Value) {
    let mut parts: Vec<_> = match &mut *json {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if parts.is_empty() || choices.one_in(4) {
        *json = choices.json(1, &WORDS);
    } else {
        let part = parts.swap_remove(choices.below(parts.len()));
        replace_a_part(choices, part);
    }
}

fn members<T>(choices: &mut Choices, mut shape: impl FnMut(&mut Choices) -> T) -> Vec<Member<T>> {
    WORDS[..=choices.below(4)].iter().map(|name| Member::new(name, shape(choices))).collect()
}

fn shape(choices: &mut Choices, depth: usize) -> Shape {
    let inner = |choices: &mut Choices| shape(choices, depth - 1);
    let payload = |choices: &mut Choices| choices.any::<bool>().then(|| inner(choices));
    match if depth == 0 { choices.below(10) } else { 7 + choices.below(11) } {
        0 => Shape::Bool,
        1 => Shape::F32,
        2 => Shape::F64,
        3 => Shape::Char,
        4 => Shape::String,
        5 => Shape::Bytes,
        6 => Shape::Enum(members(choices, |_| ())),
        7 => Shape::Flags(members(choices, |_| ())),
        8 | 9 => Shape::Integer { is_signed: choices.any(), bits: 8 << choices.below(4) },
        10 => Shape::List(inner(choices).into()),
        11 => Shape::Tuple(members(choices, inner).into_iter().map(|member| member.shape).collect()),
        12 => Shape::Record(members(choices, inner)),
        13 => Shape::Variant(members(choices, payload)),
        14 => Shape::Result(["ok", "err"].map(|name| Member::new(name, payload(choices))).into()),
        _ => Shape::Option(inner(choices).into()),
    }
}

fn value(choices: &mut Choices, shape: &Shape) -> Val {
    let payload = |choices: &mut Choices, case: &Case| case.shape.as_ref().map(|shape| value(choices, shape).into());
    let odd = choices.one_in(2).then(|| choices.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.1, 3.0]));
    match shape {
        Shape::Bool => Val::Bool(choices.any()),
        Shape::Integer { is_signed, bits } => {
            let (least, greatest) = bounds(*is_signed, *bits);
            let any = i128::from(choices.any::<i64>());
            let n = choices.pick(&[least, greatest, any, any >> 10, 1 << 53, (1 << 53) - 1]);
            let signed = [Val::S8(n as _), Val::S16(n as _), Val::S32(n as _), Val::S64(n as _)];
            let unsigned = [Val::U8(n as _), Val::U16(n as _), Val::U32(n as _), Val::U64(n as _)];
            (if *is_signed { signed } else { unsigned })[bits.ilog2() as usize - 3].clone()
        }
        Shape::F32 => Val::Float32(odd.map_or(choices.any(), |odd| odd as f32)),
        Shape::F64 => Val::Float64(odd.unwrap_or(choices.any())),
        Shape::Char => Val::Char(choices.any()),
        Shape::String => Val::String(choices.piece(&["", "null", "7", "{}", "天气\0\n"])),
        Shape::Bytes => Val::List(choices.up_to(4, |choices| Val::U8(choices.any()))),
        Shape::List(item) => Val::List(choices.up_to(2, |choices| value(choices, item))),
        Shape::Tuple(items) => Val::Tuple(items.iter().map(|item| value(choices, item)).collect()),
        Shape::Record(fields) => {
            Val::Record(fields.iter().map(|it| (it.name.clone(), value(choices, &it.shape))).collect())
        }
        Shape::Variant(cases) => {
            let case = choices.pick(cases);
            Val::Variant(case.name.clone(), payload(choices, &case))
        }
        Shape::Enum(cases) => Val::Enum(choices.pick(cases).name),
        Shape::Flags(flags) => Val::Flags(flags.iter().filter(|_| choices.any()).map(|it| it.name.clone()).collect()),
        Shape::Option(inner) => Val::Option((choices.below(3) > 0).then(|| value(choices, inner).into())),
        Shape::Result(cases) if choices.any() => Val::Result(Ok(payload(choices, &cases[0]))),
        Shape::Result(cases) => Val::Result(Err(payload(choices, &cases[1]))),
    }
}

/// Every number becomes a float.
fn through_javascript(json: Value) -> Value {
    match json {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(through_javascript).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, field)| (name, through_javascript(field))).collect(),
        other => other,
    }
}
