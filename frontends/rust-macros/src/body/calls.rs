//! Calls of functions, methods and macros.

use super::expressions::resolve;
use super::lookup::method_meaning;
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

const MACROS: &str = "\
    assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne matches panic todo unimplemented unreachable";

const CONSTRUCTORS: [&str; 4] = ["from", "from_bits", "from_f32", "from_f64"];

pub(super) fn is_known_method(name: &str) -> bool {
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
            let call = expr.clone();
            let slot = self.slot(expr);
            return node(call.span(), quote_spanned!(span=> Constant(#slot.computed(|| #call))));
        }
        let arguments = self.exprs(&mut call.args);
        let renamed = |ident| {
            let mut path = path.clone();
            path.segments.last_mut().expect("a path is not empty").ident = ident;
            ExprPath { attrs: Vec::new(), qself: qself.clone(), path }
        };
        if name.starts_with(char::is_uppercase) && !is_associated {
            let slot = self.slot(expr);
            // Only a constructor is also a pattern.
            self.check(quote_spanned!(span=> match #slot.value() { #path(..) => {} _ => {} }));
            return node(span, quote_spanned!(slot.span()=> Array(#arguments, #slot.ty())));
        }
        let is_constructor = is_associated && CONSTRUCTORS.contains(&&*name);
        let is_method = is_associated && is_known_method(&name);
        if is_associated && !is_constructor && !is_method {
            let function = renamed(companion(&last.ident));
            let handle = self.handle(span, quote!(#function()));
            wrap(&mut call.func, |_| quote!(#handle.pointer()));
            return node(span, quote!(Call(#handle.callee(), #arguments)));
        }

        let function = self.handle(span, quote!(__hat::Slot::new()));
        wrap(&mut call.func, |path| quote!(*#function.is_behind(&#path)));
        let marked = if is_constructor {
            let site = self.site(&name, span, name == "from");
            if let Some(argument) = call.args.first_mut().filter(|_| name == "from") {
                wrap(argument, |argument| quote!(#site.right(#argument)));
            }
            wrap(expr, |call| quote!(*#site.left(&#call)));
            resolve(&site)
        } else if is_method {
            let site = self.site(&name, span, false);
            let owner = match &qself {
                Some(QSelf { ty, .. }) => quote!(<#ty>::kernel_type),
                None => renamed(Ident::new("kernel_type", span)).to_token_stream(),
            };
            wrap(expr, |call| quote!({ #site.left(#owner()); #call }));
            resolve(&site)
        } else if let ("cmp", "min" | "max") | ("mem", "swap") = (&*parent, &*name) {
            quote!(::core::option::Option::None)
        } else {
            // The companion is a type, so an unmarked function of its name does not shadow it.
            let handle = self.handle(span, quote_spanned!(span=> #path::marked_for_kernels()));
            wrap(&mut call.func, |function| quote!(#handle.pointer_to(#function)));
            let call = node(span, quote!(Call(#handle.callee(), #arguments)));
            return provided(span, quote!(Means(#name, #handle.callee().function == #function.name())), call);
        };
        node(
            span,
            self.known(&name, arguments, expr, quote!(__hat::Meaning::of_path(#name, #function.name(), #marked))),
        )
    }

    /// A call of something with a built-in's name. `meaning` gives its `Meaning`.
    fn known(&mut self, name: &str, arguments: TokenStream, call: &mut Expr, meaning: TokenStream) -> TokenStream {
        let ty = self.type_of(call);
        quote!(Known(#name, #arguments, #ty, #meaning))
    }

    /// A site with the type of the receiver.
    pub(super) fn receiver(&mut self, call: &mut ExprMethodCall) -> Ident {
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
        let arguments = self.exprs([&mut *call.receiver].into_iter().chain(&mut call.args));
        let kind = if name == "clone" {
            // The result tells a clone of a struct from that of a reference to one.
            let (site, result) = (self.receiver(call), self.slot(expr));
            let marked = quote!(__hat::if_marked((&&&#site).resolve()));
            quote!(Known(#name, #arguments, #result.ty(), __hat::Meaning::of_clone(#result.name(), #marked)))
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
            let meaning = |marked| method_meaning(&site, &call.method, call.args.len(), marked);
            if is_known_method(&name) {
                let meaning = meaning(resolve(&site));
                self.known(&name, arguments, expr, meaning)
            } else {
                let meaning = meaning(quote_spanned!(span=> ::core::option::Option::Some(#site.member())));
                quote!(Method(#name, #arguments, #meaning))
            }
        };
        node(span, kind)
    }

    /// Makes sure that a macro with a standard name is the standard one.
    fn check_macro(&mut self, path: &Path, name: &str) -> bool {
        if let Some(ident) = path.get_ident() {
            let arguments = match name.trim_start_matches("debug_") {
                "assert" => quote!(true),
                "assert_eq" | "assert_ne" | "matches" => quote!((), ()),
                _ => quote!(),
            };
            self.check(quote_spanned!(ident.span()=> use ::hat::reflect::macros::*; #ident!(#arguments);));
            return true;
        }
        path.segments.len() == 2 && ["std", "core"].iter().any(|library| path.segments[0].ident == library)
    }

    /// Rewrites the standard macros that can fault or test, and drops their messages.
    pub(super) fn invocation(&mut self, expr: &mut Expr) -> TokenStream {
        let Expr::Macro(ExprMacro { mac, .. }) = expr else { unreachable!("the caller has matched a macro") };
        let span = mac.path.span();
        let name = mac.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if !MACROS.split_whitespace().any(|known| known == name) || !self.check_macro(&mac.path, &name) {
            return self.unsupported(span, &format!("the macro `{name}!` is"));
        }
        let operands = || mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let check = |holds: TokenStream| quote_spanned!(span=> if #holds {} else { ::core::panic!() });
        let rewritten = match name.trim_start_matches("debug_") {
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
            _ => {
                wrap(expr, |_| quote!(loop {}));
                return node(span, quote!(Trap));
            }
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
