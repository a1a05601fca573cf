//! What holds for any input to the parsers. The tests below and the targets in `fuzz/` run the same functions.
//!
//! Each panics on a fault, and gives `None` for bytes that made nothing to check.

pub use crate::capability::files::property::paths;
pub use crate::capability::http::property::hosts;
pub use crate::clients::property::client_files;
pub use crate::mcp::stdio::property::{decoding, framing};
pub use crate::plugin::plain::property::wit_values;
pub use crate::plugin::schema::property::schemas;

#[cfg(test)]
mod seeded {
    /// `PROPERTY_ROUNDS=10` runs ten times as many cases.
    fn check(property: fn(&[u8]) -> Option<()>, cases: usize) {
        let cases = cases * std::env::var("PROPERTY_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
        let is_checked = |seed: &usize| {
            let mut bytes = [0; 4096];
            fastrand::Rng::with_seed(*seed as u64).fill(&mut bytes);
            std::panic::catch_unwind(|| property(&bytes)).unwrap_or_else(|_| panic!("seed {seed} fails")).is_some()
        };
        let checked = (0..cases).filter(is_checked).count();
        assert!(checked * 4 >= cases, "only {checked} of {cases} cases made something to check");
    }

    macro_rules! tests {
        ($($property:ident: $cases:literal),*) => {$(
            #[test]
            fn $property() {
                check(super::$property, $cases)
            }
        )*};
    }

    tests!(client_files: 2000, decoding: 2000, framing: 1000, hosts: 5000, paths: 300, schemas: 500, wit_values: 500);
}
