//! How the host sees enums and unions.

use super::choices::words_of;
use hat_runtime::{Arg, Data, DataType, Field};

/// What a kernel can take by value.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}` from the host",
    note = "it takes numbers, vectors, arrays, marked structs and unions that are `Copy`, and marked enums without fields"
)]
pub trait Passed {
    fn into_arg(self) -> Arg<'static>;
}

#[diagnostic::do_not_recommend]
impl<T: Data> Passed for T {
    fn into_arg(self) -> Arg<'static> {
        self.into()
    }
}

/// An enum without fields, from the position of its variant.
pub fn variant_arg(position: u32) -> Arg<'static> {
    hat_runtime::data_struct! {
        struct Variant { position: u32 }
    }
    Variant { position }.into()
}

pub fn union_data<T>(name: &str) -> DataType {
    let (word, count) = words_of::<T>();
    let ty = DataType::Array(Box::new(DataType::Scalar(word)), count);
    DataType::Struct(name.into(), vec![Field { name: "words".into(), offset: 0, ty }])
}
