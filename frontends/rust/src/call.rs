//! A kernel with its arguments.

use crate::reflect::{Entry, Passed};
use hat_runtime::{Arg, Buffer, Buffer2D, Data, Part, Result, Schema, SchemaArray, SchemaBuffer};
use std::any::TypeId;

/// What calling a kernel on the host gives. Nothing runs until an accelerator or a queue is given it.
#[must_use = "a kernel runs only when this is passed to `run`"]
#[derive(Debug)]
pub struct Call<'a> {
    #[doc(hidden)]
    pub kernel: TypeId,
    #[doc(hidden)]
    pub ir: fn() -> Result<String>,
    #[doc(hidden)]
    pub args: Vec<Arg<'a>>,
}

#[doc(hidden)]
impl<'a> Call<'a> {
    pub fn of<K: Entry>() -> Self {
        Self { kernel: TypeId::of::<K>(), ir: K::ir, args: Vec::new() }
    }

    pub fn value<T: Passed>(&mut self, value: T) {
        self.args.push(value.into_arg());
    }

    pub fn read<T: ?Sized>(&mut self, buffer: &'a (impl Holds<T> + ?Sized)) {
        buffer.read_by(self);
    }

    pub fn write<T: ?Sized>(&mut self, buffer: &'a mut (impl Holds<T> + ?Sized)) {
        buffer.written_by(self);
    }
}

/// A buffer, a part of one, a slice or a vector that can be passed for a kernel's `&T` or `&mut T`.
#[diagnostic::on_unimplemented(
    message = "the kernel takes a reference to `{T}`, which `{Self}` does not hold",
    label = "wrong kind of buffer"
)]
pub trait Holds<T: ?Sized> {
    #[doc(hidden)]
    fn read_by<'a>(&'a self, call: &mut Call<'a>);
    #[doc(hidden)]
    fn written_by<'a>(&'a mut self, call: &mut Call<'a>);
}

macro_rules! holds {
    ($($buffer:ty: $referent:ty where T: $bound:path $(, ?$sized:path)? $(=> $($size:ident),+)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: $bound $(+ ?$sized)?> Holds<$referent> for $buffer {
            fn read_by<'a>(&'a self, call: &mut Call<'a>) {
                $($(call.value(self.$size());)+)?
                call.args.push(self.into());
            }

            fn written_by<'a>(&'a mut self, call: &mut Call<'a>) {
                $($(call.value(self.$size());)+)?
                call.args.push(self.into());
            }
        }
    )*};
}

holds! {
    Buffer<T>: [T] where T: Data;
    Buffer<T>: T where T: Data;
    Part<'_, T>: [T] where T: Data;
    Part<'_, T>: T where T: Data;
    [T]: [T] where T: Data;
    Buffer2D<T>: [T] where T: Data;
    Buffer2D<T>: Buffer2D<T> where T: Data => width, height;
    SchemaArray<T>: [T] where T: Data;
    SchemaBuffer<T>: T where T: Schema, ?Sized;
}

#[diagnostic::do_not_recommend]
impl<T: Data> Holds<[T]> for Vec<T> {
    fn read_by<'a>(&'a self, call: &mut Call<'a>) {
        self.as_slice().read_by(call);
    }

    fn written_by<'a>(&'a mut self, call: &mut Call<'a>) {
        self.as_mut_slice().written_by(call);
    }
}
