//! Kernels and helpers. The companion of a function is a struct of the same name, so one `use` imports both.

use crate::body::{self, Body};
use crate::{bounded, generated};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, FnArg, GenericParam, Generics, ItemFn, Pat, Result, ReturnType, Signature, Type, parse_quote};
use syn::{PredicateType, TypeParamBound, WherePredicate};

/// The traits of values that exist only while a kernel is compiled: closures and iterators.
const STATIC_TRAITS: [&str; 7] =
    ["Fn", "FnMut", "FnOnce", "Iterator", "IntoIterator", "DoubleEndedIterator", "ExactSizeIterator"];

pub fn helper(mut function: ItemFn) -> Result<TokenStream> {
    let mut naming = NameImplTraits(&mut function.sig.generics);
    function.sig.inputs.iter_mut().for_each(|input| naming.visit_fn_arg_mut(input));
    with_companion(&function, Body::Block(&function.block))
}

pub fn builtin(function: ItemFn) -> Result<TokenStream> {
    with_companion(&function, Body::Builtin)
}

fn with_companion(function: &ItemFn, body: Body) -> Result<TokenStream> {
    let signature = &function.sig;
    check_signature(signature)?;
    let (name, generated, marker) = (&signature.ident, generated(), marker(function));
    let (mut generics, unbounded) = (without_lifetimes(&signature.generics), static_parameters(&signature.generics));
    for parameter in generics.type_params_mut().filter(|parameter| !unbounded.contains(&parameter.ident)) {
        parameter.bounds.push(parse_quote!(::hat::reflect::KernelType));
    }
    let (parameters, arguments, conditions) = generics.split_for_impl();
    let (lifetimes, pointer, callee) = (lifetimes(signature), pointer(signature), body::callee(signature, body));
    let turbofish = arguments.as_turbofish();
    Ok(quote! {
        #[allow(clippy::needless_range_loop)]
        #function
        #marker
        #generated
        impl #parameters #name #arguments #conditions {
            #[doc(hidden)]
            pub fn marked_for_kernels<#lifetimes>() -> ::hat::reflect::Signature<#pointer> {
                ::hat::reflect::Signature::new(::hat::reflect::Callee {
                    function: ::core::any::type_name_of_val(&#name #turbofish),
                    ..#callee
                })
            }
        }
    })
}

/// Gives each `impl Trait` among the parameters a name, by which the companion can refer to it.
struct NameImplTraits<'a>(&'a mut Generics);

impl VisitMut for NameImplTraits<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::ImplTrait(syn::TypeImplTrait { bounds, impl_token }) = ty {
            let name = format_ident!("Impl{}", self.0.params.len(), span = impl_token.span);
            self.0.params.push(parse_quote!(#name: #bounds));
            *ty = parse_quote!(#name);
        }
    }
}

/// The type parameters that stand for closures and iterators.
pub fn static_parameters(generics: &Generics) -> Vec<syn::Ident> {
    let is_static = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => {
            bound.path.segments.last().is_some_and(|last| STATIC_TRAITS.iter().any(|name| last.ident == name))
        }
        _ => false,
    };
    let has_static_clause = |name: &syn::Ident| {
        generics.where_clause.iter().flat_map(|clause| &clause.predicates).any(|predicate| {
            matches!(predicate, WherePredicate::Type(PredicateType { bounded_ty: Type::Path(ty), bounds, .. })
                if ty.path.is_ident(name) && bounds.iter().any(is_static))
        })
    };
    let parameters =
        generics.type_params().filter(|it| it.bounds.iter().any(is_static) || has_static_clause(&it.ident));
    parameters.map(|parameter| parameter.ident.clone()).collect()
}

/// The function becomes one that takes buffers and gives a `Call`. Its body is kept for rustc to check.
pub fn kernel(function: ItemFn, arguments: TokenStream) -> Result<TokenStream> {
    let ItemFn { attrs, vis, sig: signature, block } = &function;
    check_signature(signature)?;
    if let ReturnType::Type(_, result) = &signature.output {
        return Err(Error::new_spanned(result, "a kernel returns nothing; write its result to a buffer"));
    }
    let local_size = match local_size(arguments)? {
        Some(size) => quote_spanned!(size.span()=> ::core::option::Option::Some(::hat::NDRange::from(#size))),
        None => quote!(::core::option::Option::None),
    };
    let (name, generated, marker) = (&signature.ident, generated(), marker(&function));
    let callee = body::callee(signature, Body::Block(block));
    let mut generics = bounded(&without_lifetimes(&signature.generics));
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(::hat::Data)));
    let (parameters, arguments, conditions) = generics.split_for_impl();
    let (inputs, pushes): (Vec<_>, Vec<_>) = signature.inputs.iter().enumerate().map(host_parameter).unzip();
    let (lifetimes, call) = (lifetimes(signature), call());
    let mut borrowing = generics.clone();
    borrowing.params.insert(0, parse_quote!('call));
    let borrowing = &borrowing.params;
    let checked = Signature { ident: format_ident!("__hat_body"), ..signature.clone() };
    Ok(quote! {
        #(#attrs)*
        #[allow(clippy::too_many_arguments, clippy::needless_range_loop)]
        #vis fn #name<#borrowing>(#(#inputs),*) -> ::hat::Call<'call> #conditions {
            #[allow(dead_code)]
            #checked #block
            let mut #call = ::hat::Call::of::<#name #arguments>();
            #(#pushes)*
            #call
        }
        #marker
        #generated
        impl #parameters ::hat::reflect::Entry for #name #arguments #conditions {
            fn ir() -> ::hat::Result<::std::string::String> {
                ::hat::reflect::kernel_ir(Self::callee(), #local_size)
            }
        }
        #generated
        impl #parameters #name #arguments #conditions {
            /// The kernel-level `hat` IR of this kernel.
            pub fn ir() -> ::hat::Result<::std::string::String> {
                <Self as ::hat::reflect::Entry>::ir()
            }

            fn callee<#lifetimes>() -> ::hat::reflect::Callee {
                #callee
            }
        }
    })
}

