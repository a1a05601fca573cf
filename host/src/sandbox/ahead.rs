//! Instances made ahead. A thread of their own frees each call's instance and makes the plugin a new
//! one, so that neither is part of a call's time. Each still serves one call.
//!
//! An instance is made with no grants. If its start code so much as looks at the host, it is thrown
//! away and the plugin gets no more. So what is kept cannot depend on a grant, or outlive a revoke.

use super::{Code, State};
use crate::model::limits;
use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};
use wasmtime::Store;

/// The pool has this many slots beyond those for calls.
pub const SPARES: usize = 48;
/// One plugin's instances take up to this much, or there are only two.
const BYTES_PER_PLUGIN: u64 = 32 << 20;
/// The system may run the maker on the call's own core, so a lone call's reply gets this long to go out first.
const HEAD_START: Duration = Duration::from_micros(300);
/// A burst is over after this long without a call.
const QUIET: Duration = Duration::from_millis(20);

/// A plugin has one at rest. In a burst, each call adds another, up to the limits.
#[derive(Default)]
pub struct Spares {
    stock: Arc<Mutex<Stock>>,
    maker: OnceLock<Thread>,
}

/// Oldest first. A plugin is known by its code's address.
#[derive(Default)]
struct Stock {
    ready: VecDeque<(usize, Store<State>)>,
    /// Each stands for an instance to be made, after its used store is freed.
    due: VecDeque<(Arc<Code>, Option<Store<State>>)>,
}

impl Stock {
    fn len(&self) -> usize {
        self.ready.len() + self.due.len()
    }
}

impl Spares {
    pub fn take(&self, code: &Code) -> Option<Store<State>> {
        let ready = &mut self.stock.lock().unwrap().ready;
        ready.remove(ready.iter().position(|(owner, _)| *owner == address(code))?).map(|(_, store)| store)
    }

    /// Has a call's store, which took `bytes`, replaced by a new one if there is room for that.
    pub fn recycle(&self, code: &Arc<Code>, store: Store<State>, bytes: u64) {
        let most = (BYTES_PER_PLUGIN / bytes.max(1)).clamp(2, limits::RUNNING_CALLS_PER_PLUGIN as u64) as usize;
        let _evicted;
        let mut stock = self.stock.lock().unwrap();
        let ready = stock.ready.iter().filter(|(owner, _)| *owner == address(code)).count();
        let due = stock.due.iter().filter(|(owner, _)| Arc::ptr_eq(owner, code)).count();
        let room = most.saturating_sub(ready + due).min(SPARES - stock.due.len());
        if room == 0 {
            return;
        }
        _evicted = (stock.len() == SPARES).then(|| stock.ready.pop_front());
        stock.due.push_back((code.clone(), Some(store)));
        if ready + due > 0 && room > 1 && stock.len() < SPARES {
            stock.due.push_back((code.clone(), None));
        }
        drop(stock);
        // Waking the maker costs a system call, so in a burst it waits until half of the stock is used.
        if due + 1 >= ready {
            self.maker.get_or_init(|| self.spawn()).unpark();
        }
    }

    pub fn discard(&self, code: &Code) {
        self.stock.lock().unwrap().ready.retain(|(owner, _)| *owner != address(code));
    }

    fn spawn(&self) -> Thread {
        let (stock, runtime) = (self.stock.clone(), tokio::runtime::Handle::current());
        let make = move || {
            // Start code may ask for a timer.
            let _context = runtime.enter();
            loop {
                if stock.lock().unwrap().due.len() <= 2 {
                    thread::sleep(HEAD_START);
                }
                while replace_one(&stock) {}
                let idle = Instant::now();
                thread::park_timeout(QUIET);
                if idle.elapsed() >= QUIET && settle(&stock) {
                    thread::park();
                }
            }
        };
        thread::Builder::new().name("maker".into()).spawn(make).expect("the maker thread").thread().clone()
    }
}

fn replace_one(stock: &Mutex<Stock>) -> bool {
    let next = stock.lock().unwrap().due.front_mut().map(|(code, used)| (code.clone(), used.take()));
    let Some((code, used)) = next else { return false };
    drop(used);
    let made = code.make_ahead();
    let mut stock = stock.lock().unwrap();
    stock.due.pop_front();
    stock.ready.extend(made.map(|store| (address(&code), store)));
    true
}

/// If there is nothing to do, leaves each plugin one instance, so that its next call wakes the maker.
fn settle(stock: &Mutex<Stock>) -> bool {
    let (mut stock, mut owners) = (stock.lock().unwrap(), HashSet::new());
    let is_quiet = stock.due.is_empty();
    stock.ready.retain(|(owner, _)| !is_quiet || owners.insert(*owner));
    is_quiet
}

fn address(code: &Code) -> usize {
    std::ptr::from_ref(code).addr()
}
