//! Structs, and schemas: structs whose last field is a slice.

use crate::function::ungrouped;
use crate::{bounded, generated, take_attribute};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::*;

pub fn expand(mut item: ItemStruct) -> Result<TokenStream> {
    item.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")).try_for_each(|attribute| {
        attribute.parse_nested_meta(|meta| {
            meta.path.is_ident("C").then_some(()).ok_or_else(|| meta.error("a kernel's struct has plain C layout"))
        })
    })?;
    if !item.attrs.iter().any(|attribute| attribute.path().is_ident("repr")) {
        item.attrs.push(parse_quote!(#[repr(C)]));
    }
    if let Some(field) = item.fields.iter().find(|field| matches!(field.ty, Type::Reference(_))) {
        return Err(Error::new_spanned(&field.ty, "a kernel's struct cannot hold references"));
    }
    match item.fields.iter().last().map(|field| ungrouped(&field.ty).clone()) {
        Some(Type::Slice(slice)) => schema(item, &slice.elem),
        _ => Ok([item.to_token_stream(), traits(&item, &item.ident.unraw().to_string())].into_iter().collect()),
    }
}

fn traits(item: &ItemStruct, label: &str) -> TokenStream {
    let (name, generated) = (&item.ident, generated());
    let members: Vec<Member> = item.fields.members().collect();
    let names: Vec<String> = members.iter().map(crate::body::member_name).collect();
    let types: Vec<&Type> = item.fields.iter().map(|field| &field.ty).collect();
    let generics = bounded(&item.generics);
    let (parameters, arguments, conditions) = generics.split_for_impl();
    // `for<'a>` lets these bounds be false: such a struct works in kernels, but not in buffers.
    let mut data = generics.clone();
    let predicates = &mut data.make_where_clause().predicates;
    predicates.push(parse_quote!(for<'any> Self: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync));
    predicates.push(parse_quote!(Self: 'static));
    predicates.extend(types.iter().map(|ty| -> WherePredicate { parse_quote!(for<'any> #ty: ::hat::Data) }));
    let mut zero = generics.clone();
    let predicates = types.iter().map(|ty| -> WherePredicate { parse_quote!(for<'any> #ty: ::hat::reflect::Zero) });
    zero.make_where_clause().predicates.extend(predicates);
    let (data, zero) = (&data.where_clause, &zero.where_clause);
    let derives_clone = item.attrs.iter().any(derives_clone);
    quote! {
        #generated
        #[diagnostic::do_not_recommend]
        impl #parameters ::hat::reflect::KernelType for #name #arguments #conditions {
            fn ty(types: &mut ::hat::reflect::Types) -> ::hat::reflect::Type {
                use ::hat::reflect::NotData as _;
                let ty = types.declare(#label, &[#((#names, <#types as ::hat::reflect::KernelType>::ty)),*]);
                let cloning = ::hat::reflect::Cloning::<Self>(::core::marker::PhantomData);
                types.with_habits(ty, #derives_clone || cloning.is_copy(), ::core::mem::needs_drop::<Self>())
            }

            fn literal(&self) -> ::hat::reflect::Literal {
                ::hat::reflect::Literal::of::<Self>([#(::hat::reflect::KernelType::literal(&self.#members)),*])
            }
        }
        #generated
        impl #parameters ::hat::reflect::UserType for #name #arguments #conditions {}
        #generated
        impl #parameters ::hat::reflect::Zero for #name #arguments #zero {
            fn zero() -> Self {
                Self { #(#members: ::hat::reflect::Zero::zero()),* }
            }
        }
        #generated
        unsafe impl #parameters ::hat::Data for #name #arguments #data {
            fn data_type() -> ::hat::runtime::DataType {
                ::hat::runtime::DataType::Struct(#label.into(), ::std::vec![#(::hat::runtime::Field {
                    name: #names.into(),
                    offset: ::core::mem::offset_of!(Self, #members) as u64,
                    ty: <#types as ::hat::Data>::data_type(),
                }),*])
            }
        }
    }
}

fn derives_clone(attribute: &Attribute) -> bool {
    let traits = attribute.parse_args_with(punctuated::Punctuated::<Path, Token![,]>::parse_terminated);
    let is_clone = |path: &Path| path.segments.last().is_some_and(|last| last.ident == "Clone");
    attribute.path().is_ident("derive") && traits.is_ok_and(|traits| traits.iter().any(is_clone))
}

fn schema(mut item: ItemStruct, element: &Type) -> Result<TokenStream> {
    if !item.generics.params.is_empty() {
        return Err(Error::new_spanned(&item.generics, "a schema cannot be generic"));
    }
    let Fields::Named(FieldsNamed { named: fields, .. }) = &mut item.fields else {
        return Err(Error::new_spanned(&item.fields, "the fields of a schema need names"));
    };
    let mut array = fields.pop().expect("the last field is a slice").into_value();
    let Some(length) = take_attribute(&mut array.attrs, "length") else {
        return Err(Error::new_spanned(array, "this array needs a length, such as `#[length(width * height * 2)]`"));
    };
    let mut factors = Vec::new();
    split_product(length.parse_args()?, &mut factors);
    let header: Vec<Field> = fields.iter().cloned().collect();
    let given: Vec<&Field> =
        header.iter().filter(|field| factors.iter().any(|factor| is_field(factor, field))).collect();
    let given_names: Vec<_> = given.iter().map(|field| &field.ident).collect();
    let given_types = given.iter().map(|field| &field.ty);
    let (header_names, header_types): (Vec<_>, Vec<_>) = header.iter().map(|field| (&field.ident, &field.ty)).unzip();
    // The array starts after the header's trailing padding.
    fields.push(parse_quote!(__header_end: [(#(#header_types,)*); 0]));
    fields.push(array);

    let (name, vis, generated) = (&item.ident, &item.vis, generated());
    let header: ItemStruct = parse_quote! {
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub struct __Header { #(#header_names: #header_types),* }
    };
    let (header_traits, buffer) =
        (traits(&header, &name.unraw().to_string()), Ident::new("buffer", Span::mixed_site()));
    Ok(quote! {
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
    })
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
