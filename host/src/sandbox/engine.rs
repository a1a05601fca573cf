use super::ahead::{SPARES, Spares};
use super::{Functions, State, imports, schedule::Ticker, wasi};
use crate::model::limits;
use crate::platform::IS_WINDOWS;
use anyhow::Result;
use std::sync::{Arc, OnceLock};
use wasmtime::component::{Component, InstancePre, Linker};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig, WasmBacktraceDetails};

/// What one component may consist of.
const MEMORIES: u32 = 8;
const TABLES: u32 = 16;
const CORE_INSTANCES: u32 = 512;
const TABLE_ELEMENTS: usize = 100_000;
/// A slot keeps this much mapped between calls, and zeroes it instead of faulting it in again.
const KEPT_RESIDENT: usize = 4 << 20;

/// How instances get their memory. Compiled code depends on it.
#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Layout {
    /// Slots of 4 GiB reserved up front, which takes terabytes of address space.
    Pooled,
    /// Allocated for each call, with bounds checks, where the system refuses that much.
    Compact,
}

pub struct Sandbox {
    pub engine: Engine,
    pub layout: Layout,
    pub(super) ticker: Ticker,
    pub(super) spares: Spares,
    linker: OnceLock<Linker<State>>,
}

impl Sandbox {
    pub fn new() -> Result<Self> {
        Self::with(Layout::Pooled, (limits::RUNNING_CALLS + SPARES) as u32, None).or_else(|error| {
            tracing::debug!("no room for the instance pool: {error:#}");
            Self::with(Layout::Compact, 0, None)
        })
    }

    pub fn with(layout: Layout, concurrent_calls: u32, compiled: Option<Arc<Functions>>) -> Result<Self> {
        let mut config = Config::new();
        config.epoch_interruption(true).wasm_backtrace_details(WasmBacktraceDetails::Disable);
        // Function names are enough for a stack trace, and these tables would double the code's size.
        config.generate_address_map(false).native_unwind_info(IS_WINDOWS);
        if let Some(functions) = compiled {
            config.enable_incremental_compilation(functions)?;
        }
        match layout {
            Layout::Pooled => config.allocation_strategy(pool(concurrent_calls)),
            Layout::Compact => {
                config.memory_reservation(0).memory_reservation_for_growth(16 << 20).memory_guard_size(64 << 10)
            }
        };
        let engine = Engine::new(&config)?;
        Ok(Self {
            ticker: Ticker::new(engine.clone()),
            engine,
            layout,
            spares: Spares::default(),
            linker: OnceLock::new(),
        })
    }

    /// Resolves a component's imports, once for all its calls.
    pub fn link(&self, component: &Component) -> Result<InstancePre<State>> {
        Ok(self.linker().instantiate_pre(component)?)
    }

    pub fn linker(&self) -> &Linker<State> {
        self.linker.get_or_init(|| {
            let mut linker = Linker::new(&self.engine);
            wasi::link(&mut linker)
                .and_then(|()| imports::link(&mut linker))
                .expect("the host's interfaces do not clash");
            linker
        })
    }
}

/// Room for every running call to be of the largest shape, so that none can starve another.
fn pool(calls: u32) -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(calls)
        .total_stacks(calls)
        .total_gc_heaps(calls)
        .total_memories(calls * (MEMORIES + 1))
        .total_tables(calls * TABLES)
        .total_core_instances(calls * CORE_INSTANCES)
        .max_memories_per_component(MEMORIES)
        .max_memories_per_module(MEMORIES)
        .max_tables_per_component(TABLES)
        .max_tables_per_module(TABLES)
        .max_core_instances_per_component(CORE_INSTANCES)
        .max_core_instance_size(8 << 20)
        .max_component_instance_size(32 << 20)
        .table_elements(TABLE_ELEMENTS)
        .linear_memory_keep_resident(KEPT_RESIDENT)
        .table_keep_resident(KEPT_RESIDENT)
        .pagemap_scan(Enabled::Auto);
    pool
}
