//! Making a description safe to advertise. One bad tool is skipped, so that it cannot make a client
//! refuse all the others.

use super::schema::{self, Validator};
use crate::model::{Description, Resource, Schema, Skipped, Tool, limits, text};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::collections::HashSet;

const NAME_BYTES: usize = 1024;

pub fn vet(mut description: Description) -> Result<Description> {
    let Description { tools, resources, templates, prompts, needs, skipped, .. } = &mut description;
    let offers = tools.len() + resources.len() + templates.len() + prompts.len() + needs.len();
    ensure!(
        offers <= limits::OFFERS_PER_PLUGIN,
        "it declares {offers} items, and the limit is {}",
        limits::OFFERS_PER_PLUGIN
    );
    let mut inlined_bytes = 0;
    keep(
        tools,
        skipped,
        |tool| &tool.name,
        |tool| {
            // Past this, the whole description is refused.
            if inlined_bytes <= limits::MESSAGE_BYTES {
                vet_tool(tool)?;
                let inlined = [&tool.input].into_iter().chain(&tool.output).flat_map(|schema| &schema.portable);
                inlined_bytes += inlined.map(String::len).sum::<usize>();
            }
            Ok(())
        },
    );
    keep(prompts, skipped, |prompt| &prompt.name, |_| Ok(()));
    keep(resources, skipped, |resource| &resource.uri, vet_resource);
    keep(templates, skipped, |template| &template.uri, vet_resource);
    Ok(description)
}

fn keep<T>(
    items: &mut Vec<T>,
    skipped: &mut Vec<Skipped>,
    name: fn(&T) -> &String,
    mut vet: impl FnMut(&mut T) -> Result<()>,
) {
    let mut names = HashSet::new();
    items.retain_mut(|item| {
        let name = name(item).clone();
        let mut check = || {
            ensure!((1..=NAME_BYTES).contains(&name.len()), "its name is empty, or longer than {NAME_BYTES} bytes");
            ensure!(names.insert(name.clone()), "it is declared twice");
            vet(item)
        };
        let skip = |error| Skipped {
            name: text::clip(&name, 100).into(),
            reason: text::clip(&format!("{error:#}"), 500).into(),
        };
        check().map_err(|error| skipped.push(skip(error))).is_ok()
    });
}

fn vet_tool(tool: &mut Tool) -> Result<()> {
    let portable_input = |schema: &Value| schema::portable_input(schema).map(Some);
    vet_schema(&mut tool.input, portable_input).context("its input schema is unusable")?;
    let vet_output = |output| vet_schema(output, schema::portable_output).context("its output schema is unusable");
    tool.output.as_mut().map_or(Ok(()), vet_output)
}

fn vet_schema(vetted: &mut Schema, portable: fn(&Value) -> Result<Option<Value>>) -> Result<()> {
    let text = &vetted.declared;
    ensure!(
        text.len() <= limits::SCHEMA_BYTES,
        "it is larger than {}",
        bytesize::ByteSize(limits::SCHEMA_BYTES as u64)
    );
    let schema: Value = text.parse().context("it is not JSON")?;
    ensure!(schema.is_object(), "it is not an object");
    Validator::new(&schema)?;
    vetted.portable = portable(&schema)?.map(|schema| schema.to_string());
    vetted.weights = schema::weigh(&schema);
    Ok(())
}

fn vet_resource(resource: &mut Resource) -> Result<()> {
    let scheme = resource.uri.split_once(':').map(|(scheme, _)| scheme).unwrap_or_default();
    let is_scheme = scheme.starts_with(char::is_alphabetic)
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    ensure!(is_scheme, "its URI does not start with a scheme, such as `notes://`");
    ensure!(!scheme.eq_ignore_ascii_case("wasmbay"), "the scheme `wasmbay` is the host's own");
    Ok(())
}
