//! Writes the code that retraces rustc's look-up of a method. `reflect::Meaning` says how that works.

use super::methods::{OF_ITERATORS, OF_SLICES, is_among, is_known_method};
use super::*;
use crate::implementation::key;
use crate::interface::probe_name;

/// The steps for a built-in name: up to three pointers, an array and its slice.
const BUILTIN_STEPS: usize = 5;
/// Any other name is marked, and only the steps of pointers can lead past that.
const MARKED_STEPS: usize = 2;

const OF_HALF_MATH: [&str; 15] = [
    "abs", "sqrt", "rsqrt", "floor", "ceil", "trunc", "exp", "exp2", "ln", "log2", "log10", "sin", "cos", "tan", "tanh",
];

/// The `Meaning` of a method call, whose receiver has passed through `site`. `marked` gives an `Option<Callee>`.
/// `first` is a slot with the type of the first argument.
pub(super) fn method_meaning(
    site: &Ident,
    method: &Ident,
    arguments: usize,
    first: Option<Ident>,
    marked: TokenStream,
) -> TokenStream {
    let name = method.unraw().to_string();
    let arrays = is_among(OF_SLICES, &name);
    let count = if is_known_method(&name) { BUILTIN_STEPS } else { MARKED_STEPS };
    let receivers: Vec<_> = (0..count).map(|step| quote::format_ident!("__step_{step}")).collect();
    let (mut parameters, mut values) = (vec![quote!(_: ()); arguments], vec![quote!(__hat::any()); arguments]);
    if let Some(slot) = first {
        (parameters[0], values[0]) = (quote!(_: impl ::core::marker::Sized), quote!(#slot.value()));
    }
    let (first, later, last) = (&receivers[0], &receivers[1..], &receivers[count - 1]);
    let values = quote!(#(#values),*);

    let finds = |probe: TokenStream| quote!(#last.finds(|| { loop {} #last.borrowed().#probe() }));
    let traits = [
        ["min", "max", "clamp"].contains(&&*name).then(|| quote!(#last.is_ordered())),
        is_among(OF_ITERATORS, &name).then(|| quote!(#last.is_iterator())),
        (name == "rsqrt").then(|| finds(quote!(probe_hat_rsqrt))),
        OF_HALF_MATH.contains(&&*name).then(|| finds(quote!(probe_hat_half_math))),
    ];
    let traits = traits.iter().flatten();
    quote! {{
        use __hat::{Otherwise as _, OutOfScope as _};
        let #first = #site.receiver::<#arrays>();
        #(let #later = #receivers.next();)*
        let __steps = {
            trait __LastResort {
                fn #method(&mut self, #(#parameters),*) -> __hat::Absent {
                    __hat::Absent
                }
            }
            impl<__T: __hat::Probed<#arrays>> __LastResort for __T {}
            [#(__hat::Step {
                builtins: #receivers.builtins(),
                is_pointer: #receivers.is_pointer(),
                is_found: #receivers.is_probed() && #receivers.finds(|| { loop {} #receivers.probed().#method(#values) }),
            }),*]
        };
        __hat::Meaning::of_method(#name, &__steps, false #(|| #traits)*, #marked)
    }}
}

/// A `Slot` with the type of the function by which a marked trait gives its method of this name, or else `Absent`.
fn through_trait(site: &Ident, method: &Ident) -> TokenStream {
    let probe = probe_name(method);
    quote_spanned! {method.span()=> {
        use __hat::Otherwise as _;
        trait __NoTrait {
            fn #probe(&self) -> __hat::Absent {
                __hat::Absent
            }
        }
        impl<__T: ?::core::marker::Sized> __NoTrait for &__T {}
        let __owner = #site.receiver::<false>().pointee().pointee().pointee().itself();
        __hat::Slot::of_result(|| { loop {} __owner.borrowed().#probe() })
    }}
}

/// The marked function for a name that may also be built in, if there is one.
pub(super) fn resolve_method(site: &Ident, method: &Ident) -> TokenStream {
    let route = through_trait(site, method);
    quote_spanned!(method.span()=> __hat::resolved_or((&&&#site).resolve(), #route))
}

/// The same for any other name, which must be marked.
pub(super) fn resolve_marked(site: &Ident, method: &Ident) -> TokenStream {
    let (route, key) = (through_trait(site, method), key(&method.unraw().to_string()));
    let message = format!("`{}` is not supported in kernels for `{{Self}}`", method.unraw());
    quote_spanned! {method.span()=> {
        #[diagnostic::on_unimplemented(
            message = #message,
            label = "neither built in nor marked",
            note = "a method of your own needs `#[hat::device]` on its `impl` block, and behind a bound on its trait too"
        )]
        trait Supported<R> {}
        #[diagnostic::do_not_recommend]
        impl<T: __hat::Has<#key, R> + ?::core::marker::Sized, R> Supported<R> for T {}
        fn supported<T: Supported<R> + ?::core::marker::Sized, R>(_: &__hat::Site<#key, T, ()>, _: &__hat::Slot<R>) {}
        let __route = #route;
        supported(&#site, &__route);
        __hat::found_or((&&&#site).resolve(), __route)
    }}
}
