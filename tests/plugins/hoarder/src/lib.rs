#![cfg(target_family = "wasm")]

use std::mem::forget;
use wasip2::http::outgoing_handler::handle;
use wasip2::http::types::{Fields, Method, OutgoingRequest, Scheme};
use wasip2::{cli::stdout::get_stdout, clocks::monotonic_clock, filesystem::preopens::get_directories};

wit_bindgen::generate!({
    inline: "package example:hoarder;
        world hoarder {
            export hoard: func(what: string) -> string;
            export count-entries: func() -> u32;
            export send-all-at-once: func(authority: string) -> list<string>;
        }",
});
export!(Hoarder);

struct Hoarder;

impl Guest for Hoarder {
    /// Takes more until the host refuses, or ends the call.
    fn hoard(what: String) -> String {
        let (large, folders) = ("a".repeat(2 << 20), get_directories());
        let request = || Box::leak(Box::new(OutgoingRequest::new(Fields::new())));
        let take_one = || match &*what {
            "timers" => {
                forget(monotonic_clock::subscribe_duration(1));
                Some(())
            }
            "listings" => folders[0].0.read_directory().ok().map(forget),
            "fields" => Fields::from_list(&[("a".into(), large[..60_000].into())]).ok().map(forget),
            "large fields" => Fields::from_list(&[("a".into(), large.clone().into())]).ok().map(forget),
            "methods" => request().set_method(&Method::Other(large.clone())).ok(),
            "schemes" => request().set_scheme(Some(&Scheme::Other(large.clone()))).ok(),
            "hosts" => request().set_authority(Some(&large)).ok(),
            "paths" => request().set_path_with_query(Some(&format!("/#{large}"))).ok(),
            "writes" => get_stdout().write(large.as_bytes()).ok(),
            "bodies" => {
                let body = request().body().ok()?;
                let stream = body.write().ok()?;
                while let permit @ 1.. = stream.check_write().ok()? {
                    stream.write(&large.as_bytes()[..permit as usize]).ok()?;
                }
                Some(())
            }
            _ => unreachable!("{what}"),
        };
        format!("refused after {}", std::iter::from_fn(take_one).count())
    }

    fn count_entries() -> u32 {
        let listing = get_directories()[0].0.read_directory().unwrap();
        std::iter::from_fn(|| listing.read_directory_entry().unwrap()).count() as u32
    }

    fn send_all_at_once(authority: String) -> Vec<String> {
        let send = |_| {
            let request = OutgoingRequest::new(Fields::new());
            request.set_scheme(Some(&Scheme::Http)).unwrap();
            request.set_authority(Some(&authority)).unwrap();
            request.set_path_with_query(Some("/")).unwrap();
            handle(request, None).unwrap()
        };
        let pending: Vec<_> = (0..100).map(send).collect();
        pending.iter().for_each(|response| response.subscribe().block());
        let responses = pending.iter().map(|response| response.get().unwrap().unwrap());
        responses.map(|response| format!("{:?}", response.map(|response| response.status()))).collect()
    }
}
