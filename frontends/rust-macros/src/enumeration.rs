//! Enums. In a kernel one is the position of its variant beside the fields of all variants.

use crate::body::member_name;
use crate::implementation::key;
use crate::structure::{derives, operators};
use crate::{bounded, generated};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::*;

pub fn expand(item: ItemEnum) -> TokenStream {
    let (name, label, generated) = (&item.ident, item.ident.unraw().to_string(), generated());
    let is_fieldless = item.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit));
    let mut generics = bounded(&item.generics);
    // `for<'a>` lets these bounds be false: a marked module may have an enum that is for the host alone.
    let types = item.variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.ty);
    let predicates = types.map(|ty| -> WherePredicate { parse_quote!(for<'any> #ty: ::hat::reflect::KernelType) });
    generics.make_where_clause().predicates.extend(predicates);
    let (parameters, arguments, conditions) = generics.split_for_impl();

    let (mut variants, mut literals, mut positions) = (Vec::new(), Vec::new(), Vec::new());
    for (position, Variant { ident, fields, .. }) in (0u32..).zip(&item.variants) {
        let (members, text): (Vec<_>, _) = (fields.members().collect(), ident.unraw().to_string());
        let (names, types) = (members.iter().map(member_name), fields.iter().map(|field| &field.ty));
        let value = if is_fieldless { quote!(Self::#ident as i128) } else { quote!(#position as i128) };
        variants.push(quote!((#text, #value, &[#((#names, <#types as ::hat::reflect::KernelType>::ty)),*])));
        let parts: Vec<_> = (0..members.len()).map(|member| format_ident!("part_{member}")).collect();
        literals.push(quote! {
            Self::#ident { #(#members: ref #parts),* } => (#text, ::std::vec![#(::hat::reflect::KernelType::literal(#parts)),*])
        });
        positions.push(quote!(Self::#ident => #position));
    }
    let (derives_clone, derives_eq) = (derives(&item.attrs, "Clone"), derives(&item.attrs, "PartialEq"));
    let mut any_operand = generics.clone();
    any_operand.params.push(parse_quote!(__Operand));
    let (any_operand, comparison, operators) = (any_operand.split_for_impl().0, key("comparison"), operators());
    let equality = derives_eq.then(|| {
        quote! {
            #generated
            #[diagnostic::do_not_recommend]
            impl #any_operand ::hat::reflect::Member<#comparison, __Operand> for #name #arguments #conditions {
                fn callee() -> ::hat::reflect::Callee {
                    ::hat::reflect::Callee::unmarked::<Self>("eq", "")
                }
            }
        }
    });
    let passing = is_fieldless.then(|| {
        quote! {
            #generated
            #[diagnostic::do_not_recommend]
            impl #parameters ::hat::reflect::Passed for #name #arguments #conditions {
                fn into_arg(self) -> ::hat::runtime::Arg<'static> {
                    ::hat::reflect::variant_arg(match self { #(#positions),* })
                }
            }
        }
    });
    quote! {
        #item
        #generated
        #[diagnostic::do_not_recommend]
        impl #parameters ::hat::reflect::KernelType for #name #arguments #conditions {
            fn ty(types: &mut ::hat::reflect::Types) -> ::hat::reflect::Type {
                let ty = types.enumeration(#label, &[#(#variants),*], #derives_eq);
                types.with_habits(ty, #derives_clone, ::core::mem::needs_drop::<Self>())
            }

            fn literal(&self) -> ::hat::reflect::Literal {
                let (variant, members) = match *self { #(#literals),* };
                ::hat::reflect::Literal::Variant(<Self as ::hat::reflect::KernelType>::ty, variant, members)
            }

            #operators
        }
        #generated
        impl #parameters ::hat::reflect::UserType for #name #arguments #conditions {}
        #generated
        #[diagnostic::do_not_recommend]
        impl #parameters ::hat::reflect::Matchable for #name #arguments #conditions {}
        #equality
        #passing
    }
}
