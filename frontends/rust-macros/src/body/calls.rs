//! Calls of functions and macros.

use super::expressions::resolve;
use super::lookup::resolve_method;
use super::methods::is_known_by_path;
use super::printing::literal_text;
use super::*;
use crate::implementation::companion;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;

const MACROS: &str = "\
    assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne matches panic print println todo \
    unimplemented unreachable";

const CONSTRUCTORS: [&str; 4] = ["from", "from_bits", "from_f32", "from_f64"];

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
            closure => {
                let span = closure.span();
                let (closure, arguments) = (self.expr(closure), self.exprs(&mut call.args));
                return node(span, quote!(Apply(#closure, #arguments)));
            }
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
        if name.starts_with(char::is_uppercase) {
            let members =
                call.args.iter_mut().enumerate().map(|(position, member)| (position.to_string(), self.expr(member)));
            let (positions, members): (Vec<_>, Vec<_>) = members.unzip();
            let slot = self.slot(expr);
            // Only a constructor is also a pattern.
            self.check(quote_spanned!(span=> match #slot.value() { #path(..) => {} _ => {} }));
            let (members, rest) = (quote!(::std::vec![#((#positions, #members)),*]), optional(None::<Ident>));
            return node(span, quote_spanned!(slot.span()=> Struct(#name, #members, #rest, #slot.ty())));
        }
        if parent == "array" {
            self.spell_out_callback(&name, call.args.last_mut());
        }
        let arguments = self.exprs(&mut call.args);
        let renamed = |ident| {
            let mut path = path.clone();
            path.segments.last_mut().expect("a path is not empty").ident = ident;
            ExprPath { attrs: Vec::new(), qself: qself.clone(), path }
        };
        let is_constructor = is_associated && CONSTRUCTORS.contains(&&*name);
        let is_method = is_associated && is_known_by_path(&name);
        let function = self.handle(span, quote!(__hat::Slot::new()));
        wrap(&mut call.func, |path| quote!(*#function.is_behind(&#path)));
        let marked = if is_constructor {
            let site = self.site(&name, span, name == "from");
            if let Some(argument) = call.args.first_mut().filter(|_| name == "from") {
                wrap(argument, |argument| quote!(#site.right(#argument)));
            }
            wrap(expr, |call| quote!(*#site.left(&#call)));
            if name == "from" { resolve(&site) } else { resolve_method(&site, &last.ident) }
        } else if is_method {
            let site = self.site(&name, span, false);
            let owner = match &qself {
                Some(QSelf { ty, .. }) => quote!(<#ty>::kernel_type),
                None => renamed(Ident::new("kernel_type", span)).to_token_stream(),
            };
            wrap(expr, |call| quote!({ #site.left(#owner()); #call }));
            resolve_method(&site, &last.ident)
        } else if let ("cmp", "min" | "max") | ("mem", "swap") | ("array", "from_fn") = (&*parent, &*name) {
            quote!(::core::option::Option::None)
        } else {
            // An unmarked function of its name does not shadow the companion.
            let companion = match is_associated {
                true => renamed(companion(&last.ident)).to_token_stream(),
                false => quote_spanned!(span=> #path::marked_for_kernels),
            };
            let handle = self.handle(span, quote_spanned!(span=> #companion()));
            wrap(&mut call.func, |function| quote!(#handle.pointer_to(#function)));
            let call = node(span, quote!(Call(#handle.callee(), #arguments)));
            return node(span, quote!(Provided(#name, #handle.callee().is(#function.name()), #call)));
        };
        node(
            span,
            self.known(&name, arguments, expr, quote!(__hat::Meaning::of_path(#name, #function.name(), #marked))),
        )
    }

    /// A call of something with a built-in's name. `meaning` gives its `Meaning`.
    pub(super) fn known(
        &mut self,
        name: &str,
        arguments: TokenStream,
        call: &mut Expr,
        meaning: TokenStream,
    ) -> TokenStream {
        let ty = self.type_of(call);
        quote!(Known(#name, #arguments, #ty, #meaning))
    }

    /// Makes sure that a macro with a standard name is the standard one.
    fn check_macro(&mut self, path: &Path, name: &str) -> bool {
        if let Some(ident) = path.get_ident() {
            let arguments = match name.trim_start_matches("debug_") {
                "assert" => quote!(true),
                "assert_eq" | "assert_ne" | "matches" => quote!((), ()),
                "print" => quote!(""),
                _ => quote!(),
            };
            self.check(quote_spanned!(ident.span()=> use ::hat::reflect::macros::*; #ident!(#arguments);));
            return true;
        }
        path.segments.len() == 2 && ["std", "core"].iter().any(|library| path.segments[0].ident == library)
    }

    /// Rewrites the standard macros that can fault, test or print. A message is kept as it is written.
    pub(super) fn invocation(&mut self, expr: &mut Expr) -> TokenStream {
        let Expr::Macro(ExprMacro { mac, .. }) = expr else { unreachable!("the caller has matched a macro") };
        let span = mac.path.span();
        let name = mac.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if !MACROS.split_whitespace().any(|known| known == name) || !self.check_macro(&mac.path, &name) {
            return self.unsupported(span, &format!("the macro `{name}!` is"));
        }
        let operands = || mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let check = |holds: TokenStream, shown: TokenStream, message: Option<&Expr>| {
            let message = message.and_then(literal_text).unwrap_or_else(|| format!("assertion failed: {shown}"));
            quote_spanned!(span=> if #holds {} else { ::core::panic!(#message) })
        };
        let rewritten = match name.trim_start_matches("debug_") {
            "print" | "println" => return self.print(expr, span, name == "println"),
            "assert" => operands().map(|operands| {
                let holds = operands.first();
                check(quote!((#holds)), quote!(#holds), operands.get(1))
            }),
            kind @ ("assert_eq" | "assert_ne") => operands().map(|operands| {
                let (left, right) = (operands.get(0), operands.get(1));
                let operator = if kind == "assert_eq" { quote_spanned!(span=> ==) } else { quote_spanned!(span=> !=) };
                check(quote!((#left) #operator (#right)), quote!(#left #operator #right), operands.get(2))
            }),
            "matches" => mac.parse_body_with(|input: ParseStream| {
                let (value, _) = (input.parse::<Expr>()?, input.parse::<Token![,]>()?);
                let pattern = input.parse::<TokenStream>()?;
                Ok(quote_spanned!(span=> match (#value) { #pattern => true, _ => false }))
            }),
            _ => {
                let message = operands().ok().and_then(|operands| literal_text(operands.first()?));
                let message = optional(message.map(|text| text.replace("{{", "{").replace("}}", "}")));
                wrap(expr, |_| quote!(loop {}));
                return node(span, quote!(Trap(#message)));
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
