//! Handles to IR.

/// Declares a `Copy` handle. Its lifetime is invariant, so that handles from two loans never mix.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($raw:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'c> {
            pub(crate) raw: $raw,
            loan: std::marker::PhantomData<fn(&'c ()) -> &'c ()>,
        }

        #[allow(dead_code)]
        impl $name<'_> {
            pub(crate) fn optional(raw: $raw) -> Option<Self> {
                (!raw.ptr.is_null()).then_some(Self { raw, loan: std::marker::PhantomData })
            }

            #[track_caller]
            pub(crate) fn new(raw: $raw) -> Self {
                Self::optional(raw).expect(concat!("no such ", stringify!($name), ": it is invalid or was erased"))
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.raw.ptr == other.raw.ptr
            }
        }

        impl Eq for $name<'_> {}

        impl std::hash::Hash for $name<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.raw.ptr.hash(state);
            }
        }
    };
}

/// Implements `Display` and `Debug` by one of MLIR's printing functions.
macro_rules! printed {
    ($name:ident, $print:path) => {
        impl std::fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(&crate::bridge::collect_text(|callback, data| unsafe { $print(self.raw, callback, data) }))
            }
        }

        impl std::fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

mod attribute;
mod block;
mod dot;
mod edit;
mod function;
mod layout;
mod loan;
mod location;
mod loops;
mod melior;
mod op;
pub(crate) mod structs;
mod tiles;
mod types;
mod upstream;
mod value;
mod views;

pub use attribute::Attribute;
pub use block::Block;
pub use dot::Dot;
pub use function::Function;
pub use layout::{Field, Layout};
pub use loan::Ir;
pub(crate) use loan::lend;
pub use location::Location;
pub use op::Op;
pub use tiles::{Tile, TileElement, TileProduct};
pub use types::{Float, Type, TypeKind};
pub use upstream::{MemRef, unless_dynamic};
pub use value::{Use, Value};
pub use views::{For, If, MemoryAccess, While};
