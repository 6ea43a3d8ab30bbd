//! Structs.

use crate::implementation::{OPERATORS, key};
use crate::{bounded, generated, schema};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::*;

pub fn expand(mut item: ItemStruct) -> Result<TokenStream> {
    require_c_layout(&mut item.attrs)?;
    if let Some(field) = item.fields.iter().find(|field| matches!(field.ty, Type::Reference(_))) {
        return Err(Error::new_spanned(&field.ty, "a kernel's struct cannot hold references"));
    }
    if item.fields.iter().any(|field| schema::element_of(field).is_some()) {
        return schema::expand(item);
    }
    Ok([item.to_token_stream(), traits(&item, &item.ident.unraw().to_string())].into_iter().collect())
}

/// Adds `#[repr(C)]`, and refuses any other layout.
pub fn require_c_layout(attributes: &mut Vec<Attribute>) -> Result<()> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("repr")).try_for_each(|attribute| {
        attribute.parse_nested_meta(|meta| {
            meta.path.is_ident("C").then_some(()).ok_or_else(|| meta.error("a kernel's struct has plain C layout"))
        })
    })?;
    if !attributes.iter().any(|attribute| attribute.path().is_ident("repr")) {
        attributes.push(parse_quote!(#[repr(C)]));
    }
    Ok(())
}

pub fn traits(item: &ItemStruct, label: &str) -> TokenStream {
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
    let (derives_clone, operators) = (derives(&item.attrs, "Clone"), operators());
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

            #operators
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

/// Whether a `#[derive]` among the attributes names the trait.
pub fn derives(attributes: &[Attribute], name: &str) -> bool {
    let is_it = |path: &Path| path.segments.last().is_some_and(|last| last.ident == name);
    attributes.iter().filter(|attribute| attribute.path().is_ident("derive")).any(|attribute| {
        let traits = attribute.parse_args_with(punctuated::Punctuated::<Path, Token![,]>::parse_terminated);
        traits.is_ok_and(|traits| traits.iter().any(is_it))
    })
}

/// The method of `KernelType` by which generic code finds the marked operators of a type.
pub fn operators() -> TokenStream {
    let binary = OPERATORS.iter().map(|name| name.to_lowercase()).flat_map(|name| [format!("{name}_assign"), name]);
    let forms = binary.flat_map(|name| [(key(&name), quote!(Self)), (key(&name), quote!(f32))]);
    let (keys, operands): (Vec<_>, Vec<_>) = forms.chain(["neg", "not"].map(|name| (key(name), quote!(())))).unzip();
    quote! {
        fn marked_operator(name: u64, operand: &str) -> ::core::option::Option<::hat::reflect::Callee> {
            use ::hat::reflect::{Site, ViaBuiltin as _, ViaMember as _, ViaUnmarked as _};
            #(if name == #keys && operand == ::core::any::type_name::<#operands>() {
                return ::hat::reflect::if_marked((&&&Site::<#keys, Self, #operands>::new()).resolve());
            })*
            ::core::option::Option::None
        }
    }
}
