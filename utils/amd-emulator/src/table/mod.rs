//! The arithmetic of the scalar and the vector unit, by mnemonic.
//!
//! An entry is a closure for one lane, whose types say how its operands are read. A `bool` is a lane's bit of a mask in
//! the vector unit, and `scc` in the scalar one. A name that starts with `*` is that of both units.

mod bits;
mod floats;
mod integers;
mod numbers;

pub use numbers::{Float, Number, Type};

use numbers::Outcome;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

/// Takes the lanes of each source, fills in those of the result, and gives a flag for each.
type Run = dyn Fn([&[u64]; 4], &mut [u64]) -> u64 + Send + Sync;

#[derive(Clone)]
pub struct Operation {
    pub sources: &'static [Type],
    pub result: Option<Type>,
    /// Whether it sets a mask, or `scc`.
    pub has_flag: bool,
    pub run: Arc<Run>,
}

pub fn find(name: &str) -> Option<&'static Operation> {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        let mut table = Table(HashMap::new());
        bits::add(&mut table);
        floats::add(&mut table);
        integers::add(&mut table);
        table
    });
    TABLE.0.get(name).or_else(|| TABLE.0.get(&format!("*{}", name.get(1..)?)))
}

struct Table(HashMap<String, Operation>);

impl Table {
    /// Adds an operation under each of the names that the generations have for it.
    fn add<Sources>(&mut self, names: &str, function: impl Function<Sources>) {
        let operation = function.into_operation();
        for name in names.split(' ') {
            assert!(self.0.insert(name.to_owned(), operation.clone()).is_none(), "{name} has two entries");
        }
    }

    /// As `add`, with `suffix` in place of each `#`.
    fn add_for<Sources>(&mut self, suffix: &str, names: &str, function: impl Function<Sources>) {
        self.add(&names.replace('#', suffix), function);
    }
}

trait Function<Sources> {
    fn into_operation(self) -> Operation;
}

macro_rules! function_of {
    ($($source:ident $position:literal),*) => {
        impl<F, R: Outcome, $($source: Number),*> Function<($($source,)*)> for F
        where
            F: Fn($($source),*) -> R + Send + Sync + 'static,
        {
            fn into_operation(self) -> Operation {
                let run = move |sources: [&[u64]; 4], results: &mut [u64]| {
                    let (sources, mut flags) = (sources.map(|lanes| &lanes[..results.len()]), 0);
                    for (lane, result) in results.iter_mut().enumerate() {
                        let (bits, flag) = self($($source::read(sources[$position][lane])),*).split();
                        *result = bits;
                        flags |= u64::from(flag) << lane;
                    }
                    flags
                };
                let sources = const { &[$($source::TYPE),*] };
                Operation { sources, result: R::RESULT, has_flag: R::HAS_FLAG, run: Arc::new(run) }
            }
        }
    };
}

function_of!(A 0);
function_of!(A 0, B 1);
function_of!(A 0, B 1, C 2);
function_of!(A 0, B 1, C 2, D 3);
