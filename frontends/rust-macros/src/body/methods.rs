//! Calls of methods.

use super::expressions::resolve;
use super::lookup::{method_meaning, resolve_marked, resolve_method};
use super::*;

/// The methods that the compiler knows for numbers, vectors, arrays and views.
const OF_NUMBERS: &str = "\
    abs abs_diff acos as_mut_slice as_slice asin atan atan2 ceil clamp copysign cos cosh count_ones count_zeros \
    div_ceil div_euclid exp exp2 fill floor fract height hypot ilog2 is_empty is_finite is_infinite is_multiple_of \
    is_nan is_negative is_positive is_power_of_two is_sign_negative is_sign_positive leading_zeros len ln log log10 \
    log2 max min mul_add next_multiple_of next_power_of_two pow powf powi recip rem_euclid reverse_bits rotate_left \
    rotate_right round round_ties_even rsqrt saturating_add saturating_sub signum sin sin_cos sinh sqrt swap \
    swap_bytes tan tanh to_bits to_degrees to_f32 to_f64 to_radians trailing_zeros trunc unsigned_abs width \
    wrapping_abs wrapping_add wrapping_div wrapping_mul wrapping_neg wrapping_pow wrapping_rem wrapping_shl \
    wrapping_shr wrapping_sub";

pub(super) const OF_SLICES: &str = "\
    chunks chunks_exact chunks_exact_mut chunks_mut copy_from_slice fill first first_mut get get_mut is_empty iter \
    iter_mut last last_mut len split_at split_at_mut swap windows";

pub(super) const OF_ITERATORS: &str = "\
    all any cloned copied count enumerate filter find fold for_each into_iter map max min nth position product reduce \
    rev skip step_by sum take zip";

/// Those of `Option`, and those that give one.
const OF_OPTIONS: &str = "\
    and_then checked_add checked_sub expect is_none is_some is_some_and map_or or then then_some unwrap unwrap_or \
    unwrap_or_else";

pub(super) fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// Whether the compiler knows the method also where a path names it.
pub(super) fn is_known_by_path(name: &str) -> bool {
    is_among(OF_NUMBERS, name)
}

pub(super) fn is_known_method(name: &str) -> bool {
    [OF_NUMBERS, OF_SLICES, OF_ITERATORS, OF_OPTIONS].iter().any(|names| is_among(names, name))
}

impl Translator {
    /// A site with the type of the receiver.
    fn receiver(&mut self, call: &mut ExprMethodCall) -> Ident {
        let site = self.site(&call.method.unraw().to_string(), call.method.span(), false);
        wrap(&mut call.receiver, |receiver| quote!(*#site.left(&(#receiver))));
        site
    }

    pub(super) fn method(&mut self, expr: &mut Expr) -> TokenStream {
        let Expr::MethodCall(call) = expr else { unreachable!("the caller has matched a method call") };
        let (span, name) = (call.method.span(), call.method.unraw().to_string());
        if let (Expr::Range(range), "contains") = (bare(&mut call.receiver), &*name) {
            let (range, value) = (self.range(range), self.exprs(&mut call.args));
            // The standard method has a type parameter, which no method in a kernel has.
            call.turbofish.get_or_insert(parse_quote_spanned!(span=> ::<_>));
            return node(span, quote!(Contains(#range, #value)));
        }
        self.spell_out_callback(&name, call.args.last_mut());
        let is_message =
            |argument: &Expr| name == "expect" && matches!(argument, Expr::Lit(ExprLit { lit: Lit::Str(_), .. }));
        let others = call.args.iter_mut().filter(|argument| !is_message(argument));
        let arguments = self.exprs([&mut *call.receiver].into_iter().chain(others));
        let kind = if name == "clone" {
            // The result tells a clone of a struct from that of a reference to one.
            let (site, result) = (self.receiver(call), self.slot(expr));
            let marked = quote!(__hat::if_marked((&&&#site).resolve()));
            quote!(Known(#name, #arguments, #result.ty_if_any(), __hat::Meaning::of_clone(#result.name(), #marked)))
        } else if name == "into" {
            let (site, method) = (self.site("from", span, true), &call.method);
            // Only the standard method also converts a type to itself.
            self.check(quote_spanned!(span=> #site.right(#site.operand().#method());));
            wrap(&mut call.receiver, |receiver| quote!(#site.right(#receiver)));
            wrap(expr, |call| quote!(*#site.left(&#call)));
            let marked = resolve(&site);
            self.known("from", arguments, expr, quote!(__hat::Meaning::of_conversion(#marked)))
        } else {
            let site = self.receiver(call);
            // A slice's `get` is generic, so a probe of it needs the type of the argument.
            let subscript =
                call.args.first_mut().filter(|_| matches!(&*name, "get" | "get_mut")).map(|it| self.slot(it));
            let meaning = |marked| method_meaning(&site, &call.method, call.args.len(), subscript, marked);
            if is_known_method(&name) {
                let (meaning, result) = (meaning(resolve_method(&site, &call.method)), self.slot(expr));
                quote!(Known(#name, #arguments, #result.ty_if_any(), #meaning))
            } else {
                let meaning = meaning(resolve_marked(&site, &call.method));
                quote!(Method(#name, #arguments, #meaning))
            }
        };
        node(span, kind)
    }
}
