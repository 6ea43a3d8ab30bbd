//! Writes the code that retraces rustc's look-up of a method. `reflect::Meaning` says how that works.

use super::calls::is_known_method;
use super::*;

/// The steps for a built-in name: up to three pointers, an array and its slice.
const BUILTIN_STEPS: usize = 5;
/// Any other name is marked, and only the steps of pointers can lead past that.
const MARKED_STEPS: usize = 2;

const OF_SLICES: [&str; 6] = ["fill", "is_empty", "iter", "iter_mut", "len", "swap"];
const OF_HALF_MATH: [&str; 15] = [
    "abs", "sqrt", "rsqrt", "floor", "ceil", "trunc", "exp", "exp2", "ln", "log2", "log10", "sin", "cos", "tan", "tanh",
];

/// The `Meaning` of a method call, whose receiver has passed through `site`. `marked` gives an `Option<Callee>`.
pub(super) fn method_meaning(site: &Ident, method: &Ident, arguments: usize, marked: TokenStream) -> TokenStream {
    let name = method.unraw().to_string();
    let arrays = OF_SLICES.contains(&&*name);
    let count = if arrays || is_known_method(&name) { BUILTIN_STEPS } else { MARKED_STEPS };
    let receivers: Vec<_> = (0..count).map(|step| quote::format_ident!("__step_{step}")).collect();
    let (first, later, last) = (&receivers[0], &receivers[1..], &receivers[count - 1]);
    let (parameters, values) = (vec![quote!(_: ()); arguments], vec![quote!(__hat::any()); arguments]);
    let values = quote!(#(#values),*);

    let finds = |probe: TokenStream| quote!(#last.finds(|| { loop {} #last.borrowed().#probe() }));
    let traits = [
        ["min", "max", "clamp"].contains(&&*name).then(|| quote!(#last.is_ordered())),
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

/// Whether an adapter is that of `Iterator`. It takes `self`, so a rival would be ambiguous.
pub(super) fn is_iterator(site: &Ident) -> TokenStream {
    quote!({ use __hat::Otherwise as _; #site.receiver::<false>().is_iterator() })
}

/// Likewise for `into_iter`. A slice has that through a reference.
pub(super) fn is_iterable(site: &Ident) -> TokenStream {
    quote! {{
        use __hat::Otherwise as _;
        let __receiver = #site.receiver::<false>();
        __receiver.is_iterable() || __receiver.next().next().next().next().builtins().contains(&"iter")
    }}
}
