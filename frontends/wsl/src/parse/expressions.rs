//! Expressions, with C's precedence.

use hat_tree::{Binary, Comparison, Gives};

use super::*;

const ADDITIVE: u8 = 9;

/// The operator and how tightly it binds.
fn infix(text: &str) -> Option<(Infix, u8)> {
    use Infix::{Arithmetic, Compare};
    Some(match text {
        "||" => (Infix::Or, 1),
        "&&" => (Infix::And, 2),
        "|" => (Arithmetic(Binary::Or), 3),
        "^" => (Arithmetic(Binary::Xor), 4),
        "&" => (Arithmetic(Binary::And), 5),
        "==" => (Compare(Comparison::Equal), 6),
        "!=" => (Compare(Comparison::NotEqual), 6),
        "<" => (Compare(Comparison::Less), 7),
        "<=" => (Compare(Comparison::LessEqual), 7),
        ">" => (Compare(Comparison::Greater), 7),
        ">=" => (Compare(Comparison::GreaterEqual), 7),
        "<<" => (Arithmetic(Binary::ShiftLeft), 8),
        ">>" => (Arithmetic(Binary::ShiftRight), 8),
        "+" => (Arithmetic(Binary::Add), ADDITIVE),
        "-" => (Arithmetic(Binary::Subtract), ADDITIVE),
        "*" => (Arithmetic(Binary::Multiply), 10),
        "/" => (Arithmetic(Binary::Divide), 10),
        "%" => (Arithmetic(Binary::Remainder), 10),
        _ => return None,
    })
}

fn step(text: &str) -> Option<Binary> {
    match text {
        "++" => Some(Binary::Add),
        "--" => Some(Binary::Subtract),
        _ => None,
    }
}

fn leaf(kind: ExprKind, flexible: Option<Flexible>, span: Span) -> Expr {
    Expr { kind, span, flexible, height: 1 }
}

