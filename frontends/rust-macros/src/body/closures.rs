//! Closures, and functions that are passed in their place.

use super::hoisting::mentions;
use super::*;

/// How many arguments a built-in gives to its last argument, if that is a function.
pub(super) fn callback_arity(name: &str) -> Option<usize> {
    Some(match name {
        "unwrap_or_else" | "then" => 0,
        "map" | "map_or" | "and_then" | "filter" | "is_some_and" | "for_each" | "any" | "all" | "position" | "find"
        | "from_fn" => 1,
        "fold" | "reduce" => 2,
        _ => return None,
    })
}

impl Translator {
    pub(super) fn closure(&mut self, closure: &mut ExprClosure) -> TokenStream {
        if let Some(keyword) = closure.asyncness {
            return self.unsupported(keyword.span, "`async` is");
        }
        // The copy must not move the handles.
        let (is_move, body) = (closure.capture.take().is_some(), closure.body.to_token_stream());
        let moved = self.scope.iter().filter(|name| is_move && (mentions(body.clone(), name) > 0 || *name == "__self"));
        let moved: Vec<_> = moved.map(|name| name.unraw().to_string()).collect();
        let (parameters, body) = self.scoped(|this| {
            let parameter = |input: &Pat| {
                let (pattern, ty) =
                    (this.pattern(input, false), if let Pat::Type(it) = input { Some(&*it.ty) } else { None });
                let ty = coercion(ty);
                quote!((#pattern, #ty))
            };
            (Vec::from_iter(closure.inputs.iter().map(parameter)), this.expr(&mut closure.body))
        });
        let result = coercion(if let ReturnType::Type(_, ty) = &closure.output { Some(ty) } else { None });
        // After `loop {}` rustc infers types, but checks no moves or borrows.
        let copy = &closure.body;
        *closure.body = Expr::Verbatim(quote!({ loop {} (#copy) }));
        let lambda = quote!(__hat::Lambda { parameters: ::std::vec![#(#parameters),*], result: #result, body: #body });
        quote!(Closure(::std::rc::Rc::new(#lambda), &[#(#moved),*]))
    }

    /// Makes a closure of a function's name, as in `fold(0.0, f32::max)`.
    pub(super) fn spell_out_callback(&self, name: &str, argument: Option<&mut Expr>) {
        let (Some(arity), Some(argument)) = (callback_arity(name), argument) else { return };
        let Expr::Path(function) = &*argument else { return };
        let last = function.path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default();
        if self.variable(&function.path).is_none() && (last == "Some" || !last.starts_with(char::is_uppercase)) {
            let span = function.span();
            let names: Vec<_> =
                (0..arity).map(|position| Ident::new(&format!("__argument_{position}"), span)).collect();
            *argument = parse_quote_spanned!(span=> |#(#names),*| #function(#(#names),*));
        }
    }
}

/// The type that a value is coerced to. Only a reference that is spelled out in full can change one.
fn coercion(ty: Option<&Type>) -> TokenStream {
    let is_whole = |ty: &&Type| mentions(ty.to_token_stream(), &Ident::new("_", Span::call_site())) == 0;
    match ty.filter(|ty| matches!(ty, Type::Reference(_))).filter(is_whole) {
        Some(ty) => quote!(<#ty as __hat::KernelType>::ty),
        None => quote!(__hat::unknown_type),
    }
}