fn call() -> syn::Ident {
    syn::Ident::new("call", Span::mixed_site())
}

fn local_size(arguments: TokenStream) -> Result<Option<Expr>> {
    let mut size = None;
    let parser = syn::meta::parser(|meta| {
        if !meta.path.is_ident("local_size") {
            return Err(meta.error("the only argument of `kernel` is `local_size = [x, y, z]`"));
        }
        size = Some(meta.value()?.parse()?);
        Ok(())
    });
    parser.parse2(arguments).map(|()| size)
}

/// A parameter as the host passes it, and the statement that adds it to the call.
fn host_parameter((position, input): (usize, &FnArg)) -> (TokenStream, TokenStream) {
    let FnArg::Typed(input) = input else { unreachable!("a free function has no `self`") };
    let name = match &*input.pat {
        Pat::Ident(pattern) => pattern.ident.clone(),
        _ => format_ident!("argument_{position}"),
    };
    let (ty, call) = (&input.ty, call());
    match ungrouped(ty) {
        Type::Reference(reference) => {
            let (mutability, referent) = (reference.mutability, &reference.elem);
            let method = if mutability.is_some() { quote!(write) } else { quote!(read) };
            let parameter = quote!(#name: &'call #mutability (impl ::hat::Holds<#referent> + ?::core::marker::Sized));
            (parameter, quote!(#call.#method::<#referent>(#name);))
        }
        _ => (quote!(#name: #ty), quote!(#call.value::<#ty>(#name);)),
    }
}

/// A type without the invisible brackets that `macro_rules!` puts around it.
pub fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        _ => ty,
    }
}

pub fn check_signature(signature: &Signature) -> Result<()> {
    if let Some(keyword) = signature.asyncness.map(|word| word.span).or(signature.unsafety.map(|word| word.span)) {
        return Err(Error::new(keyword, "`async` and `unsafe` functions are not supported in kernels"));
    }
    let is_unnamed = |ty: &&Type| matches!(ty, Type::ImplTrait(_));
    if let Some(ty) = signature.inputs.iter().map(parameter_type).find(is_unnamed) {
        return Err(Error::new_spanned(ty, "`impl Trait` is not supported in kernels and methods, only in functions"));
    }
    if let ReturnType::Type(_, result) = &signature.output
        && is_unnamed(&&**result)
    {
        return Err(Error::new_spanned(result, "returning `impl Trait` is not supported in kernels"));
    }
    Ok(())
}

fn marker(function: &ItemFn) -> TokenStream {
    let (vis, name, generated) = (&function.vis, &function.sig.ident, generated());
    let generics = &function.sig.generics;
    let parameters = generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(#ident: ?::core::marker::Sized)),
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
        GenericParam::Lifetime(_) => None,
    });
    let types = generics.type_params().map(|parameter| &parameter.ident);
    let summary = format!("What kernels know of the function `{}`.", name.unraw());
    quote! {
        #[doc = #summary]
        #[doc(hidden)]
        #generated
        #vis struct #name<#(#parameters),*> { types: ::core::marker::PhantomData<fn(#(&#types),*)> }
    }
}

fn without_lifetimes(generics: &Generics) -> Generics {
    let others = generics.params.iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    Generics { params: others.cloned().collect(), ..generics.clone() }
}

pub fn lifetimes(signature: &Signature) -> TokenStream {
    let lifetimes = signature.generics.lifetimes();
    quote!(#(#lifetimes),*)
}

pub fn parameter_type(input: &FnArg) -> &Type {
    match input {
        FnArg::Receiver(receiver) => &receiver.ty,
        FnArg::Typed(input) => &input.ty,
    }
}

/// The type of a pointer to the function.
pub fn pointer(signature: &Signature) -> TokenStream {
    let (inputs, output) = (signature.inputs.iter().map(parameter_type), &signature.output);
    quote!(fn(#(#inputs),*) #output)
}
