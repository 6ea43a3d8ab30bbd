//! Traits. Generic code reaches an implementation only through the trait, so a marked one gains hidden methods that
//! give the `Callee` of each of its own, and marked `impl` blocks override them.
//!
//! An `impl` block cannot see its trait. So a marked trait also takes its name as a macro, which picks the right one
//! of the block's two expansions.

use crate::body::{self, Body};
use crate::function::{lifetimes, pointer};
use crate::implementation::{check_method, companion, conditional, elides_to_self};
use crate::{bounded, generated, take_attribute};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::*;

/// The hidden function that gives a method's `Callee`.
pub fn callee_name(method: &Ident) -> Ident {
    format_ident!("{}_in_kernels", method, span = method.span())
}

/// The hidden method whose result has that function's type. Calls of it are only checked, and never run.
pub fn probe_name(method: &Ident) -> Ident {
    format_ident!("{}_probed_for_kernels", method, span = method.span())
}

pub fn expand(mut item: ItemTrait) -> Result<TokenStream> {
    item.generics = bounded(&item.generics);
    item.colon_token.get_or_insert_default();
    item.supertraits.push(parse_quote!(::hat::reflect::KernelType));
    let (name, vis, arguments) = (item.ident.clone(), item.vis.clone(), item.generics.split_for_impl().1);
    let (this, mut hidden) = (quote!(<Self as #name #arguments>), Vec::new());
    for member in &mut item.items {
        match member {
            TraitItem::Type(ty) => {
                ty.colon_token.get_or_insert_default();
                ty.bounds.push(parse_quote!(::hat::reflect::KernelType));
            }
            TraitItem::Fn(method) => hidden.push(hidden_methods(method, &this)),
            _ => {}
        }
    }
    item.items.push(parse_quote!(
        #[doc(hidden)]
        const IS_MARKED_FOR_KERNELS: bool = false;
    ));
    let (hidden, errors): (Vec<_>, Vec<_>) = hidden.into_iter().unzip();
    item.items.extend(hidden.into_iter().map(TraitItem::Verbatim));
    let errors = errors.into_iter().flatten().map(Error::into_compile_error);
    Ok(quote! {
        #[allow(clippy::needless_range_loop)]
        #item
        #[doc(hidden)]
        #[allow(unused_imports)]
        #vis use ::hat::reflect::for_marked_trait as #name;
        #(#errors)*
    })
}

/// A method that kernels cannot have still gets its hidden function, so that `impl` blocks report nothing more.
fn hidden_methods(method: &mut TraitItemFn, this: &TokenStream) -> (TokenStream, Option<Error>) {
    let is_for_host = take_attribute(&mut method.attrs, "host").is_some();
    let (signature, conditional, generated) = (&method.sig, conditional(&method.attrs), generated());
    let (name, text, function) = (&signature.ident, signature.ident.unraw().to_string(), callee_name(&signature.ident));
    let hidden = quote!(#conditional #[doc(hidden)] #generated);
    let error = check_method(signature).err().filter(|_| !is_for_host);
    if is_for_host || error.is_some() {
        let unmarked = quote!(::hat::reflect::Callee::unmarked::<Self>(#text, ""));
        return (quote!(#hidden fn #function() -> ::hat::reflect::Callee { #unmarked }), error);
    }
    let (lifetimes, conditions, probe) = (lifetimes(signature), &signature.generics.where_clause, probe_name(name));
    let path = quote!(::core::any::type_name_of_val(&#this::#name));
    let provided = method.default.as_ref().map(|body| {
        let callee = body::callee(signature, Body::Block(body));
        let takes_reference = signature.receiver().is_some_and(|receiver| receiver.reference.is_some());
        // An `impl` block without a mark may have a body of its own.
        quote! {
            if #this::IS_MARKED_FOR_KERNELS {
                return ::hat::reflect::Callee { function: #path, takes_reference: #takes_reference, ..#callee };
            }
        }
    });
    let by_path = (!elides_to_self(signature)).then(|| {
        let (companion, pointer) = (companion(name), pointer(signature));
        quote! {
            #hidden
            fn #companion<#lifetimes>() -> ::hat::reflect::Signature<#pointer> #conditions {
                ::hat::reflect::Signature::new(#this::#function())
            }
        }
    });
    let methods = quote! {
        #hidden
        fn #function<#lifetimes>() -> ::hat::reflect::Callee #conditions {
            #provided
            ::hat::reflect::Callee::unmarked::<Self>(#text, #path)
        }
        #hidden
        fn #probe(&self) -> impl ::core::ops::Fn() -> ::hat::reflect::Callee #conditions {
            #this::#function
        }
        #by_path
    };
    (methods, None)
}
