//! Values, operators and places.

use super::*;
use crate::implementation::key;

impl Translator {
    pub(super) fn expr(&mut self, expr: &mut Expr) -> TokenStream {
        let span = expr.span();
        if is_literal(expr) {
            return self.constant(expr);
        }
        let kind = match expr {
            Expr::Paren(ExprParen { expr, .. }) | Expr::Group(ExprGroup { expr, .. }) => return self.expr(expr),
            Expr::Path(path) => match self.variable(&path.path) {
                Some(variable) => variable,
                None => return self.constant(expr),
            },
            Expr::Const(_) => return self.constant(expr),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => return self.binary(binary),
            Expr::Assign(assign) => {
                let (target, value) = (self.assignee(&mut assign.left), self.expr(&mut assign.right));
                quote!(Assign(#target, #value))
            }
            Expr::Cast(cast) => {
                // A literal takes its type from the cast.
                if is_literal(&cast.expr) {
                    return self.constant(expr);
                }
                let value = self.expr(&mut cast.expr);
                let ty = self.type_of(expr);
                quote!(Cast(#value, #ty))
            }
            Expr::Reference(reference) => {
                let place = self.expr(&mut reference.expr);
                let access = access(reference.mutability.is_some());
                quote!(Borrow(#place, #access))
            }
            Expr::Field(field) => {
                let (base, name) = (self.expr(&mut field.base), member_name(&field.member));
                quote!(Field(#base, #name))
            }
            Expr::Index(index) => {
                let (base, subscript) = (self.expr(&mut index.expr), self.expr(&mut index.index));
                let site = self.operands("index", span, &mut index.expr, Some(&mut index.index));
                let (shared, key) = (resolve(&site), key("index_mut"));
                let mutable = quote!(__hat::if_marked((&&&#site.renamed::<#key>()).resolve()));
                quote!(Index(#base, #subscript, __hat::standard(#shared), __hat::standard(#mutable)))
            }
            Expr::Tuple(tuple) => {
                let members = self.exprs(&mut tuple.elems);
                quote!(Tuple(#members))
            }
            Expr::Array(array) => {
                let elements = self.exprs(&mut array.elems);
                let ty = self.type_of(expr);
                quote!(Array(#elements, #ty))
            }
            Expr::Repeat(repeat) => {
                let element = self.expr(&mut repeat.expr);
                let ty = self.type_of(expr);
                quote!(Repeat(#element, #ty))
            }
            Expr::Struct(literal) => {
                let mut fields = Vec::new();
                for field in &mut literal.fields {
                    let (name, value) = (member_name(&field.member), self.expr(&mut field.expr));
                    field.colon_token.get_or_insert_default();
                    fields.push(quote!((#name, #value)));
                }
                let rest = optional(literal.rest.as_mut().map(|rest| self.expr(rest)));
                let name = last_name(&literal.path);
                let ty = self.type_of(expr);
                quote!(Struct(#name, ::std::vec![#(#fields),*], #rest, #ty))
            }
            Expr::Call(_) => return self.call(expr),
            Expr::MethodCall(_) => return self.method(expr),
            Expr::Macro(_) => return self.invocation(expr),
            _ => return self.control(expr),
        };
        node(span, kind)
    }

    pub(super) fn exprs<'a>(&mut self, exprs: impl IntoIterator<Item = &'a mut Expr>) -> TokenStream {
        let nodes: Vec<_> = exprs.into_iter().map(|expr| self.expr(expr)).collect();
        quote!(::std::vec![#(#nodes),*])
    }

    /// The `Kind` of a path that names a variable. rustc picks among those of one name, as only it knows hygiene.
    pub(super) fn variable(&self, path: &Path) -> Option<TokenStream> {
        let used = path.get_ident()?;
        let name = used.unraw().to_string();
        let namesakes: Vec<_> = self.scope.iter().filter(|declared| declared.unraw() == name).collect();
        let later = (0..namesakes.len()).rev();
        (!namesakes.is_empty()).then(|| quote!(Variable(#name, { #(let #namesakes = #later;)* #used })))
    }

    /// An expression that the host evaluates when it builds the kernel.
    pub(super) fn constant(&mut self, expr: &mut Expr) -> TokenStream {
        let (span, value) = (expr.span(), expr.clone());
        let slot = self.slot(expr);
        node(span, quote_spanned!(span=> Constant(#slot.literal(#value))))
    }

    fn assignee(&mut self, target: &mut Expr) -> TokenStream {
        let span = target.span();
        match bare(target) {
            Expr::Infer(_) => node(span, quote!(Ignore)),
            Expr::Tuple(ExprTuple { elems, .. }) | Expr::Array(ExprArray { elems, .. }) => {
                let members: Vec<_> = elems.iter_mut().map(|member| self.assignee(member)).collect();
                node(span, quote!(Tuple(::std::vec![#(#members),*])))
            }
            Expr::Struct(_) | Expr::Call(_) => self.unsupported(span, "assigning to a struct pattern is"),
            place => self.expr(place),
        }
    }

    fn unary(&mut self, unary: &mut ExprUnary) -> TokenStream {
        let operand = self.expr(&mut unary.expr);
        let (name, operator) = match unary.op {
            UnOp::Deref(_) => return quote!(Deref(#operand)),
            UnOp::Neg(_) => ("neg", quote!(Negate)),
            _ => ("not", quote!(Not)),
        };
        let callee = self.operator(name, unary.op.span(), &mut unary.expr, None);
        quote!(Unary(__hat::Unary::#operator, #operand, #callee))
    }

    fn binary(&mut self, binary: &mut ExprBinary) -> TokenStream {
        let (left, right) = (self.expr(&mut binary.left), self.expr(&mut binary.right));
        let (span, symbol) = (binary.op.span(), binary.op.to_token_stream().to_string());
        let mut callee = |name: &str| self.operator(name, span, &mut binary.left, Some(&mut binary.right));
        let variant = |name| Ident::new(name, span);
        let kind = if let Some((_, comparison)) = COMPARISONS.iter().find(|entry| entry.0 == symbol) {
            let (comparison, callee) = (variant(comparison), callee("comparison"));
            quote!(Compare(__hat::Comparison::#comparison, #left, #right, #callee))
        } else if let Some((plain, name, operator)) =
            OPERATORS.iter().find(|entry| entry.0 == symbol.trim_end_matches('='))
        {
            let operator = variant(operator);
            if *plain == symbol {
                let callee = callee(name);
                quote!(Binary(__hat::Binary::#operator, #left, #right, #callee))
            } else {
                let callee = callee(&format!("{name}_assign"));
                quote!(Update(__hat::Binary::#operator, #left, #right, #callee))
            }
        } else if symbol == "&&" {
            quote!(And(#left, #right))
        } else {
            quote!(Or(#left, #right))
        };
        node(span, kind)
    }

    /// The marked function that implements an operator on these operands, if it is not built in.
    fn operator(&mut self, name: &str, span: Span, left: &mut Expr, right: Option<&mut Expr>) -> TokenStream {
        let site = self.operands(name, span, left, right);
        let marked = resolve(&site);
        quote!(#site.operator(#marked))
    }

    /// A site with the types of these operands.
    fn operands(&mut self, name: &str, span: Span, left: &mut Expr, right: Option<&mut Expr>) -> Ident {
        let site = self.site(name, span, right.is_some());
        wrap(left, |left| quote!(*#site.left(&(#left))));
        if let Some(right) = right {
            wrap(right, |right| quote!(#site.right(#right)));
        }
        site
    }

    /// A handle for the types on which a method or an operator is used.
    pub(super) fn site(&mut self, name: &str, span: Span, has_operand: bool) -> Ident {
        let (key, operand) = (key(name), if has_operand { quote!(_) } else { quote!(()) });
        self.handle(span, quote!(__hat::Site::<#key, _, #operand>::new()))
    }
}

/// The site's marked function, or `None` if its type is built in.
pub(super) fn resolve(site: &Ident) -> TokenStream {
    quote_spanned!(site.span()=> __hat::resolved((&&&#site).resolve()))
}

const COMPARISONS: [(&str, &str); 6] =
    [("==", "Equal"), ("!=", "NotEqual"), ("<", "Less"), ("<=", "LessEqual"), (">", "Greater"), (">=", "GreaterEqual")];

const OPERATORS: [(&str, &str, &str); 10] = [
    ("+", "add", "Add"),
    ("-", "sub", "Subtract"),
    ("*", "mul", "Multiply"),
    ("/", "div", "Divide"),
    ("%", "rem", "Remainder"),
    ("&", "bitand", "And"),
    ("|", "bitor", "Or"),
    ("^", "bitxor", "Xor"),
    ("<<", "shl", "ShiftLeft"),
    (">>", "shr", "ShiftRight"),
];

fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Unary(ExprUnary { op: UnOp::Neg(_) | UnOp::Not(_), expr, .. })
        | Expr::Paren(ExprParen { expr, .. })
        | Expr::Group(ExprGroup { expr, .. }) => is_literal(expr),
        _ => false,
    }
}
