//! Unions. For the host and in a kernel, one is an array of words as wide as its alignment.

use crate::generated;
use crate::structure::{derives, require_c_layout};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::*;

pub fn expand(mut item: ItemUnion) -> Result<TokenStream> {
    if !item.generics.params.is_empty() {
        return Err(Error::new_spanned(&item.generics, "a generic union is not supported in kernels"));
    }
    require_c_layout(&mut item.attrs)?;
    let (name, label, generated) = (&item.ident, item.ident.unraw().to_string(), generated());
    let names = item.fields.named.iter().flat_map(|field| &field.ident).map(|name| name.unraw().to_string());
    let types: Vec<_> = item.fields.named.iter().map(|field| &field.ty).collect();
    // `for<'a>` lets these bounds be false: a marked module may have a union that is for the host alone.
    let conditions = quote!(where #(for<'any> #types: ::hat::Data + ::hat::reflect::KernelType,)*);
    let derives_clone = derives(&item.attrs, "Clone");
    Ok(quote! {
        #item
        #generated
        #[diagnostic::do_not_recommend]
        impl ::hat::reflect::KernelType for #name #conditions {
            fn ty(types: &mut ::hat::reflect::Types) -> ::hat::reflect::Type {
                let ty = types.union::<Self>(#label, &[#((#names, <#types as ::hat::reflect::KernelType>::ty)),*]);
                types.with_habits(ty, #derives_clone, ::core::mem::needs_drop::<Self>())
            }
        }
        #generated
        impl ::hat::reflect::UserType for #name {}
        #generated
        impl ::hat::reflect::Zero for #name #conditions {
            fn zero() -> Self {
                // Zeros are a value of all `Data`.
                unsafe { ::core::mem::zeroed() }
            }
        }
        #generated
        unsafe impl ::hat::Data for #name #conditions for<'any> Self: ::core::marker::Copy {
            fn data_type() -> ::hat::runtime::DataType {
                ::hat::reflect::union_data::<Self>(#label)
            }
        }
    })
}
