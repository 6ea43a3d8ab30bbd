//! What the host's code for a type does that a kernel would not: its own `clone`, or a `default` that asks for ids.

use hat_runtime::{Arg, Data, DataType, Value};
use hat_tree::ScalarExt;
use std::cell::Cell;
use std::marker::PhantomData;

thread_local!(static ASKED_FOR_LAUNCH: Cell<bool> = const { Cell::new(false) });

/// The host's version of a function such as `gix` has run.
pub(crate) fn note_launch_call() {
    ASKED_FOR_LAUNCH.set(true);
}

/// The result of `compute`, unless in a kernel that would depend on the launch.
pub(super) fn if_constant<T>(compute: impl FnOnce() -> T) -> Option<T> {
    ASKED_FOR_LAUNCH.set(false);
    Some(compute()).filter(|_| !ASKED_FOR_LAUNCH.get())
}

/// Asks about the `Clone` of a struct, if its attribute has not seen that derived.
pub struct Cloning<T>(pub PhantomData<T>);

pub trait NotData {
    fn is_copy(&self) -> bool {
        false
    }
}

impl<T> NotData for Cloning<T> {}

impl<T: Data> Cloning<T> {
    /// Rust asks that `clone` of a `Copy` type copies. This believes so if it does for a value whose scalars all differ.
    pub fn is_copy(&self) -> bool {
        let mut sample = Value::zeroed(T::data_type());
        number_scalars(&T::data_type(), sample.bytes_mut(), &mut (2..));
        // SAFETY: `Data` promises this layout, and no invariant beyond those of the scalars.
        let value = unsafe { sample.bytes().as_ptr().cast::<T>().read_unaligned() };
        matches!(Arg::from(T::clone(&value)), Arg::Value(clone) if clone == sample)
    }
}

fn number_scalars(ty: &DataType, bytes: &mut [u8], numbers: &mut std::ops::RangeFrom<i128>) {
    let mut part = |ty, offset: u64| number_scalars(ty, &mut bytes[offset as usize..], numbers);
    match ty {
        DataType::Array(element, count) => (0..*count).for_each(|i| part(&**element, i * element.size())),
        DataType::Struct(_, fields) => fields.iter().for_each(|field| part(&field.ty, field.offset)),
        DataType::Scalar(scalar) => {
            let (bits, size) = (scalar.encode_integer(numbers.next().unwrap_or_default()), scalar.size() as usize);
            bytes[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
    }
}