impl<'a> Parser<'a, '_> {
    /// An expression from `start` to the last token read.
    fn node(&mut self, kind: ExprKind<'a>, start: Span) -> Outcome<Expr<'a>> {
        use ExprKind as E;
        let operands: &[Expr] = match &kind {
            E::Integer(_) | E::Float(_) | E::Bool(_) | E::Text(_) | E::Null | E::Name(_) => &[],
            E::Prefix(_, operand) | E::Step(.., operand) | E::Member(operand, _) => std::slice::from_ref(operand),
            E::Infix(.., operands) | E::Assign(.., operands) | E::Index(operands) => &operands[..],
            E::Conditional(operands) => &operands[..],
            E::Comma(operands) | E::Braces(operands) | E::Call(_, operands) => operands,
        };
        let both = |a: &Expr, b: &Expr| a.flexible?.join(b.flexible?);
        let flexible = match (&kind, operands) {
            (E::Prefix(Prefix::Plus | Prefix::Minus | Prefix::Complement, _), [operand]) => operand.flexible,
            (E::Infix(Infix::Arithmetic(Binary::ShiftLeft | Binary::ShiftRight), ..), [left, _]) => left.flexible,
            (E::Infix(Infix::Arithmetic(_), ..), [a, b]) | (E::Conditional(_), [_, a, b]) => both(a, b),
            (E::Comma(_), [.., last]) => last.flexible,
            (E::Braces(_), _) => Some(Flexible::Braces),
            _ => None,
        };
        let (height, span) =
            (1 + operands.iter().map(|operand| operand.height).max().unwrap_or(0), start.to(self.previous()));
        if height as usize > limits::EXPRESSION_HEIGHT {
            let message =
                format!("this expression chains more operators than the limit of {}", limits::EXPRESSION_HEIGHT);
            return Err(self.give_up(message, start));
        }
        Ok(Expr { kind, span, flexible, height })
    }

    pub(super) fn expr(&mut self) -> Outcome<Expr<'a>> {
        let first = self.assignment()?;
        if !self.at(",") {
            return Ok(first);
        }
        let (start, mut parts) = (first.span, vec![first]);
        while self.eat(",") {
            parts.push(self.assignment()?);
        }
        self.node(ExprKind::Comma(parts), start)
    }

    /// An expression without a comma outside brackets.
    pub(super) fn assignment(&mut self) -> Outcome<Expr<'a>> {
        let left = self.infix(0)?;
        let start = left.span;
        if self.eat("?") {
            let then = self.nested(Self::expr)?;
            self.expect(":")?;
            let operands = [left, then, self.nested(Self::assignment)?];
            return self.node(ExprKind::Conditional(operands.into()), start);
        }
        let operator = match self.peek().text.strip_suffix('=').map(|operator| (operator, infix(operator))) {
            Some(("", _)) => None,
            Some((_, Some((Infix::Arithmetic(operator), _)))) => Some(operator),
            _ => return Ok(left),
        };
        let token = self.advance();
        let operands = [left, self.nested(Self::assignment)?];
        self.node(ExprKind::Assign(operator, token, operands.into()), start)
    }

    /// An expression that cannot contain the `>` which ends type arguments.
    pub(super) fn type_argument(&mut self) -> Outcome<Expr<'a>> {
        self.nested(|this| this.infix(ADDITIVE))
    }

    fn infix(&mut self, loosest: u8) -> Outcome<Expr<'a>> {
        let mut left = self.prefix()?;
        while let Some((operator, binding)) = infix(self.peek().text).filter(|&(_, binding)| binding >= loosest) {
            let (start, token) = (left.span, self.advance());
            let operands = [left, self.infix(binding + 1)?];
            left = self.node(ExprKind::Infix(operator, token, operands.into()), start)?;
        }
        Ok(left)
    }

    fn prefix(&mut self) -> Outcome<Expr<'a>> {
        let Token { text, span, .. } = self.peek();
        if let Some(operator) = step(text) {
            let kind = ExprKind::Step(operator, self.advance(), Gives::New, self.nested(Self::prefix)?.into());
            return self.node(kind, span);
        }
        let operator = match text {
            "+" => Prefix::Plus,
            "-" => Prefix::Minus,
            "~" => Prefix::Complement,
            "!" => Prefix::Not,
            "*" => Prefix::Deref,
            "&" => Prefix::Address,
            "@" => Prefix::View,
            _ => return self.suffixed(),
        };
        self.advance();
        let is_sign = operator == Prefix::Minus && self.peek().kind == Kind::Number;
        let operand = self.nested(Self::prefix)?;
        let literal = match &operand.kind {
            ExprKind::Integer(value) if is_sign && operand.flexible == Some(Flexible::Integer) => {
                ExprKind::Integer(-value)
            }
            ExprKind::Float(digits) if is_sign => ExprKind::Float(format!("-{digits}")),
            _ => return self.node(ExprKind::Prefix(operator, operand.into()), span),
        };
        Ok(leaf(literal, operand.flexible, span.to(operand.span)))
    }

    fn suffixed(&mut self) -> Outcome<Expr<'a>> {
        let mut expr = self.term()?;
        loop {
            let start = expr.span;
            let kind = if let Some(operator) = step(self.peek().text) {
                ExprKind::Step(operator, self.advance(), Gives::Old, expr.into())
            } else if self.eat("[") {
                let subscript = self.nested(Self::expr)?;
                self.expect("]")?;
                ExprKind::Index([expr, subscript].into())
            } else if self.eat("->") {
                let target = self.node(ExprKind::Prefix(Prefix::Deref, expr.into()), start)?;
                ExprKind::Member(target.into(), self.name("a field's name")?)
            } else if self.eat(".") {
                ExprKind::Member(expr.into(), self.name("a field's name")?)
            } else {
                return Ok(expr);
            };
            expr = self.node(kind, start)?;
        }
    }

    /// Whether a function or a type comes next, and then arguments: `f(`, `int[3](` or `thread int*(`.
    fn at_callee(&self) -> bool {
        if self.peek().kind != Kind::Identifier {
            return definitions::space(self.peek().text).is_some() && self.ahead(1).kind == Kind::Identifier;
        }
        let is_size = |distance: &usize| self.ahead(*distance).text == "[" && self.ahead(distance + 2).text == "]";
        let after_sizes = (1..).step_by(3).find(|distance| !is_size(distance)).unwrap_or(1);
        self.ahead(after_sizes).text == "(" || self.at_type_arguments()
    }

    fn term(&mut self) -> Outcome<Expr<'a>> {
        let Token { kind, text, span } = self.peek();
        if self.at_callee() {
            let callee = self.ty()?;
            self.expect("(")?;
            let arguments = self.list(")", |this| this.nested(Self::assignment))?;
            return self.node(ExprKind::Call(callee.into(), arguments), span);
        }
        if self.eat("{") {
            let members = self.list("}", |this| this.nested(Self::assignment))?;
            return self.node(ExprKind::Braces(members), span);
        }
        self.refuse_c_cast()?;
        if self.eat("(") {
            let inner = self.nested(Self::expr)?;
            return Ok(Expr { span: span.to(self.expect(")")?), ..inner });
        }
        let (kind, flexible) = match text {
            "null" => (ExprKind::Null, Some(Flexible::Null)),
            "true" | "false" => (ExprKind::Bool(text == "true"), None),
            _ if kind == Kind::Identifier => {
                let is_literal = matches!(text, "INFINITY" | "NAN") && !self.redefined.contains(text);
                (ExprKind::Name(Name { text, span }), is_literal.then_some(Flexible::Float))
            }
            _ if kind == Kind::Text => (ExprKind::Text(text), None),
            _ if kind == Kind::Number => {
                let (kind, flexible) = number(text).map_err(|message| self.error(message, span))?;
                (kind, Some(flexible))
            }
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(leaf(kind, flexible, span))
    }
}

fn number(text: &str) -> Result<(ExprKind<'static>, Flexible), &'static str> {
    let text = text.to_ascii_lowercase();
    let (digits, flexible) =
        text.strip_suffix('u').map_or((&*text, Flexible::Integer), |rest| (rest, Flexible::Unsigned));
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
        if radix == 10 && digits.len() > 1 && digits.starts_with('0') {
            return Err("a decimal integer cannot start with 0, and there are no octal ones");
        }
        let value = u64::from_str_radix(digits, radix).map_err(|_| "this integer does not fit in 64 bits")?;
        return Ok((ExprKind::Integer(value.into()), flexible));
    }
    let (digits, flexible) = match text.split_at(text.len() - 1) {
        (digits, "f") => (digits, Flexible::Single),
        (digits, "d") => (digits, Flexible::Double),
        _ => (&*text, Flexible::Float),
    };
    digits.parse::<f64>().map(|_| (ExprKind::Float(digits.into()), flexible)).map_err(|_| "this is not a valid number")
}
