//! One server on loopback, which stands in for web sites, Open-Meteo, Replicate and an OCI registry.

use anyhow::Result;
use serde_json::json;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::spawn;

/// Whole responses, by path.
static RESPONSES: Mutex<BTreeMap<String, Arc<Vec<u8>>>> = Mutex::new(BTreeMap::new());

/// Gives its address.
pub fn start() -> Result<String> {
    let paragraph =
        "<h2>Heading</h2><p>Some <b>bold</b> words in a paragraph, and <a href=\"/next\">a link</a> to another.</p>\n";
    for (path, bytes) in [("/small.html", 4000), ("/large.html", 5_000_000)] {
        offer(path, "text/html", paragraph.repeat(bytes / paragraph.len()).as_bytes());
    }
    offer("/large.txt", "text/plain", "plain words\n".repeat(5_000_000 / 12).as_bytes());
    let prediction = json!({ "id": "job", "status": "succeeded", "output": "https://files.example/made" });
    let forecast = json!({
        "current": { "time": "2026-05-22T14:00", "weather_code": 2, "temperature_2m": 20 },
        "daily": { "time": ["2026-05-22"], "weather_code": [61], "temperature_2m_max": [23.5] },
    });
    for (path, body) in [
        ("/v1/search", &json!({ "results": [{ "name": "Paris", "latitude": 48.85, "longitude": 2.35 }] })),
        ("/v1/forecast", &forecast),
        ("/v1/models/mock/model/predictions", &prediction),
        ("/v1/predictions/job", &prediction),
    ] {
        offer(path, "application/json", body.to_string().as_bytes());
    }

    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?.to_string();
    spawn(move || listener.incoming().flatten().for_each(|stream| _ = spawn(move || converse(stream))));
    Ok(address)
}

pub fn offer(path: &str, media_type: &str, body: &[u8]) {
    RESPONSES.lock().unwrap().insert(path.into(), response("200 OK", &format!("content-type: {media_type}"), body));
}

fn response(status: &str, header: &str, body: &[u8]) -> Arc<Vec<u8>> {
    [format!("HTTP/1.1 {status}\r\n{header}\r\ncontent-length: {}\r\n\r\n", body.len()).as_bytes(), body]
        .concat()
        .into()
}

fn converse(stream: TcpStream) -> Result<()> {
    stream.set_nodelay(true)?;
    let mut input = BufReader::new(&stream);
    loop {
        let head: Vec<_> = (&mut input).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let words: Vec<_> = head.iter().take(1).flat_map(|line| line.split(' ')).collect();
        let [method, target, _] = words[..] else { return Ok(()) };
        let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
        let mut body = vec![0; header("content-length: ").map_or(Ok(0), str::parse)?];
        input.read_exact(&mut body)?;
        (&stream).write_all(&answer(method, target, header("content-type: ").unwrap_or_default(), &body))?;
    }
}

fn answer(method: &str, target: &str, media_type: &str, body: &[u8]) -> Arc<Vec<u8>> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let location = format!("location: {path}");
    let known = RESPONSES.lock().unwrap().get(path).filter(|_| method != "HEAD").cloned();
    match method {
        "POST" if path.ends_with("/uploads/") => response("202 Accepted", &location, b""),
        "PUT" => {
            let digest = query.trim_start_matches("digest=").replace("%3A", ":");
            offer(&path.replace("uploads/", &digest), media_type, body);
            response("201 Created", &location, b"")
        }
        _ => known.unwrap_or_else(|| response("404 Not Found", &location, b"")),
    }
}
