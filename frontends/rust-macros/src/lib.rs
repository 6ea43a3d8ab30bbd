//! The attributes `#[hat::kernel]` and `#[hat::device]`. Use them through the crate `hat`.
//!
//! A macro sees no types. So beside each marked function it writes a companion with two halves. One is a copy of the
//! body that never runs, in which literals, casts and operands pass through typed handles, so that rustc infers each
//! handle's type as it does in the original. The other describes the body's syntax and asks those handles for types,
//! constants and callees.
//!
//! This crate is internal. Depend on `hat`, which exports the parts that later releases keep.
#![warn(missing_docs)]

mod body;
mod enumeration;
mod function;
mod implementation;
mod interface;
mod schema;
mod structure;
mod union;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Error, Expr, GenericParam, Generics, Item, ItemMod, Result, parse_quote};

/// Marks a kernel. Calling it on the host gives a `Call` to run, and `name::ir()` gives its IR.
///
/// `#[kernel(local_size = [16, 16])]` declares the only local size that a launch may have.
#[proc_macro_attribute]
pub fn kernel(arguments: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(item, |item| match item {
        Item::Fn(function) => function::kernel(function, arguments.into()),
        Item::Mod(module) if arguments.is_empty() => mark_module(module),
        _ => Err(Error::new(Span::call_site(), "only a function can be a kernel; mark other items `#[hat::device]`")),
    })
}

/// Lets kernels use a function, a struct, an enum, a union, a trait or an `impl` block. On a module it marks all of
/// these but traits and what is marked `#[host]`.
#[proc_macro_attribute]
pub fn device(arguments: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(item, |item| match item {
        _ if !arguments.is_empty() => {
            Err(Error::new_spanned(TokenStream::from(arguments), "`device` takes no arguments"))
        }
        Item::Fn(function) => function::helper(function),
        Item::Struct(structure) => structure::expand(structure),
        Item::Enum(enumeration) => Ok(enumeration::expand(enumeration)),
        Item::Union(union) => union::expand(union),
        Item::Trait(interface) => interface::expand(interface),
        Item::Impl(block) => implementation::expand(block),
        Item::Mod(module) => mark_module(module),
        Item::Const(_) | Item::Type(_) => Ok(item.into_token_stream()),
        _ => {
            Err(Error::new(Span::call_site(), "only functions, types, traits, `impl` blocks and modules can be marked"))
        }
    })
}

/// Marks a function of the library that the compiler knows by name. Its body is for the host.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn builtin(_: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(item, |item| match item {
        Item::Fn(function) => function::builtin(function),
        _ => Err(Error::new(Span::call_site(), "only a function can be built in")),
    })
}

/// Keeps the item beside an error, so that its users report nothing more.
fn expand(item: proc_macro::TokenStream, mark: impl FnOnce(Item) -> Result<TokenStream>) -> proc_macro::TokenStream {
    let item = TokenStream::from(item);
    let marked = syn::parse2(item.clone()).and_then(|mut item| {
        Ungroup.visit_item_mut(&mut item);
        mark(item)
    });
    marked.unwrap_or_else(|error| [error.into_compile_error(), item].into_iter().collect()).into()
}

/// `macro_rules!` puts invisible brackets around an expression, which rustc ignores in an attribute's output. Without
/// them, `syn` writes real ones where precedence needs it.
struct Ungroup;

impl VisitMut for Ungroup {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr {
            *expr = std::mem::replace(&mut group.expr, Expr::PLACEHOLDER);
        }
    }
}

fn mark_module(mut module: ItemMod) -> Result<TokenStream> {
    let Some((_, items)) = &mut module.content else {
        return Err(Error::new_spanned(&module.ident, "a marked module needs its items in braces"));
    };
    items.iter_mut().for_each(mark_item);
    Ok(module.into_token_stream())
}

/// Adds `#[hat::device]` to an item that can have it and says nothing else.
fn mark_item(item: &mut Item) {
    let (attributes, is_wanted) = match item {
        Item::Fn(function) => (&mut function.attrs, true),
        Item::Struct(structure) => (&mut structure.attrs, true),
        Item::Enum(enumeration) => {
            let is_conditional = |variant: &syn::Variant| variant.attrs.iter().any(|it| is_named(it, "cfg"));
            (&mut enumeration.attrs, !enumeration.variants.iter().any(is_conditional))
        }
        Item::Union(union) => {
            let is_plain =
                union.generics.params.is_empty() && structure::require_c_layout(&mut union.attrs.clone()).is_ok();
            (&mut union.attrs, is_plain)
        }
        // A mark changes what can implement a trait, so it is never implied.
        Item::Trait(interface) => (&mut interface.attrs, false),
        Item::Mod(module) => (&mut module.attrs, module.ident != "tests"),
        Item::Impl(block) => {
            let name = block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last());
            let is_for_host = ["Clone", "Debug", "Default", "Display", "Drop"];
            (&mut block.attrs, !name.is_some_and(|name| is_for_host.iter().any(|other| name.ident == other)))
        }
        _ => return,
    };
    if take_attribute(attributes, "host").is_some() || !is_wanted {
        return;
    }
    if !attributes.iter().any(|attribute| ["kernel", "device", "test"].iter().any(|name| is_named(attribute, name))) {
        attributes.insert(0, parse_quote!(#[::hat::device]));
    }
}

fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == name)
}

fn take_attribute(attributes: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
    attributes.iter().position(|attribute| is_named(attribute, name)).map(|position| attributes.remove(position))
}

/// The same generics, where every type parameter is a type that kernels can use.
fn bounded(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    for parameter in &mut generics.params {
        if let GenericParam::Type(parameter) = parameter {
            parameter.bounds.push(parse_quote!(::hat::reflect::KernelType));
        }
    }
    generics
}

/// Silences lints in generated code. The original item still gets them.
fn generated() -> TokenStream {
    quote! {
        #[allow(warnings, unused, non_camel_case_types, non_snake_case, private_bounds, private_interfaces)]
        #[allow(overflowing_literals, clippy::all, clippy::pedantic, clippy::nursery)]
    }
}
