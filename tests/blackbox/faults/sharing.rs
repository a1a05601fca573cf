//! Many hosts on one home, many plugins in one host, and the cache between them.

use super::leftovers;
use crate::support::*;
use notify::{EventKind, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, SystemTime};

fn cached(bay: &Bay, extension: &str) -> usize {
    let files = fs::read_dir(bay.home.join("cache")).unwrap().flatten();
    files.filter(|file| file.path().extension().is_some_and(|it| it == extension)).count()
}

#[test]
fn eight_hosts_share_a_home_and_compile_each_build_once() {
    let bay = Bay::with_own_cache(&["probe"]);
    let (sender, events) = std::sync::mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).unwrap();
    watcher.watch(&bay.home.join("cache"), RecursiveMode::NonRecursive).unwrap();
    bay.drop_version("tiny", 1);
    let counts = std::thread::scope(|scope| {
        let host = |number| {
            let mut client = bay.serve();
            bay.run(&["grant", "probe", "--env", &format!("HOST_{number}=1")]).ok();
            let counts = [(); 5].map(|()| client.call("increment", json!({ "key": "n" })));
            eventually("every grant arrived", || client.call("environment", json!({})).matches("HOST_").count() == 8);
            if number == 0 {
                bay.drop_version("tiny", 2);
            }
            eventually("the next version served", || client.version_of("tiny") == 2);
            assert_eq!(client.finish(), Some(0));
            client.log().lacks("ERROR");
            counts
        };
        let hosts: Vec<_> = (0..8).map(|number| scope.spawn(move || host(number))).collect();
        hosts.into_iter().flat_map(|host| host.join().unwrap()).collect::<BTreeSet<_>>()
    });
    assert_eq!(counts, (1..=40).map(|count| count.to_string()).collect());
    assert_eq!(fs::read_to_string(bay.home.join("data/audit.jsonl")).unwrap().matches("increment").count(), 40);
    assert_eq!(leftovers(&bay.home).len(), 0);

    let arrival = EventKind::Modify(notify::event::ModifyKind::Name(notify::event::RenameMode::To));
    let arrivals = events.try_iter().flatten().filter(|event| event.kind == arrival).flat_map(|event| event.paths);
    assert!(arrivals.filter(|path| path.extension().is_some_and(|it| it == "cwasm")).count() <= 2);
}

#[test]
fn changing_one_of_many_plugins_reloads_one() {
    let bay = Bay::with_own_cache(&[]);
    let write = |id, version| fs::write(bay.plugins().join(format!("p{id}.wasm")), Build::Plain.wasm("f", version));
    (0..100).try_for_each(|id| write(id, 1)).unwrap();
    bay.run(&["list"]).ok();
    let mut client = bay.serve();
    assert_eq!(client.tools().len(), 101);
    write(42, 2).unwrap();
    eventually("it was reloaded", || client.version_of("p42_f") == 2);
    assert_eq!((client.version_of("p41_f"), client.finish()), (1, Some(0)));
    assert_eq!(client.log().matches("loaded").count(), 1);
}

#[test]
fn the_cache_drops_old_builds_and_what_nothing_leads_to() {
    let bay = Bay::with_own_cache(&[]);
    let plant = |name: &str, mebibytes: u64, minutes: u64| {
        let path = bay.home.join("cache").join(name);
        let file = fs::File::create(&path).unwrap();
        file.set_len(mebibytes << 20).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(60 * minutes)).unwrap();
        path
    };
    let kept = [plant("a.functions", 100, 1), plant("b.cwasm", 100, 2)];
    let dropped = [plant("c.functions", 100, 3), plant("d.ref", 0, 5), plant(".wasmbay-staged-e", 1, 0)];
    let mut client = bay.serve();
    for version in 1..=5 {
        bay.drop_version("tiny", version);
        eventually("it was reloaded", || client.version_of("tiny") == version);
    }
    eventually("two builds were left", || cached(&bay, "cwasm") == 1 + 2);
    assert!(kept.iter().all(|file| file.exists()) && !dropped.iter().any(|file| file.exists()));
}
