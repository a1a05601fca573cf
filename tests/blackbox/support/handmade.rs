//! Plugins of each kind from a few lines of WebAssembly text. They compile in milliseconds.

use super::{Bay, repository};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};

/// The contract, and enough of WASI to sleep.
const WORLD: &str = "package test:handmade;
    world handmade { include wasmbay:plugin/tools-only@1.0.0; import wasi:clocks/monotonic-clock@0.2.0; }
    package wasi:io@0.2.0 { interface poll { resource pollable { block: func(); } } }
    package wasi:clocks@0.2.0 { interface monotonic-clock {
        use wasi:io/poll@0.2.0.{pollable};
        subscribe-duration: func(when: u64) -> pollable;
    } }";

/// Fields that define `$sleep`, in seconds. They go first, and only into a contract plugin.
pub const SLEEP: &str = r#"
    (import "wasi:clocks/monotonic-clock@0.2.0" "subscribe-duration" (func $timer (param i64) (result i32)))
    (import "wasi:io/poll@0.2.0" "[method]pollable.block" (func $block (param i32)))
    (func $sleep (param i64) (call $block (call $timer (i64.mul (local.get 0) (i64.const 1000000000)))))"#;

pub const SPIN: &str = "(loop $again (br $again))";

/// The first page of memory is the test's own.
const DATA: usize = 1 << 16;

/// Its tools return their arguments as the structured result.
#[derive(Clone, Default)]
pub struct Contract {
    /// Module fields.
    pub fields: String,
    /// Instructions that `describe` starts with.
    pub describing: String,
    /// Instructions that a call starts with. Locals 2 and 3 are the address and length of what it returns.
    pub calling: String,
    /// Each with its name, and its input and output schemas.
    pub tools: Vec<(String, String, Option<String>)>,
    /// The version, the summary, each tool's description, and a need's name and reason.
    pub text: Option<String>,
}

#[derive(Default)]
struct Memory(Vec<u8>);

impl Memory {
    fn bytes(&mut self, bytes: &[u8]) -> u32 {
        let start = self.0.len().next_multiple_of(4);
        self.0.resize(start, 0);
        self.0.extend(bytes);
        (DATA + start) as u32
    }

    fn words(&mut self, words: &[u32]) -> u32 {
        self.bytes(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    }

    fn string(&mut self, text: &str) -> [u32; 2] {
        [self.bytes(text.as_bytes()), text.len() as u32]
    }

    fn option(&mut self, text: &Option<String>) -> [u32; 3] {
        let [address, length] = self.string(text.as_deref().unwrap_or_default());
        [text.is_some().into(), address, length]
    }
}

impl Contract {
    pub fn of(tool: &str) -> Self {
        Self { tools: vec![(tool.into(), "{}".into(), None)], ..Self::default() }
    }

    pub fn build(&self) -> Vec<u8> {
        let mut memory = Memory::default();
        let text = memory.option(&self.text);
        let mut tools = Vec::new();
        for (name, input, output) in &self.tools {
            let (name, input, output) = (memory.string(name), memory.string(input), memory.option(output));
            tools.extend([&name[..], &[0; 3], &text, &input, &output, &[0; 5]].concat());
        }
        let need = [&memory.string("launch")[..], &text, &text, &[0; 4]].concat();
        let (tools, needs) = ([memory.words(&tools), self.tools.len() as u32], [memory.words(&need), text[0]]);
        let description = memory.words(&[&text[1..], &text[1..], &text, &tools, &[0; 6], &needs, &[0; 3]].concat());
        let result = memory.words(&[0, 0, 0, 1, 0, 0, 0, 0, 0, 0]);

        let Self { fields, describing, calling, .. } = self;
        let data: String = memory.0.iter().map(|byte| format!("\\{byte:02x}")).collect();
        let (pages, request) = (2 + memory.0.len() / DATA, "i32 ".repeat(14));
        let module = format!(
            r#"(module {fields}
            (memory $memory (export "memory") {pages}) (data (memory $memory) (i32.const {DATA}) "{data}")
            (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
                (i32.shl (memory.grow $memory (i32.add (i32.shr_u (local.get 3) (i32.const 16)) (i32.const 1))) (i32.const 16)))
            (func (export "wasmbay:plugin/tools@1.0.0#describe") (result i32) {describing} (i32.const {description}))
            (func (export "wasmbay:plugin/tools@1.0.0#call") (param {request}) (result i32) {calling}
                (i32.store $memory offset=16 (i32.const {result}) (local.get 2))
                (i32.store $memory offset=20 (i32.const {result}) (local.get 3))
                (i32.const {result})))"#
        );
        let mut module = wat::parse_str(module).unwrap();
        let mut resolve = wit_parser::Resolve::new();
        resolve.push_path(repository().join("wit")).unwrap();
        let package = resolve.push_str("handmade.wit", WORLD).unwrap();
        let world = resolve.select_world(&[package], None).unwrap();
        embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
        ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
    }
}

impl Bay {
    pub fn put(&self, id: &str, wasm: impl AsRef<[u8]>) {
        std::fs::write(self.plugins().join(id).with_extension("wasm"), wasm).unwrap();
    }

    /// Adds a contract plugin, a plain one and a command, whose one tool runs `body` beside the module's
    /// other `fields`. Gives their ids, which are also their tools' names.
    pub fn put_each_kind(&self, name: &str, fields: &str, body: &str) -> [String; 3] {
        let ids = ["contract", "plain", "command"].map(|kind| format!("{name}-{kind}"));
        let fields = format!("{fields} (func $act {body})");
        let component = |exports: &str| {
            let module = format!(r#"{fields} (memory 1) (func (export "act") (result i32) (call $act) (i32.const 0))"#);
            let function = r#"(func $act (result (result)) (canon lift (core func $main "act")))"#;
            let main = format!("(core module $main {module}) (core instance $main (instantiate $main))");
            wat::parse_str(format!("(component {main} {function} {exports})")).unwrap()
        };
        self.put(&ids[1], component(&format!(r#"(export "{}" (func $act))"#, ids[1])));
        self.put(
            &ids[2],
            component(r#"(instance $run (export "run" (func $act))) (export "wasi:cli/run@0.2.0" (instance $run))"#),
        );
        self.put(&ids[0], Contract { fields, calling: "(call $act)".into(), ..Contract::of(&ids[0]) }.build());
        ids
    }
}
