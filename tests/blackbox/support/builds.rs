//! Small plugins of each kind in any number of versions. Each answers with its version and its argument.

use super::{Bay, json, plugin_file};
use std::fs;

#[derive(Clone, Copy, Debug)]
pub enum Build {
    Plain,
    Command,
    Contract,
}

impl Build {
    /// `id` is the plugin's, which a plain one takes for its tool too.
    pub fn wasm(self, id: &str, version: usize) -> Vec<u8> {
        let tag = format!("{version:05} ");
        let text = match self {
            // The argument is put right behind the tag.
            Self::Plain => format!(
                r#"(component
                    (core module $m
                        (memory (export "memory") 1)
                        (data (i32.const 0) "\40") (data (i32.const 64) "{tag}")
                        (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 70)
                        (func (export "f") (param i32 i32) (result i32)
                            (i32.store (i32.const 4) (i32.add (local.get 1) (i32.const 6))) i32.const 0))
                    (core instance $i (instantiate $m))
                    (alias core export $i "memory" (core memory $memory))
                    (alias core export $i "realloc" (core func $realloc))
                    (func (export "{id}") (param "text" string) (result string)
                        (canon lift (core func $i "f") (memory $memory) (realloc $realloc))))"#
            ),
            Self::Command => format!(
                r#"(module
                    (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
                    (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
                    (memory (export "memory") 1)
                    (data (i32.const 0) "\40\00\00\00\06\00\00\00\46\00\00\00\64") (data (i32.const 64) "{tag}")
                    (func (export "_start")
                        (drop (call $read (i32.const 0) (i32.const 8) (i32.const 1) (i32.const 16)))
                        (i32.store (i32.const 4) (i32.add (i32.load (i32.const 16)) (i32.const 6)))
                        (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))))"#
            ),
            Self::Contract => {
                let mut wasm = fs::read(plugin_file("echo")).unwrap();
                let at = memchr::memmem::find(&wasm, b"Echo: ").unwrap();
                wasm[at..][..6].copy_from_slice(tag.as_bytes());
                return wasm;
            }
        };
        wat::parse_str(text).unwrap()
    }

    /// The name of the argument that comes back.
    pub fn argument(self) -> &'static str {
        if matches!(self, Self::Command) { "stdin" } else { "text" }
    }
}

impl Bay {
    pub fn drop_version(&self, id: &str, version: usize) {
        fs::write(self.plugins().join(format!("{id}.wasm")), Build::Plain.wasm(id, version)).unwrap();
    }

    /// Leaves the cache that all tests share for one that holds only these plugins' entries.
    pub fn with_own_cache(plugins: &[&str]) -> Self {
        let bay = Self::with(plugins);
        let mut client = bay.serve();
        client.tools();
        let cache = bay.home.join("cache");
        fs::remove_file(&cache).unwrap();
        fs::create_dir(&cache).unwrap();
        for open in fs::read_dir(format!("/proc/{}/fd", client.child.id())).unwrap().flatten() {
            let name = fs::read_link(open.path()).unwrap_or_default();
            if name.extension().is_some_and(|extension| extension == "cwasm") {
                fs::copy(open.path(), cache.join(name.file_name().unwrap())).unwrap();
            }
        }
        bay
    }
}

impl super::Client {
    /// Of a plain build.
    #[track_caller]
    pub fn version_of(&mut self, id: &str) -> usize {
        self.call(id, json!({ "text": "" })).trim().parse().unwrap()
    }
}
