//! A plugin's linked code, and the instances of it that calls run in.

use super::bindings::exports::wasmbay::plugin::tools;
use super::{Call, Sandbox, State};
use crate::capability::Access;
use crate::model::Failure;
use futures_util::FutureExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

/// Start code that takes longer runs as part of each call, so that it holds up no other plugin's instances.
const START_TICKS: u64 = 25;
/// It gets this many tries in a row, since the machine may have been at fault.
const START_TRIES: u8 = 3;

pub struct Code {
    sandbox: Arc<Sandbox>,
    linked: InstancePre<State>,
    tools: Option<tools::GuestIndices>,
    /// To make an instance ahead. Start code that looks at the host uses up all of them.
    tries_left: AtomicU8,
}

/// The instance for this store: the one made ahead in it, or a new one.
pub async fn instantiate(linked: &InstancePre<State>, store: &mut Store<State>) -> wasmtime::Result<Instance> {
    match store.data_mut().made_ahead.take() {
        Some(instance) => Ok(instance),
        None => Box::pin(linked.instantiate_async(store)).await,
    }
}

impl Code {
    pub fn new(sandbox: Arc<Sandbox>, linked: InstancePre<State>) -> Arc<Self> {
        Arc::new(Self {
            sandbox,
            tools: tools::GuestIndices::new(&linked).ok(),
            linked,
            tries_left: START_TRIES.into(),
        })
    }

    /// Dropping the future stops the guest.
    pub async fn run<C: Call>(self: &Arc<Self>, access: Arc<Access>, call: C) -> Result<C::Output, Failure> {
        let spare = self.sandbox.spares.take(self);
        let spare = spare.and_then(|mut store| store.data_mut().adopt(access.clone()).then_some(store));
        let store = spare.unwrap_or_else(|| self.sandbox.store(access));
        let (result, mut store) = self.sandbox.clone().supervise(store, call).await;
        let bytes = store.data_mut().release();
        if result.is_ok() && self.tries_left.load(Relaxed) > 0 {
            self.sandbox.spares.recycle(self, store, bytes);
        }
        result
    }

    pub(super) fn make_ahead(&self) -> Option<Store<State>> {
        self.tries_left.store(self.tries_left.load(Relaxed).checked_sub(1)?, Relaxed);
        let mut store = self.sandbox.store(State::no_access());
        store.set_epoch_deadline(START_TICKS);
        let instance = self.sandbox.ticker.during(Box::pin(self.linked.instantiate_async(&mut store))).now_or_never();
        if store.data().access.was_used() {
            self.tries_left.store(0, Relaxed);
            return None;
        }
        let instance = instance?.ok()?;
        self.tries_left.store(START_TRIES, Relaxed);
        let tools = self.tools.as_ref().and_then(|tools| tools.load(&mut store, &instance).ok());
        let state = store.data_mut();
        (state.made_ahead, state.tools_ahead) = (Some(instance), tools);
        Some(store)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        self.sandbox.spares.discard(self);
    }
}
