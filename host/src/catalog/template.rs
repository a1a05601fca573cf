//! Matching a URI against an RFC 6570 template: `{name}`, `{+name}`, `{/name}` and `{?a,b}`.
//! A variable ends where the text after it first occurs, so matching takes linear time.

use crate::model::Object;
use percent_encoding::percent_decode_str;

/// The template without its variables' names. Two templates of one shape match the same URIs.
pub fn shape(template: &str) -> String {
    template.split(['{', '}']).step_by(2).collect::<Vec<_>>().join("{}")
}

/// What every URI that it matches starts with.
pub fn beginning(template: &str) -> &str {
    template.split(['{', '}']).next().unwrap_or_default()
}

pub fn variables(template: &str, uri: &str) -> Option<Object> {
    let mut parts = template.split(['{', '}']).peekable();
    let mut rest = uri.strip_prefix(parts.next()?)?;
    let mut variables = Object::new();
    while let (Some(expression), Some(literal)) = (parts.next(), parts.next()) {
        let (operator, names) =
            expression.split_at(usize::from(expression.starts_with(['+', '#', '/', '.', '?', '&'])));
        let end = match (literal, parts.peek().and_then(|next| next.chars().next())) {
            (_, None) => rest.strip_suffix(literal)?.len(),
            ("", Some(next)) => rest.get(1..).and_then(|after| after.find(next)).map_or(rest.len(), |at| at + 1),
            _ => rest.find(literal)?,
        };
        let text = &rest[..end];
        rest = &rest[end + literal.len()..];
        if matches!(operator, "?" | "&") {
            let query = if text.is_empty() { text } else { text.strip_prefix(['?', '&'])? };
            let pairs = url::form_urlencoded::parse(query.as_bytes())
                .filter(|(key, _)| names.split(',').any(|name| name == key));
            variables.extend(pairs.map(|(key, value)| (key.into(), value.into())));
            continue;
        }
        let text = if operator == "+" { text } else { text.strip_prefix(operator)? };
        let spans_segments = matches!(operator, "+" | "#") || names.ends_with('*');
        if text.is_empty() || !spans_segments && text.contains(['/', '?', '#']) {
            return None;
        }
        variables.insert(names.trim_end_matches('*').into(), percent_decode_str(text).decode_utf8().ok()?.into());
    }
    rest.is_empty().then_some(variables)
}

#[test]
fn templates_give_their_variables() {
    use serde_json::{Value, json};
    for (template, uri, expected) in [
        ("orders://{id}", "orders://A%2F1", json!({ "id": "A/1" })),
        ("orders://{id}", "orders://a/b", Value::Null),
        ("orders://{id}", "orders://", Value::Null),
        ("t://x/{a}/y/{b}.json", "t://x/1/y/v1.2.json", json!({ "a": "1", "b": "v1.2" })),
        ("file:///{+path}", "file:///a/北京", json!({ "path": "a/北京" })),
        ("s://{topic}{?q,page}", "s://news?q=a+b&other=1", json!({ "topic": "news", "q": "a b" })),
        ("s://{topic}{?q}", "s://news", json!({ "topic": "news" })),
        ("s://root{/name}", "s://root/leaf", json!({ "name": "leaf" })),
    ] {
        assert_eq!(json!(variables(template, uri)), expected, "{template} {uri}");
    }
}
