//! Calls of functions, methods and macros.

use super::expressions::resolve;
use super::*;
use crate::implementation::companion;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;

/// The methods that the compiler knows for numbers, vectors, arrays and views.
const METHODS: &str = "\
    abs abs_diff acos as_mut_slice as_slice asin atan atan2 ceil clamp copysign cos cosh count_ones count_zeros \
    div_ceil div_euclid exp exp2 fill floor fract height hypot ilog2 is_empty is_finite is_infinite is_multiple_of \
    is_nan is_negative is_positive is_power_of_two is_sign_negative is_sign_positive leading_zeros len ln log log10 \
    log2 max min mul_add next_multiple_of next_power_of_two pow powf powi recip rem_euclid reverse_bits rotate_left \
    rotate_right round round_ties_even rsqrt saturating_add saturating_sub signum sin sin_cos sinh sqrt swap \
    swap_bytes tan tanh to_bits to_degrees to_f32 to_f64 to_radians trailing_zeros trunc unsigned_abs width \
    wrapping_abs wrapping_add wrapping_div wrapping_mul wrapping_neg wrapping_pow wrapping_rem wrapping_shl \
    wrapping_shr wrapping_sub";

const CONSTRUCTORS: [&str; 4] = ["from", "from_bits", "from_f32", "from_f64"];

fn is_known_method(name: &str) -> bool {
    METHODS.split_whitespace().any(|known| known == name)
}

fn is_type_name(name: &str) -> bool {
    let is_sized = |rest: &str| rest == "size" || rest.parse::<u8>().is_ok();
    name.starts_with(char::is_uppercase)
        || ["bool", "bf16"].contains(&name)
        || name.strip_prefix(['i', 'u', 'f']).is_some_and(is_sized)
}

impl Translator {
    pub(super) fn call(&mut self, expr: &mut Expr) -> TokenStream {
        let Expr::Call(call) = expr else { unreachable!("the caller has matched a call") };
        let ExprPath { qself, path, .. } = match bare(&mut call.func) {
            Expr::Path(function) if self.variable(&function.path).is_none() => function.clone(),
            other => return self.unsupported(other.span(), "calling a value is"),
        };
        let mut names = path.segments.iter().rev().map(|segment| segment.ident.unraw().to_string());
        let (name, parent) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
        let last = path.segments.last().expect("a path is not empty");
        let (span, is_associated) = (last.ident.span(), qself.is_some() || is_type_name(&parent));
        if call.args.is_empty() && (name == "size_of" || (is_associated && name == "default")) {
            return self.constant(expr);
        }
        let arguments = self.exprs(&mut call.args);
        let renamed = |ident| {
            let mut path = path.clone();
            path.segments.last_mut().expect("a path is not empty").ident = ident;
            ExprPath { attrs: Vec::new(), qself: qself.clone(), path }
        };
        let kind = if name.starts_with(char::is_uppercase) && !is_associated {
            let ty = self.type_of(expr);
            quote!(Array(#arguments, #ty))
        } else if is_associated && CONSTRUCTORS.contains(&&*name) {
            let site = self.site(&name, span, name == "from");
            if let Some(argument) = call.args.first_mut().filter(|_| name == "from") {
                wrap(argument, |argument| quote!(#site.right(#argument)));
            }
            wrap(expr, |call| quote!(*#site.left(&#call)));
            self.known(&name, arguments, expr, resolve(&site))
        } else if is_associated && is_known_method(&name) {
            let (site, owner) = (self.site(&name, span, false), renamed(Ident::new("kernel_type", span)));
            wrap(expr, |call| quote!({ #site.left(#owner()); #call }));
            self.known(&name, arguments, expr, resolve(&site))
        } else if let ("cmp", "min" | "max") | ("mem", "swap") = (&*parent, &*name) {
            self.known(&name, arguments, expr, quote!(::core::option::Option::None))
        } else {
            let signature = if is_associated {
                let function = renamed(companion(&last.ident));
                quote!(#function())
            } else {
                quote_spanned!(span=> #path::marked_for_kernels())
            };
            let handle = self.handle(span, signature);
            wrap(&mut call.func, |_| quote!(#handle.pointer()));
            quote!(Call(#handle.callee(), #arguments))
        };
        node(span, kind)
    }

    /// A call that is built in unless `callee` gives a marked function.
    fn known(&mut self, name: &str, arguments: TokenStream, call: &mut Expr, callee: TokenStream) -> TokenStream {
        let ty = self.type_of(call);
        quote!(Known(#name, #arguments, #ty, #callee))
    }

    pub(super) fn method(&mut self, expr: &mut Expr) -> TokenStream {
        let Expr::MethodCall(call) = expr else { unreachable!("the caller has matched a method call") };
        let (span, name) = (call.method.span(), call.method.unraw().to_string());
        if let (Expr::Range(range), "contains") = (bare(&mut call.receiver), &*name) {
            let (range, value) = (self.range(range), self.exprs(&mut call.args));
            return node(span, quote!(Contains(#range, #value)));
        }
        let arguments = self.exprs([&mut *call.receiver].into_iter().chain(&mut call.args));
        let kind = if name == "clone" {
            self.known(&name, arguments, expr, quote!(::core::option::Option::None))
        } else if name == "into" {
            let site = self.site("from", span, true);
            wrap(&mut call.receiver, |receiver| quote!(#site.right(#receiver)));
            wrap(expr, |call| quote!(*#site.left(&#call)));
            self.known("from", arguments, expr, resolve(&site))
        } else {
            let site = self.site(&name, span, false);
            wrap(&mut call.receiver, |receiver| quote!(*#site.left(&(#receiver))));
            if is_known_method(&name) {
                self.known(&name, arguments, expr, resolve(&site))
            } else {
                quote_spanned!(span=> Call(#site.member(), #arguments))
            }
        };
        node(span, kind)
    }

    /// Rewrites the standard macros that can fault or test, and drops their messages.
    pub(super) fn invocation(&mut self, expr: &mut Expr) -> TokenStream {
        let Expr::Macro(ExprMacro { mac, .. }) = expr else { unreachable!("the caller has matched a macro") };
        let span = mac.path.span();
        let name = mac.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let operands = || mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let check = |holds: TokenStream| quote_spanned!(span=> if #holds {} else { panic!() });
        let rewritten = match name.trim_start_matches("debug_") {
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                wrap(expr, |_| quote!(loop {}));
                return node(span, quote!(Trap));
            }
            "assert" => operands().map(|operands| check(operands.first().map(|a| quote!((#a))).unwrap_or_default())),
            kind @ ("assert_eq" | "assert_ne") => operands().map(|operands| {
                let (left, right) = (operands.get(0), operands.get(1));
                let operator = if kind == "assert_eq" { quote_spanned!(span=> ==) } else { quote_spanned!(span=> !=) };
                check(quote!((#left) #operator (#right)))
            }),
            "matches" => mac.parse_body_with(|input: ParseStream| {
                let (value, _) = (input.parse::<Expr>()?, input.parse::<Token![,]>()?);
                let pattern = input.parse::<TokenStream>()?;
                Ok(quote_spanned!(span=> match (#value) { #pattern => true, _ => false }))
            }),
            _ => return self.unsupported(span, &format!("the macro `{name}!` is")),
        };
        match rewritten.and_then(parse2) {
            Ok(rewritten) => {
                *expr = rewritten;
                RenameSelf.visit_expr_mut(expr);
                self.expr(expr)
            }
            Err(error) => self.refuse(error.span(), error),
        }
    }
}
