//! `impl` blocks. A method or operator is found through the trait `Member`, by the hash of its name, or
//! else through its own trait if that is marked.

use crate::body::{self, Body};
use crate::function::{check_signature, lifetimes, pointer, ungrouped};
use crate::{bounded, generated, take_attribute};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::*;

pub const OPERATORS: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

/// FNV-1a.
pub fn key(name: &str) -> Literal {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Literal::u64_unsuffixed(name.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

/// The name of the function that tells kernels about an associated function.
pub fn companion(name: &Ident) -> Ident {
    format_ident!("{}_marked_for_kernels", name, span = name.span())
}

pub fn expand(mut block: ItemImpl) -> Result<TokenStream> {
    let mut functions = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(function) = item {
            functions.push((take_attribute(&mut function.attrs, "host").is_none(), function.clone()));
        }
    }
    let (mut members, mut overrides, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for (is_marked, mut function) in functions {
        AssociatedTypes(&block).visit_impl_item_fn_mut(&mut function);
        let checked = if is_marked { check_method(&function.sig) } else { Ok(()) };
        let callee = (is_marked && checked.is_ok()).then(|| callee(&block, &function));
        errors.extend(checked.err().map(Error::into_compile_error));
        members.extend(callee.as_ref().map(|callee| member(&block, &function, callee)));
        overrides.push(hidden_override(&function, callee));
    }
    let plain = quote!(#[allow(clippy::needless_range_loop)] #block #(#members)*);
    let Some(mut path) = block.trait_.as_ref().map(|(_, path, _)| path.clone()).filter(|path| !is_standard(path))
    else {
        return Ok(quote!(#plain #(#errors)*));
    };
    path.segments.last_mut().expect("a path is not empty").arguments = PathArguments::None;
    block.generics = bounded(&block.generics);
    block.items.push(parse_quote!(
        const IS_MARKED_FOR_KERNELS: bool = true;
    ));
    block.items.extend(overrides.into_iter().map(ImplItem::Verbatim));
    // The inner import hides the outer macro only if the trait is marked.
    Ok(quote! {
        #(#errors)*
        #[allow(unused_imports, non_local_definitions)]
        const _: () = {
            use ::hat::reflect::for_unmarked_trait as __expansion;
            const _: () = {
                use #path as __expansion;
                const _: () = { __expansion! { { #plain } { #[allow(clippy::needless_range_loop)] #block } } };
            };
        };
    })
}

/// Whether a trait is plainly the standard library's. The names of some are those of derive macros too.
fn is_standard(path: &Path) -> bool {
    let name = path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    ["std", "core"].iter().any(|library| path.segments[0].ident == library)
        || ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"].contains(&&*name)
}

pub fn check_method(signature: &Signature) -> Result<()> {
    check_signature(signature)?;
    let is_lifetime = |parameter: &&GenericParam| matches!(parameter, GenericParam::Lifetime(_));
    let message =
        "a method with generics of its own is not supported in kernels; put them on the type, or use a function";
    let parameter = signature.generics.params.iter().find(|parameter| !is_lifetime(parameter));
    parameter.map_or(Ok(()), |parameter| Err(Error::new_spanned(parameter, message)))
}

/// The `#[cfg]`s among some attributes.
pub fn conditional(attributes: &[Attribute]) -> TokenStream {
    attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")).map(ToTokens::to_token_stream).collect()
}

fn callee(block: &ItemImpl, function: &ImplItemFn) -> TokenStream {
    let (signature, name) = (&function.sig, &function.sig.ident);
    let implemented = block.trait_.as_ref().map(|(_, path, _)| quote!(as #path));
    let is_hidden = is_hidden(block, signature).unwrap_or(quote!(false));
    let takes_reference = [signature.receiver().map(|receiver| &*receiver.ty), Some(&*block.self_ty)]
        .iter()
        .any(|ty| matches!(ty.map(ungrouped), Some(Type::Reference(_))));
    let rest = body::callee(signature, Body::Block(&function.block));
    quote! {
        ::hat::reflect::Callee {
            function: ::core::any::type_name_of_val(&<Self #implemented>::#name),
            is_hidden: #is_hidden,
            takes_reference: #takes_reference,
            ..#rest
        }
    }
}

/// What a method adds to the `impl` of a marked trait.
fn hidden_override(function: &ImplItemFn, callee: Option<TokenStream>) -> TokenStream {
    let (signature, conditional, generated) = (&function.sig, conditional(&function.attrs), generated());
    let (name, text) = (crate::interface::callee_name(&signature.ident), signature.ident.unraw().to_string());
    let (lifetimes, conditions) = (lifetimes(signature), callee.as_ref().and(signature.generics.where_clause.as_ref()));
    let callee = callee.unwrap_or_else(|| quote!(::hat::reflect::Callee::unmarked::<Self>(#text, "")));
    quote!(#conditional #generated fn #name<#lifetimes>() -> ::hat::reflect::Callee #conditions { #callee })
}

/// What a method adds beside any other `impl`.
fn member(block: &ItemImpl, function: &ImplItemFn, callee: &TokenStream) -> TokenStream {
    let (signature, owner, generated) = (&function.sig, &block.self_ty, generated());
    let (key, operand) = (key(&signature.ident.unraw().to_string()), operand(block));
    let (lifetimes, conditional, generics) =
        (lifetimes(signature), conditional(&function.attrs), bounded(&block.generics));
    let (parameters, _, conditions) = generics.split_for_impl();
    let by_path = (block.trait_.is_none() && !elides_to_self(signature)).then(|| {
        let (name, pointer) = (companion(&signature.ident), pointer(signature));
        quote! {
            #conditional
            #generated
            impl #parameters #owner #conditions {
                #[doc(hidden)]
                pub fn #name<#lifetimes>() -> ::hat::reflect::Signature<#pointer> {
                    ::hat::reflect::Signature::new(<Self as ::hat::reflect::Member<#key, ()>>::callee())
                }
            }
        }
    });
    quote! {
        #conditional
        #generated
        #[diagnostic::do_not_recommend]
        impl #parameters ::hat::reflect::Member<#key, #operand> for #owner #conditions {
            fn callee<#lifetimes>() -> ::hat::reflect::Callee {
                #callee
            }
        }
        #by_path
    }
}

/// Tells whether the type has an inherent method with the name of this method of a trait.
fn is_hidden(block: &ItemImpl, signature: &Signature) -> Option<TokenStream> {
    let (name, (_, implemented, _)) = (&signature.ident, block.trait_.as_ref()?);
    // With several implementations of the trait, asking would be ambiguous.
    let has_one_form =
        operand(block).to_string() == "()" && implemented.segments.iter().all(|it| it.arguments.is_none());
    (has_one_form && signature.receiver().is_some()).then(|| {
        quote! {{
            use #implemented as _;
            ::core::any::type_name_of_val(&<Self>::#name) != ::core::any::type_name_of_val(&<Self as #implemented>::#name)
        }}
    })
}

/// Whether the result may borrow from `self` without saying so, which the type of a function pointer cannot.
pub fn elides_to_self(signature: &Signature) -> bool {
    signature.receiver().is_some() && signature.output.to_token_stream().to_string().contains(['&', '\''])
}

/// What tells apart the implementations of an operator or of `From` for one type.
fn operand(block: &ItemImpl) -> TokenStream {
    let Some(last) = block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last()) else { return quote!(()) };
    let name = last.ident.to_string();
    let is_operator = OPERATORS.contains(&name.trim_end_matches("Assign"));
    match &last.arguments {
        PathArguments::AngleBracketed(list) if is_operator || ["From", "Index", "IndexMut"].contains(&&*name) => {
            list.args.first().to_token_stream()
        }
        _ if is_operator => block.self_ty.to_token_stream(),
        _ => quote!(()),
    }
}

/// Spells out `Self::Output` and its like, which mean nothing outside their block.
struct AssociatedTypes<'a>(&'a ItemImpl);

impl VisitMut for AssociatedTypes<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let (Type::Path(TypePath { qself: None, path }), Some((_, implemented, _))) = (&*ty, &self.0.trait_)
            && let [owner, name] = Vec::from_iter(&path.segments)[..]
            && owner.ident == "Self"
        {
            let declaring = match implemented.segments.last() {
                Some(last) if last.ident == "IndexMut" => {
                    let arguments = &last.arguments;
                    quote!(::core::ops::Index #arguments)
                }
                _ => implemented.to_token_stream(),
            };
            *ty = parse_quote!(<Self as #declaring>::#name);
        }
        visit_mut::visit_type_mut(self, ty);
    }
}
