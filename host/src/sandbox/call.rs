//! One fresh store under its limits, and the message for each way in which it can fail.

use super::{Sandbox, State, schedule};
use crate::capability::Access;
use crate::model::{Failure, FailureKind, limits, text};
use bytesize::ByteSize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use wasmtime::component::ResourceTableError;
use wasmtime::{FrameInfo, Store, Trap, UpdateDeadline, WasmBacktrace};
use wasmtime_wasi::I32Exit;

/// Lets a guest that is computing at the deadline be stopped as such, before the timer fires.
const TIMER_GRACE: Duration = Duration::from_millis(25);

/// What runs in a fresh store.
pub trait Call: Send + 'static {
    type Output: Send + 'static;

    fn run(self, store: &mut Store<State>) -> impl Future<Output = wasmtime::Result<Self::Output>> + Send;
}

impl Sandbox {
    pub(super) fn store(&self, access: Arc<Access>) -> Store<State> {
        let mut store = Store::new(&self.engine, State::new(access));
        store.limiter(|state| &mut state.limiter);
        store.set_hostcall_fuel(limits::HOST_CALL_BYTES);
        store
    }

    pub(super) async fn supervise<C: Call>(
        self: Arc<Self>,
        mut store: Store<State>,
        call: C,
    ) -> (Result<C::Output, Failure>, Store<State>) {
        let (is_slow, deadline) = (Arc::new(AtomicBool::new(false)), store.data().access.deadline());
        let has_yielded = is_slow.clone();
        // The first tick may be about to happen, so two make at least one whole slice.
        store.set_epoch_deadline(2);
        store.epoch_deadline_callback(move |_| {
            has_yielded.store(true, Ordering::SeqCst);
            Ok(match Instant::now() < deadline {
                true => UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())),
                false => UpdateDeadline::Interrupt,
            })
        });
        // A tuple drops in order.
        let turn = store.data().access.turn.upgrade();
        let held = (store, turn);
        let work = async move {
            let mut held = held;
            let store = &mut held.0;
            // Epochs interrupt guest code, and the timer interrupts a host call.
            let guest = self.ticker.during(Box::pin(call.run(store)));
            let result = match tokio::time::timeout_at((deadline + TIMER_GRACE).into(), guest).await {
                Ok(Ok(output)) => Ok(output),
                Ok(Err(error)) => Err(explain(store.data(), &error)),
                Err(_) => Err(timed_out(store.data(), "waiting (asleep, or for a reply)")),
            };
            (result, held.0)
        };
        schedule::run(Box::pin(work), &is_slow).await
    }
}

fn timed_out(state: &State, doing: &str) -> Failure {
    let limit = humantime::format_duration(state.access.time_limit());
    let key = if state.access.is_task { "task_timeout" } else { "timeout" };
    FailureKind::TimedOut.because(format!(
        "The plugin timed out: it was still {doing} at its time limit of {limit}.{}",
        raise(state, key)
    ))
}

/// A plugin describes itself under the default limits.
fn raise(state: &State, key: &str) -> String {
    match state.access.grants.shared.store {
        Some(_) => format!(" If the work needs more, the user can raise the plugin's `{key}` in wasmbay.toml."),
        None => String::new(),
    }
}

fn explain(state: &State, error: &wasmtime::Error) -> Failure {
    let trap = error.downcast_ref::<Trap>();
    if trap == Some(&Trap::Interrupt) {
        return timed_out(state, "computing (perhaps in an endless loop)");
    }
    let frames = error.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames);
    for frame in frames {
        let function = frame.func_name().map_or_else(|| format!("function {}", frame.func_index()), demangle);
        state.log().message(&format!("  at {function}"));
    }
    let stderr = state.log().stderr_tail();
    let over = |message| FailureKind::OverLimit.because(message);
    let crashed = |message: String| FailureKind::Crashed.because(text::lines(message.trim_end_matches([':', ' '])));
    // A guest keeps its large frames in linear memory, and deep recursion runs off the end of that.
    let repeats = |frame: &FrameInfo| frames.iter().filter(|other| other.func_index() == frame.func_index()).count();
    let ran_off_stack = trap == Some(&Trap::MemoryOutOfBounds) && frames.last().is_some_and(|frame| repeats(frame) > 2);
    if let Some(panic) = panic_message(&stderr) {
        crashed(format!("The plugin {panic}"))
    } else if state.limiter.exceeded {
        let limit = ByteSize(state.access.grants.config.memory);
        over(format!("The plugin ran out of memory: its memory limit is {limit}.{}", raise(state, "memory")))
    } else if trap == Some(&Trap::StackOverflow) || ran_off_stack {
        crashed("The plugin crashed with a stack overflow, perhaps from endless recursion.".into())
    } else if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) {
        over(format!("The plugin held more than {} handles (files, streams and requests) at once.", limits::HANDLES))
    } else if error.root_cause().to_string().contains("fuel") {
        over(format!("The plugin handed the host more than the limit of {}.", ByteSize(limits::MESSAGE_BYTES as u64)))
    } else if let Some(I32Exit(status)) = error.downcast_ref() {
        crashed(format!("The plugin exited with status {status} before it answered: {}", stderr.trim()))
    } else {
        crashed(format!("The plugin crashed ({}): {}", error.root_cause(), stderr.trim()))
    }
}

fn demangle(name: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(name))
}

/// `panicked at src/lib.rs:3:5: the text`, from what Rust prints before it aborts.
fn panic_message(stderr: &str) -> Option<String> {
    let report = &stderr[stderr.rfind("panicked at ")?..];
    let report = report.split("\nnote: run with `RUST_BACKTRACE").next().unwrap_or(report);
    Some(report.trim().replacen(":\n", ": ", 1))
}
