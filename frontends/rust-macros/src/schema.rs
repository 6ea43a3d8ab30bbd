//! Schemas: structs with arrays whose lengths follow from their other fields, the header.

use crate::function::ungrouped;
use crate::structure::{derives, traits};
use crate::{generated, take_attribute};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::*;

/// A field that is a slice.
struct Array {
    field: Field,
    element: Type,
    /// Their product is the length.
    factors: Vec<Expr>,
}

pub fn element_of(field: &Field) -> Option<&Type> {
    if let Type::Slice(slice) = ungrouped(&field.ty) { Some(&slice.elem) } else { None }
}

pub fn expand(mut item: ItemStruct) -> Result<TokenStream> {
    if !item.generics.params.is_empty() {
        return Err(Error::new_spanned(&item.generics, "a schema cannot be generic"));
    }
    let Fields::Named(FieldsNamed { named: fields, .. }) = &mut item.fields else {
        return Err(Error::new_spanned(&item.fields, "the fields of a schema need names"));
    };
    let ends_in_array = fields.last().and_then(element_of).is_some();
    let (mut header, mut arrays) = (Vec::new(), Vec::new());
    for mut field in std::mem::take(fields) {
        let Some(element) = element_of(&field).cloned() else {
            header.push(field);
            continue;
        };
        let Some(length) = take_attribute(&mut field.attrs, "length") else {
            return Err(Error::new_spanned(
                field,
                "this array needs a length, such as `#[length(width * height * 2)]`",
            ));
        };
        let mut factors = Vec::new();
        split_product(length.parse_args()?, &mut factors);
        arrays.push(Array { field, element, factors });
    }
    Ok(if ends_in_array && arrays.len() == 1 {
        in_one_piece(item, &header, arrays)
    } else {
        in_pieces(item, &header, &arrays)
    })
}

/// The names and the types of the fields that the lengths use.
fn given<'a>(header: &'a [Field], arrays: &[Array]) -> (Vec<&'a Option<Ident>>, Vec<&'a Type>) {
    let is_used = |field: &&Field| arrays.iter().flat_map(|array| &array.factors).any(|factor| is_field(factor, field));
    header.iter().filter(is_used).map(|field| (&field.ident, &field.ty)).unzip()
}

