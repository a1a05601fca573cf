//! A round trip over stdio to each bundled tool, small and large.

use super::STRETCH;
use crate::client::{Call, Stdio};
use crate::disk::{kept, output, put, repository};
use crate::race::median_seconds;
use crate::report::Report;
use crate::server::Server::Wasmbay;
use anyhow::Result;
use serde_json::{Value, json};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

const CALLS: usize = 300;

struct Row {
    name: String,
    /// These are not timed.
    first: Vec<Call>,
    calls: Vec<Call>,
}

impl Row {
    fn after(self, first: &[Call]) -> Self {
        Self { first: [first, &self.first].concat(), ..self }
    }
}

fn varied(tool: &str, case: &str, count: usize, arguments: impl Fn(usize) -> Value, expected: &str) -> Row {
    let mut calls: Vec<_> = (1..=count).map(|n| Call::new(tool, arguments(n), expected)).collect();
    let name = format!("Tool `{tool}`{}{case}", if case.is_empty() { "" } else { ", " });
    Row { name, first: vec![calls.remove(0)], calls }
}

fn row(tool: &str, case: &str, arguments: Value, expected: &str) -> Row {
    let count = (10_000_000 / arguments.to_string().len()).clamp(6, CALLS);
    varied(tool, case, count, |_| arguments.clone(), expected)
}

pub fn run(address: &str, is_wanted: &dyn Fn(&str) -> bool, report: &mut Report) -> Result<()> {
    let rows: Vec<_> = rows(address).into_iter().filter(|row| is_wanted(&row.name)).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let home = install(address, &granted_folder()?)?;
    for row in rows {
        report.solo("Bundled tool", &row.name, measure(&home, &row));
    }
    Ok(())
}

fn measure(home: &Path, row: &Row) -> Result<f64> {
    _ = fs::remove_dir_all(home.join("data"));
    let mut client = Stdio::start(Wasmbay, Wasmbay.serve(home, None))?;
    row.first.iter().try_for_each(|call| client.call(call))?;
    Ok(median_seconds(&client.round_trips(&row.calls, Duration::ZERO, STRETCH)?))
}

fn rows(address: &str) -> Vec<Row> {
    let url = |path| json!({ "url": format!("http://{address}/{path}") });
    let options = |count| json!({ "options": Value::from_iter((0..count).map(|n| format!("option {n}"))) });
    let note = |n| json!({ "text": format!("Fact number {n}: {}", "some words ".repeat(20)) });
    let notes = |count| (0..count).map(|n| Call::new("remember", note(n), "Remembered")).collect::<Vec<_>>();
    let query = |sql: &str| json!({ "database": "orders", "sql": sql });
    let orders = [
        "CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, status, estimated_delivery, created_at)",
        "INSERT OR IGNORE INTO orders WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) \
         SELECT i, 'shipped ' || i, date(), datetime() FROM n",
    ];
    let orders = &orders.map(|sql| Call::new("query", query(sql), ""));
    let write = |bytes: usize| json!({ "path": "written.txt", "content": "words\n".repeat(bytes / 6) });
    let last_page = json!({ "path": "large.txt", "offset": 99_996_000 });
    let image = Call::new("generateImage", json!({ "prompt": "a cat" }), "/made");
    vec![
        row("echo", "", json!({ "text": "hi" }), "Echo: hi"),
        row("get_system_info", "", json!({}), "architecture"),
        row("add", "", json!({ "a": 2, "b": 3 }), "Sum: 5"),
        row("calculate", "", json!({ "expression": "2 + 3 * sqrt(16)" }), "= 14"),
        row("calculate", "4,000 digits", json!({ "expression": "1450! / 1449!" }), "= 1450"),
        row("draw_lottery", "", options(10), "Winner"),
        row("draw_lottery", "100,000 options", options(100_000), "Winner"),
        row("roll_dice", "", json!({}), "Total"),
        row("roll_dice", "1,000 dice", json!({ "count": 1000 }), "Total"),
        row("flip_coin", "", json!({}), "Heads"),
        row("flip_coin", "1,000 coins", json!({ "count": 1000 }), "Heads"),
        row("date-diff", "", json!({ "start": "2026-01-01", "end": "May 22, 2026" }), "141 days"),
        row("read-file", "4 kB", json!({ "path": "few/small.txt" }), "small"),
        row("read-file", "the last page of 100 MB", last_page, &lines(99_996_000..100_000_000)),
        pages(),
        row("list-files", "10 entries", json!({ "path": "few" }), "10 entries"),
        row("list-files", "100,000 entries", json!({ "path": "many" }), "100000 entries"),
        row("search-files", "10 files by text", json!({ "path": "few", "text": "needle" }), "needle"),
        row("search-files", "100,000 files by name", json!({ "path": "many", "name": "99999" }), "99999"),
        row("search-files", "100 MB by text", json!({ "name": "large.txt", "text": "needle" }), "needle"),
        row("write-file", "4 kB", write(4000), "bytes"),
        row("write-file", "10 MB", write(10_000_000), "bytes"),
        row("fetch", "a 4 kB page", url("small.html"), "**bold**"),
        row("fetch", "a 5 MB page", url("large.html"), "**bold**"),
        row("fetch", "5 MB of plain text", url("large.txt"), "plain words"),
        row("get-weather", "", json!({ "city": "Paris" }), "20°C"),
        varied("generateImage", "", CALLS, |n| json!({ "prompt": "a cat", "variation": n }), "/made"),
        varied("imageToVideo", "", CALLS, |n| json!({ "imageUrl": format!("https://files.example/{n}") }), "/made"),
        row("resumeJob", "", json!({ "jobId": "job" }), "/made").after(&[image]),
        varied("remember", "", CALLS, note, "Remembered"),
        row("recall", "10 notes", json!({ "query": "number 0:" }), "Note 1 ").after(&notes(10)),
        row("recall", "2,000 notes", json!({ "query": "fact 1999: words 999" }), "Note 2000 ").after(&notes(2000)),
        varied("forget", "", CALLS, |n| json!({ "id": n }), "Forgot").after(&notes(CALLS)),
        row("query", "one row", query("SELECT status FROM orders WHERE id = 70000"), "shipped 70000").after(orders),
        row("query", "100,000 rows, cut at the limit", query("SELECT * FROM orders"), "shipped 999").after(orders),
        row("query", "a scan of 100,000 rows", query("SELECT max(status) FROM orders"), "shipped 99999").after(orders),
        row("list-tables", "", json!({}), "estimated_delivery").after(orders),
        row("get_order_status", "100,000 rows", json!({ "order_id": "70000" }), "shipped 70000").after(orders),
        row("listApps", "", json!({}), "nothing"),
        // A few only: the host limits how often a plugin may start programs.
        varied("openApp", "", 4, |_| json!({ "appName": "nothing" }), "Started"),
    ]
}

