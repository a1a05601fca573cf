//! What must not grow.

use std::path::Path;
use std::{fmt, fs};

pub const HEADING: &str =
    "seconds    calls reloads | stdio: KiB  files threads | HTTP: KiB  files threads | cache: KiB  files";

/// Each gauge's name, its column's width, and by how much it may wobble.
const GAUGES: [(&str, usize, u64); 8] = [
    ("stdio memory", 12, 3 << 10),
    ("stdio descriptors", 6, 8),
    ("stdio threads", 7, 8),
    ("HTTP memory", 11, 3 << 10),
    ("HTTP descriptors", 6, 8),
    ("HTTP threads", 7, 8),
    ("cache size", 12, 1 << 10),
    ("cache files", 6, 4),
];

pub struct Reading(Vec<u64>);

impl Reading {
    pub fn take(hosts: [u32; 2], cache: &Path) -> Self {
        let of_host = |pid| {
            let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
            let field = |name| status.split(name).nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
            [field("VmRSS:"), fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count() as u64, field("Threads:")]
        };
        let sizes: Vec<_> =
            fs::read_dir(cache).unwrap().flatten().flat_map(|it| it.metadata()).map(|it| it.len()).collect();
        Self(hosts.into_iter().flat_map(of_host).chain([sizes.iter().sum::<u64>() >> 10, sizes.len() as u64]).collect())
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().zip(GAUGES).try_for_each(|(value, (_, width, _))| write!(out, "{value:width$} "))
    }
}

/// The first quarter warms up. The median of the last is held against that of the second.
/// A short run is all warm-up for memory.
pub fn assert_flat(readings: &[Reading], is_long: bool) {
    let quarter = readings.len() / 4;
    for (index, (name, _, wobble)) in GAUGES.into_iter().enumerate() {
        let [early, late] = [quarter, readings.len() - quarter].map(|start| {
            let mut values: Vec<_> = readings[start..][..quarter].iter().map(|reading| reading.0[index]).collect();
            values.sort();
            values[quarter / 2]
        });
        assert!(late <= early + wobble || name.ends_with("memory") && !is_long, "{name} grew from {early} to {late}");
    }
}