/// A struct that ends in its only array is one allocation, and stays the struct that was written.
fn in_one_piece(mut item: ItemStruct, header: &[Field], arrays: Vec<Array>) -> TokenStream {
    let ((given_names, given_types), Array { field, element, factors }) = (given(header, &arrays), &arrays[0]);
    let (header_names, header_types): (Vec<_>, Vec<_>) = header.iter().map(|field| (&field.ident, &field.ty)).unzip();
    // The array starts after the header's trailing padding.
    item.fields = Fields::Named(parse_quote!({ #(#header,)* __header_end: [(#(#header_types,)*); 0], #field }));

    let (name, vis, generated) = (&item.ident, &item.vis, generated());
    let header: ItemStruct = parse_quote! {
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub struct __Header { #(#header_names: #header_types),* }
    };
    let (header_traits, buffer) =
        (traits(&header, &name.unraw().to_string()), Ident::new("buffer", Span::mixed_site()));
    quote! {
        #item
        #generated
        const _: () = {
            #header
            #header_traits
            impl ::hat::reflect::UserType for #name {}
            impl ::hat::reflect::KernelType for #name {
                fn ty(types: &mut ::hat::reflect::Types) -> ::hat::reflect::Type {
                    types.schema::<__Header, #element>()
                }
            }
            unsafe impl ::hat::runtime::Schema for #name {
                fn parts() -> [::hat::runtime::DataType; 2] {
                    [<__Header as ::hat::Data>::data_type(), <#element as ::hat::Data>::data_type()]
                }

                fn cast(start: *mut [u8]) -> *mut Self {
                    start as *mut Self
                }
            }
            impl #name {
                /// A buffer with these header fields, in which all else is zero.
                #vis fn buffer(#(#given_names: #given_types),*) -> ::hat::Result<::hat::SchemaBuffer<Self>> {
                    let mut #buffer = ::hat::SchemaBuffer::<Self>::zeroed(&[#((#factors) as i128),*])?;
                    #(#buffer.write()?.#given_names = #given_names;)*
                    ::core::result::Result::Ok(#buffer)
                }
            }
        };
    }
}

/// Rust has no type with several slices, so the struct owns a buffer for each, and one for the header that it
/// dereferences to.
fn in_pieces(mut item: ItemStruct, header: &[Field], arrays: &[Array]) -> TokenStream {
    let (name, vis, generated) = (item.ident.clone(), item.vis.clone(), generated());
    let (header_name, (given_names, given_types)) = (format_ident!("__{}Header", name), given(header, arrays));
    let debug = derives(&item.attrs, "Debug").then(|| quote!(Debug));
    let header: ItemStruct = parse_quote! {
        #[doc(hidden)]
        #[repr(C)]
        #[derive(Clone, Copy, #debug)]
        #vis struct #header_name { #(#header),* }
    };
    let fields = arrays.iter().map(|Array { field, element, .. }| Field {
        ty: parse_quote!(::hat::runtime::SchemaArray<#element>),
        ..field.clone()
    });
    item.fields = Fields::Named(parse_quote!({ __header: ::hat::Buffer<#header_name>, #(#fields),* }));
    let (names, elements): (Vec<_>, Vec<_>) = arrays.iter().map(|array| (&array.field.ident, &array.element)).unzip();
    let labels = names.iter().copied().flatten().map(|name| name.unraw().to_string());
    let lengths = arrays.iter().map(|Array { factors, .. }| quote!(&[#((#factors) as i128),*]));
    let (header_traits, buffer) =
        (traits(&header, &name.unraw().to_string()), Ident::new("buffer", Span::mixed_site()));
    quote! {
        #item
        #generated
        #header
        #generated
        const _: () = {
            #header_traits
            impl ::hat::reflect::UserType for #name {}
            impl ::hat::reflect::KernelType for #name {
                fn ty(types: &mut ::hat::reflect::Types) -> ::hat::reflect::Type {
                    types.schema_in_pieces::<#header_name>(&[#((#labels, <[#elements] as ::hat::reflect::KernelType>::ty)),*])
                }
            }
            impl ::core::ops::Deref for #name {
                type Target = #header_name;

                fn deref(&self) -> &#header_name {
                    &self.__header.read().expect("the header can be fetched")[0]
                }
            }
            impl ::core::ops::DerefMut for #name {
                fn deref_mut(&mut self) -> &mut #header_name {
                    &mut self.__header.write().expect("the header can be fetched")[0]
                }
            }
            impl ::hat::Holds<#name> for #name {
                fn read_by<'a>(&'a self, call: &mut ::hat::Call<'a>) {
                    call.read::<#header_name>(&self.__header);
                    #(call.read::<[#elements]>(&self.#names);)*
                }

                fn written_by<'a>(&'a mut self, call: &mut ::hat::Call<'a>) {
                    call.write::<#header_name>(&mut self.__header);
                    #(call.write::<[#elements]>(&mut self.#names);)*
                }
            }
            impl #name {
                /// A value with these header fields, in which all else is zero.
                #vis fn buffer(#(#given_names: #given_types),*) -> ::hat::Result<Self> {
                    let mut #buffer = Self {
                        __header: ::hat::Buffer::zeroed(1)?,
                        #(#names: ::hat::runtime::SchemaArray::zeroed(#lengths)?,)*
                    };
                    #(#buffer.#given_names = #given_names;)*
                    ::core::result::Result::Ok(#buffer)
                }

                /// Fetches what a device has changed, after which no access can fail.
                #vis fn read(&self) -> ::hat::Result<&Self> {
                    self.__header.read()?;
                    #(self.#names.fetch()?;)*
                    ::core::result::Result::Ok(self)
                }

                /// As `read`, for changing. The next launch on a GPU uploads the parts that are then written.
                #vis fn write(&mut self) -> ::hat::Result<&mut Self> {
                    self.read()?;
                    ::core::result::Result::Ok(self)
                }
            }
        };
    }
}

fn is_field(factor: &Expr, field: &Field) -> bool {
    matches!(factor, Expr::Path(path) if path.path.get_ident() == field.ident.as_ref())
}

fn split_product(product: Expr, factors: &mut Vec<Expr>) {
    match product {
        Expr::Binary(ExprBinary { left, op: BinOp::Mul(_), right, .. }) => {
            split_product(*left, factors);
            split_product(*right, factors);
        }
        factor => factors.push(factor),
    }
}