/// A part of the large file. Each line has 40 bytes, and says where it starts.
fn lines(bytes: Range<usize>) -> String {
    bytes.step_by(40).map(|offset| format!("A line of a large file, at {offset:012}\n")).collect()
}

/// Each must end with its own last line, just before the note that it is cut.
fn pages() -> Row {
    let page = |n: usize| json!({ "path": "large.txt", "offset": (n - 1) * 1_000_000, "max_chars": 1_000_000 });
    let mut row = varied("read-file", "100 MB in pages of 1 MB, each", 100, page, "");
    for (call, end) in row.first.iter_mut().chain(&mut row.calls).zip((1_000_000..).step_by(1_000_000)) {
        call.expected = lines(end - 40..end) + "\n\n[";
    }
    row
}

fn granted_folder() -> Result<PathBuf> {
    let folder = kept("granted")?;
    // It is written last.
    if !folder.join("large.txt").exists() {
        put(&folder.join("few/small.txt"), "small\n".repeat(4000 / 6))?;
        (1..10).try_for_each(|n| put(&folder.join(format!("few/{n}.txt")), "a needle\n"))?;
        (0..100_000).try_for_each(|n| put(&folder.join(format!("many/{n}")), ""))?;
        put(&folder.join("large.txt"), lines(0..100_000_000) + "a needle\n")?;
    }
    Ok(folder)
}

/// A home with every bundled plugin: the binary's own builds, or those in the folder `BUNDLED`.
fn install(address: &str, granted: &Path) -> Result<PathBuf> {
    let (home, database) = (kept("tools")?, kept("database")?.join("orders.db"));
    fs::create_dir_all(home.join("user"))?;
    _ = fs::remove_dir_all(home.join("plugins"));
    fs::create_dir(home.join("plugins"))?;
    put(&database, "")?;
    put(&home.join("wasmbay.toml"), "")?;
    for plugin in fs::read_dir(repository().join("plugins"))? {
        let name = PathBuf::from(plugin?.file_name());
        let built = std::env::var_os("BUNDLED").map(|folder| Path::new(&folder).join(&name).with_extension("wasm"));
        output(Wasmbay.command(&home).arg("add").arg(built.map_or(Ok(name), std::path::absolute)?))?;
    }
    let (url, database) = (format!("http://{address}"), database.display());
    let config = format!(
        "[plugins]
        files.write = [{granted:?}]
        fetch.hosts = ['{address}']
        weather = {{ hosts = ['{address}'], settings = {{ geocoding_url = '{url}', forecast_url = '{url}' }} }}
        media.hosts = ['{address}']
        media.settings = {{ base_url = '{url}', image_model = 'mock/model', video_model = 'mock/model' }}
        sql.databases.orders = {{ url = 'sqlite:{database}', write = true }}
        orders.databases.orders = {{ url = 'sqlite:{database}' }}
        apps.launch.nothing = ['true']"
    );
    put(&home.join("wasmbay.toml"), config)?;
    Ok(home)
}
