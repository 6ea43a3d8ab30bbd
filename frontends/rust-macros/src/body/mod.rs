//! Translates a function body. Each method turns its piece of the body into the copy that only types the handles,
//! and gives the expression that builds the piece's `Node`.

mod calls;
mod closures;
mod control;
mod expressions;
mod hoisting;
mod lookup;
mod methods;
mod patterns;
mod printing;

use crate::function::{parameter_type, static_parameters};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::*;

/// What a function does in kernels.
pub enum Body<'a> {
    Block(&'a Block),
    Builtin,
}

#[derive(Default)]
struct Translator {
    /// The variables in scope.
    scope: Vec<Ident>,
    /// The items that the body declares. Both halves of the companion need them.
    items: Vec<Item>,
    /// The glob imports of the open inner blocks, outermost first. These stay where they are.
    globs: Vec<ItemUse>,
    /// The declarations of the handles.
    handles: Vec<TokenStream>,
    /// Statements that never run, and compile only if a name means what it was taken for.
    checks: Vec<TokenStream>,
    /// The function's body as it was written.
    body: TokenStream,
    /// The `|` patterns so far that declare variables.
    binding_alternatives: Vec<Span>,
    /// How many blocks are open.
    depth: usize,
    errors: Vec<Error>,
}

/// The expression that gives the function's `Callee`.
pub fn callee(signature: &Signature, body: Body) -> TokenStream {
    let mut translator = Translator::default();
    let mut patterns: Vec<Pat> = Vec::new();
    for input in &signature.inputs {
        patterns.push(match input {
            FnArg::Receiver(_) => parse_quote!(mut __self),
            FnArg::Typed(input) => (*input.pat).clone(),
        });
    }
    let parameters: Vec<_> = patterns.iter().map(|pattern| translator.pattern(pattern, false)).collect();
    let types: Vec<_> = signature.inputs.iter().map(parameter_type).collect();
    let result = match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, result) => result.to_token_stream(),
    };
    let unknown = static_parameters(&signature.generics);
    let type_fn = |ty: TokenStream| match unknown.iter().any(|name| hoisting::mentions(ty.clone(), name) > 0) {
        true => quote!(__hat::unknown_type),
        false => quote!(<#ty as __hat::KernelType>::ty),
    };
    let type_fns: Vec<_> = types.iter().map(|ty| type_fn(ty.to_token_stream())).collect();
    let result_fn = type_fn(result.clone());
    let (span, name) = (signature.ident.span(), signature.ident.unraw().to_string());
    let (mut typing, mut node) = match body {
        Body::Builtin => (quote!(), quote!(::core::option::Option::None)),
        Body::Block(block) => {
            let mut block = block.clone();
            RenameSelf.visit_block_mut(&mut block);
            translator.body = block.to_token_stream();
            let node = translator.block(None, &mut block);
            let checks = &translator.checks;
            // After `loop {}` rustc infers types, but checks no moves or borrows.
            let typing = quote! {
                let _ = || -> #result { loop {} #(let #patterns: #types = __hat::any();)* #block };
                let _ = || { loop {} #(#checks)* };
            };
            (typing, quote!(::core::option::Option::Some(#node)))
        }
    };
    let Translator { items, mut handles, errors, .. } = translator;
    if !errors.is_empty() {
        typing = errors.into_iter().map(Error::into_compile_error).collect();
        (node, handles) = (quote!(::core::option::Option::None), Vec::new());
    }
    let is_mutable = |ty: &Type| matches!(ty, Type::Reference(TypeReference { mutability: Some(_), .. }));
    let receiver = access(signature.receiver().is_some_and(|receiver| is_mutable(&receiver.ty)));
    let (file, position) = (span.unwrap().file(), position(span));
    quote! {{
        use ::hat::reflect::{self as __hat, KernelType as _, ViaBuiltin as _, ViaMember as _, ViaUnmarked as _};
        use ::hat::reflect::{OfAnyOperand as _, OfAnyType as _};
        __hat::Callee {
            name: #name,
            owner: ::core::any::type_name::<Self>(),
            function: "",
            is_marked: true,
            is_hidden: false,
            takes_reference: false,
            module: ::core::module_path!(),
            file: #file,
            position: #position,
            define: || {
                #(#items)*
                #(#handles)*
                #typing
                __hat::Definition {
                    parameters: ::std::vec![#((#parameters, #type_fns)),*],
                    receiver: #receiver,
                    result: #result_fn,
                    body: #node,
                }
            },
        }
    }}
}

fn position(span: Span) -> TokenStream {
    let (line, column) = (span.unwrap().line() as u32, span.unwrap().column() as u32);
    quote!((#line, #column))
}

/// `kind` is a variant of `Kind`.
fn node(span: Span, kind: TokenStream) -> TokenStream {
    let position = position(span);
    quote!(__hat::node(#position, __hat::Kind::#kind))
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(::core::option::Option::None), |value| quote!(::core::option::Option::Some(#value)))
}

fn access(is_mutable: bool) -> TokenStream {
    if is_mutable { quote!(__hat::Access::Mutable) } else { quote!(__hat::Access::Shared) }
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

fn last_name(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default()
}

/// An expression without the brackets around it.
fn bare(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Paren(ExprParen { expr, .. }) | Expr::Group(ExprGroup { expr, .. }) => bare(expr),
        _ => expr,
    }
}

/// Replaces an expression by tokens that contain it.
fn wrap(expr: &mut Expr, around: impl FnOnce(&Expr) -> TokenStream) {
    let tokens = around(expr);
    *expr = Expr::Verbatim(quote_spanned!(expr.span()=> (#tokens)));
}

impl Translator {
    /// Declares a handle. Errors about its type point to `span`.
    fn handle(&mut self, span: Span, value: TokenStream) -> Ident {
        let name = Ident::new(&format!("__handle_{}", self.handles.len()), span);
        let value = self.under_globs(value);
        self.handles.push(quote!(let #name = #value;));
        name
    }

    fn check(&mut self, statements: TokenStream) {
        self.checks.push(self.under_globs(quote!({ #statements })));
    }

    /// A handle with the type of the expression.
    fn slot(&mut self, expr: &mut Expr) -> Ident {
        let slot = self.handle(expr.span(), quote!(__hat::Slot::new()));
        wrap(expr, |expr| quote!(#slot.is(#expr)));
        slot
    }

    /// The expression's type, for the half that runs.
    fn type_of(&mut self, expr: &mut Expr) -> TokenStream {
        let slot = self.slot(expr);
        quote_spanned!(slot.span()=> #slot.ty())
    }

    fn refuse(&mut self, span: Span, message: impl std::fmt::Display) -> TokenStream {
        self.errors.push(Error::new(span, message));
        TokenStream::new()
    }

    fn unsupported(&mut self, span: Span, what: &str) -> TokenStream {
        self.refuse(span, format!("{what} not supported in kernels"))
    }

    fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = translate(self);
        self.scope.truncate(outer);
        result
    }
}

/// The copy of a method is a closure, which cannot declare `self`.
struct RenameSelf;

impl VisitMut for RenameSelf {
    fn visit_expr_path_mut(&mut self, expr: &mut ExprPath) {
        if expr.path.is_ident("self") {
            let name = &mut expr.path.segments[0].ident;
            *name = Ident::new("__self", Span::call_site().located_at(name.span()));
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
