//! TOML. toml_edit would print other line ends than it read, so it only finds the places to edit.

use super::{Syntax, is_empty, line_break_after, splice, with_line_ends_of};
use crate::clients::NAME;
use crate::config::toml;
use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use std::ops::Range;
use toml_edit::{Document, InlineTable, Item, Key, Table, ser::ValueSerializer};

pub struct Toml;

impl Syntax for Toml {
    fn parse(&self, source: &str, _: &str) -> Result<Value> {
        toml::parse(source)
    }

    fn insertion(&self, text: &str, servers: &str, entry: &Value) -> Result<(usize, String)> {
        if let Some(inline) = Document::parse(text)?.get(servers).and_then(Item::as_inline_table) {
            let comma = if inline.is_empty() { " " } else { "," };
            return Ok((spanned(inline.span()).start + 1, format!(" {NAME} = {}{comma}", to_toml(entry)?)));
        }
        let gap = if is_empty(text) { "" } else { "\n" };
        let mut lines = format!("{}{gap}[{servers}.{NAME}]\n", line_break_after(text));
        for (key, value) in entry.as_object().into_iter().flatten() {
            lines += &format!("{key} = {}\n", to_toml(value)?);
        }
        Ok((text.len(), with_line_ends_of(text, &lines)))
    }

    fn set(&self, text: &str, parent: &[&str], key: &str, value: &Value) -> Result<String> {
        let (document, value) = (Document::parse(text)?, to_toml(value)?);
        let (table, rest) = descend(&document, parent);
        if !rest.is_empty() {
            return edit_inline(text, table, rest, |inline| _ = inline.insert(key, value));
        }
        if let Some(old) = table.get(key).and_then(Item::as_value) {
            return Ok(splice(text, spanned(old.span()), &value.to_string()));
        }
        // A neighbour shows the indentation, and the dotted keys that lead here.
        let lead = |neighbour: &Key| {
            let at = spanned(neighbour.span()).start;
            whole_lines(text, at..at).start..at
        };
        let (lead, at) = if let Some((neighbour, item)) = pairs(table).find(|(_, item)| item.is_value()) {
            (lead(neighbour), lines_of(text, neighbour, item)[0].end)
        } else if let Some(header) = header_line(text, table) {
            (0..0, header.end)
        } else if let Some((neighbour, _)) = pairs(table).find(|(_, it)| it.as_table().is_some_and(Table::is_dotted)) {
            (lead(neighbour), lead(neighbour).start)
        } else {
            // Only tables inside the entry have headers.
            let header = format!("{}[{}]\n{key} = {value}\n", line_break_after(text), parent.join("."));
            return Ok(text.to_owned() + &with_line_ends_of(text, &header));
        };
        let new = format!("{}{}{key} = {value}\n", line_break_after(&text[..at]), &text[lead]);
        Ok(splice(text, at..at, &with_line_ends_of(text, &new)))
    }

    fn remove(&self, text: &str, parent: &[&str], key: &str) -> Result<String> {
        let document = Document::parse(text)?;
        let (table, rest) = descend(&document, parent);
        if !rest.is_empty() {
            return edit_inline(text, table, rest, |inline| _ = inline.remove(key));
        }
        let mut lines = table.get_key_value(key).map(|(key, item)| lines_of(text, key, item)).unwrap_or_default();
        lines.sort_by_key(|line| line.start);
        Ok(lines.into_iter().rev().fold(text.into(), |text, line| splice(&text, line, "")))
    }
}

/// The last table on the path that is not inline, and the rest of the path.
fn descend<'a>(table: &'a Table, path: &'a [&'a str]) -> (&'a Table, &'a [&'a str]) {
    match path.first().and_then(|key| table.get(key)?.as_table()) {
        Some(inner) => descend(inner, &path[1..]),
        None => (table, path),
    }
}

fn edit_inline(text: &str, table: &Table, path: &[&str], change: impl FnOnce(&mut InlineTable)) -> Result<String> {
    let span = spanned(table[path[0]].span());
    let mut outer: toml_edit::Value = text[span.clone()].parse()?;
    let step = |value, key: &&str| toml_edit::Value::as_inline_table_mut(value)?.get_mut(key);
    let inner = path[1..].iter().try_fold(&mut outer, step).and_then(|value| value.as_inline_table_mut());
    change(inner.context("the entry is not a table")?);
    Ok(splice(text, span, &outer.to_string()))
}

fn pairs(table: &Table) -> impl Iterator<Item = (&Key, &Item)> {
    table.iter().filter_map(|(key, _)| table.get_key_value(key))
}

/// The lines that define an item, which need not be next to each other.
fn lines_of(text: &str, key: &Key, item: &Item) -> Vec<Range<usize>> {
    let of_table = |table: &Table| -> Vec<_> {
        header_line(text, table)
            .into_iter()
            .chain(pairs(table).flat_map(|(key, item)| lines_of(text, key, item)))
            .collect()
    };
    match item {
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().flat_map(of_table).collect(),
        _ => vec![whole_lines(text, spanned(key.span()).start..spanned(item.span()).end)],
    }
}

fn header_line(text: &str, table: &Table) -> Option<Range<usize>> {
    let start = table.span().filter(|_| !table.is_implicit() && !table.is_dotted())?.start;
    Some(whole_lines(text, start..start))
}

fn whole_lines(text: &str, range: Range<usize>) -> Range<usize> {
    let start =
        text[..range.start].rfind('\n').map_or(text.len() - text.trim_start_matches('\u{feff}').len(), |at| at + 1);
    start..text[range.end..].find('\n').map_or(text.len(), |at| range.end + at + 1)
}

fn spanned(span: Option<Range<usize>>) -> Range<usize> {
    span.expect("what was parsed has a place")
}

fn to_toml(value: &Value) -> Result<toml_edit::Value> {
    Ok(value.serialize(ValueSerializer::new())?)
}
