//! Making a property's test data out of bytes, which are seeded or come from the fuzzer.

use arbitrary::{Arbitrary, Unstructured};
use serde_json::{Value, json};

/// Once the bytes run out, each choice is the first or the smallest.
pub struct Choices<'a>(Unstructured<'a>);

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub fn any<T: Arbitrary<'a> + Default>(&mut self) -> T {
        self.0.arbitrary().unwrap_or_default()
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.choose_index(count).expect("there is something to choose")
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// Some of the options, in any order.
    pub fn some<T>(&mut self, options: impl Into<Vec<T>>) -> Vec<T> {
        let mut options = options.into();
        (0..self.below(options.len() + 1)).map(|_| options.swap_remove(self.below(options.len()))).collect()
    }

    pub fn up_to<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| make(self)).collect()
    }

    /// One of the pieces, or now and then any character.
    pub fn piece(&mut self, pieces: &[&str]) -> String {
        match self.below(32) {
            30 => char::from(self.any::<u8>()).into(),
            31 => self.any::<char>().into(),
            _ => self.pick(pieces).into(),
        }
    }

    /// Puts a piece in the place of a few characters, or of none.
    pub fn damage(&mut self, text: &mut String, pieces: &[&str]) {
        let start = text.floor_char_boundary(self.below(text.len() + 1));
        let end = text.floor_char_boundary(start + self.pick(&[0, 0, 1, 4]));
        text.replace_range(start..end, &self.piece(pieces));
    }

    /// A value whose keys and strings are `words`.
    pub fn json(&mut self, depth: usize, words: &[&str]) -> Value {
        match self.below(if depth == 0 { 4 } else { 8 }) {
            0 => self.pick(&[Value::Null, true.into()]),
            1 => self.below(3).into(),
            2 => self.pick(&[json!(-1), json!(0.5), json!(256), json!(1e300), json!(u64::MAX)]),
            3 => self.piece(words).into(),
            4 => self.up_to(3, |choices| choices.json(depth - 1, words)).into(),
            _ => self.object(depth - 1, words),
        }
    }

    pub fn object(&mut self, depth: usize, words: &[&str]) -> Value {
        self.up_to(3, |choices| (choices.pick(words), choices.json(depth, words))).into_iter().collect()
    }
}
