use wasmtime::{ResourceLimiter, Result};

/// One budget for all of a call's memories and tables together.
pub struct Limiter {
    limit: u64,
    used: u64,
    /// Whether a request was refused, which is then the likely cause of a trap.
    pub exceeded: bool,
}

impl Limiter {
    pub fn new(limit: u64) -> Self {
        Self { limit, used: 0, exceeded: false }
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    /// Returns whether what is in use fits.
    pub fn set_limit(&mut self, limit: u64) -> bool {
        self.limit = limit;
        self.used <= limit && !self.exceeded
    }

    fn take(&mut self, bytes: usize) -> Result<bool> {
        let used = self.used.checked_add(bytes as u64).filter(|used| *used <= self.limit);
        self.used = used.unwrap_or(self.used);
        self.exceeded |= used.is_none();
        Ok(used.is_some())
    }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.take(desired - current)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.take((desired - current).saturating_mul(size_of::<usize>()))
    }
}
