//! Expressions and subscripts.

use super::scope::{Array, Generator, Passed, spend};
use super::tree::{Node, Role, Type};

/// How deep an expression may be, and whether it must be uniform.
#[derive(Clone, Copy)]
pub(super) struct Want {
    depth: u32,
    uniform: bool,
}

impl Want {
    pub(super) const SMALL: Self = Self { depth: 1, uniform: false };
    pub(super) const ANY: Self = Self { depth: 3, uniform: false };
    pub(super) const UNIFORM: Self = Self { depth: 2, uniform: true };

    fn inner(self) -> Self {
        Self { depth: self.depth.saturating_sub(1), ..self }
    }
}

const LIBRARY: [&str; 16] = [
    "exp", "exp2", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "erf",
    "rsqrt",
];
pub(super) const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

/// The largest subscript of an input.
const MOST: u64 = 40_000;

pub(super) fn cast(ty: Type, value: Node) -> Node {
    match value.role {
        Role::Expression(from) if from == ty => value,
        Role::Expression(from) if ty == Type::Bool => {
            Node::expression(ty, format!("(# > {})", from.literal(0)), [value])
        }
        _ => Node::expression(ty, format!("{ty}(#)"), [value]),
    }
}

impl Generator {
    pub(super) fn expression(&mut self, ty: Type, want: Want) -> Node {
        let want = if self.is_plain() { Want { depth: want.depth.min(2), ..want } } else { want };
        if want.depth == 0 || self.percent(12) {
            return self.atom(ty, want);
        }
        match self.random.u32(..20) {
            0 | 1 => {
                let condition = self.expression(Type::Bool, want.inner());
                let [a, b] = [(); 2].map(|()| self.expression(ty, want.inner()));
                Node::expression(ty, "(# ? # : #)", [condition, a, b])
            }
            2 | 3 => {
                let from = self.any_type();
                cast(ty, self.expression(from, want.inner()))
            }
            4..=6 if ty != Type::Bool => self.load(ty, want),
            7 | 8 if !want.uniform && !self.helpers.is_empty() && spend(&mut self.calls_left) => cast(ty, self.call()),
            _ if ty == Type::Bool => self.truth(want),
            _ if ty.is_float() => self.float(ty, want),
            _ => self.integer(ty, want),
        }
    }

    /// Fills each hole with an expression of the result's type.
    fn apply(&mut self, ty: Type, text: impl Into<String>, want: Want) -> Node {
        let text = text.into();
        let operands: Vec<_> = text.matches('#').map(|_| self.expression(ty, want.inner())).collect();
        Node::expression(ty, text, operands)
    }

    fn atom(&mut self, ty: Type, want: Want) -> Node {
        let same_type = self.percent(80);
        match self.random.u32(..10) {
            0 | 1 => {
                let literal = self.literal(ty);
                Node::leaf(ty, if self.percent(10) { self.veiled(ty, &literal) } else { literal })
            }
            2 | 3 if want.depth == 0 => self.load(ty, want),
            _ => {
                let scalar = self
                    .scalar(|it| (it.uniform || !want.uniform) && (it.ty == ty || !same_type))
                    .or_else(|| self.scalar(|it| it.uniform || !want.uniform));
                match scalar {
                    Some(scalar) => cast(ty, Node::leaf(scalar.ty, scalar.text)),
                    None => Node::leaf(ty, self.literal(ty)),
                }
            }
        }
    }

    pub(super) fn literal(&mut self, ty: Type) -> String {
        ty.literal(self.number(ty))
    }

    /// The digits of a value of the type.
    pub(super) fn number(&mut self, ty: Type) -> String {
        if ty == Type::Bool {
            return self.random.u8(..2).to_string();
        }
        if ty.is_float() {
            let (tiny, huge) = ty.float_limits();
            return match self.random.u32(..10) {
                0 => self.pick(&[tiny, huge, "-0.0", "INFINITY", "NAN"]).into(),
                1..=4 => self.pick(&["0.0", "1.0", "-1.0", "0.5", "2.0", "0.1", "3.0", "255.5", "256.0"]).into(),
                _ => format!("{:.3}", self.random.f64() * 20.0 - 10.0),
            };
        }
        let bits = ty.bits() - u32::from(ty.is_signed());
        let largest = (1_i128 << bits) - 1;
        let value = match self.random.u32(..10) {
            0 => largest - i128::from(self.random.u8(..3)),
            1 => (1_i128 << self.random.u32(..bits)) - i128::from(self.random.u8(..2)),
            2 => i128::from(self.random.u64(..)) & largest,
            _ => self.random.u8(..10).into(),
        };
        if ty.is_signed() && self.percent(30) { -value - i128::from(value == largest) } else { value }.to_string()
    }

    fn truth(&mut self, want: Want) -> Node {
        let (ty, comparison) = (self.number_type(), self.pick(&COMPARISONS));
        let counter = self.scalar(|it| it.most.is_some() && (it.uniform || !want.uniform));
        match (self.random.u32(..10), counter) {
            (0 | 1, _) => {
                let text = self.pick(&["(# && #)", "(# || #)", "(!#)", "(# != #)"]);
                self.apply(Type::Bool, text, want)
            }
            (2..=4, Some(counter)) => {
                let limit = self.random.u64(..=counter.most.unwrap_or(0) + 1);
                let limit = if self.percent(30) { self.affine(want).0 } else { format!("{limit}u") };
                Node::leaf(Type::Bool, format!("({} {comparison} {limit})", counter.text))
            }
            (5, _) if ty.is_float() => {
                let test = self.pick(&["isnan(#)", "isinf(#)", "isfinite(#)"]);
                Node::expression(Type::Bool, test, [self.expression(ty, want.inner())])
            }
            (5 | 6, _) if ty.is_integer() => {
                let text = format!("((# & {}) {comparison} {})", ty.literal(self.pick(&[1, 3, 7, 64])), ty.literal(1));
                Node::expression(Type::Bool, text, [self.expression(ty, want.inner())])
            }
            _ => {
                let operands = [(); 2].map(|()| self.expression(ty, want.inner()));
                Node::expression(Type::Bool, format!("(# {comparison} #)"), operands)
            }
        }
    }

    fn float(&mut self, ty: Type, want: Want) -> Node {
        let text = match self.random.u32(..20) {
            0..=2 if spend(&mut self.math_left) => match self.percent(20) {
                true => self.pick(&["pow(#, #)", "atan2(#, #)", "fmod(#, #)"]).into(),
                false => format!("{}(#)", self.pick(&LIBRARY)),
            },
            3 => {
                let bits = self.expression(Type::Uint, want.inner());
                return cast(ty, Node::expression(Type::Float, "asfloat(#)", [bits]));
            }
            4 | 5 => format!("{}(#)", self.pick(&["abs", "floor", "ceil", "round", "trunc", "sqrt", "frac", "sign"])),
            6 | 7 => self.pick(&["min(#, #)", "max(#, #)", "fma(#, #, #)", "clamp(#, #, #)", "(-#)"]).into(),
            _ => self.pick(&["(# + #)", "(# - #)", "(# * #)", "(# / #)", "(# * # + #)", "(# + # + #)"]).into(),
        };
        self.apply(ty, text, want)
    }

    fn integer(&mut self, ty: Type, want: Want) -> Node {
        let division = self.pick(&["/", "%"]);
        let text = match self.random.u32(..20) {
            0 | 1 => {
                let value = self.expression(ty, want.inner());
                let count = match self.percent(60) {
                    true => Node::leaf(Type::Uint, Type::Uint.literal(self.random.u32(..ty.bits() + 3))),
                    false => self.expression(Type::Uint, want.inner()),
                };
                return Node::expression(ty, self.pick(&["(# << #)", "(# >> #)"]), [value, count]);
            }
            2..=4 if self.takes_risk() => format!("(# {division} #)"),
            2 => format!("(# {division} (# | {}))", ty.literal(1)),
            3 => match self.scalar(|it| it.ty == ty && (it.uniform || !want.uniform) && !it.writable) {
                Some(divisor) => format!("({0} != {1} ? # {division} {0} : #)", divisor.text, ty.literal(0)),
                None => format!("(# {division} {})", ty.literal(if ty.is_signed() { -1 } else { 3 })),
            },
            4 => format!("(# {division} {})", ty.literal(self.pick(&[2, 3, 7, 8, 10, 64, 127]))),
            5 => {
                let function = self.pick(&["count_bits", "reversebits", "firstbithigh", "firstbitlow"]);
                return cast(ty, self.apply(Type::Uint, format!("{function}(#)"), want));
            }
            6 => {
                let value = self.expression(Type::Float, want.inner());
                return cast(ty, Node::expression(Type::Uint, "asuint(min(#, INFINITY))", [value]));
            }
            7 => return cast(ty, Node::leaf(Type::Uint, format!("({})", self.affine(want).0))),
            8 | 9 => self.pick(&["min(#, #)", "max(#, #)", "abs(#)", "(-#)", "(~#)"]).into(),
            _ => format!("(# {} #)", self.pick(&["+", "+", "-", "*", "*", "&", "|", "^"])),
        };
        self.apply(ty, text, want)
    }

    pub(super) fn call(&mut self) -> Node {
        let helper = self.pick(&self.helpers.clone());
        let (mut arguments, mut values) = (Vec::new(), Vec::new());
        for passed in helper.parameters {
            arguments.push(match passed {
                Passed::Value(ty) => {
                    values.push(self.expression(ty, Want::SMALL));
                    "#".into()
                }
                Passed::Pointer(ty, space) => self
                    .scalar(|it| it.ty == ty && it.space == Some(space))
                    .map_or("null".into(), |place| format!("&{}", place.text)),
                Passed::Input(input) if self.scope.in_kernel => self.inputs[input].array.name.clone(),
                Passed::Input(_) => "source".into(),
                Passed::Record => self.pick_recent(self.scope.records.clone()).unwrap_or("Record()".into()),
            });
        }
        Node::expression(helper.result, format!("{}({})", helper.name, arguments.join(", ")), values)
    }

    /// A sum of ids, counters and their multiples, and its largest value.
    pub(super) fn affine(&mut self, want: Want) -> (String, u64) {
        if self.is_plain() && !want.uniform && self.percent(85) {
            let (shape, shift) = (self.shape, self.random.u64(1..5));
            return self.pick(&[
                ("i".into(), shape.count - 1),
                ("i".into(), shape.count - 1),
                (format!("i + {shift}"), shape.count - 1 + shift),
                ("y * w + x".into(), shape.width * shape.height - 1),
                ("x".into(), shape.width - 1),
                ("y".into(), shape.height - 1),
            ]);
        }
        let (mut terms, mut most) = (Vec::new(), 0);
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]) {
            let Some(counter) = self.scalar(|it| it.most.is_some() && (it.uniform || !want.uniform)) else { break };
            let (text, largest) = (counter.text, counter.most.unwrap_or(0));
            let factor = self.pick(&[2, 2, 3, 4, 16]);
            let (term, largest) = match (self.random.u32(..16), self.scalar(|it| it.most.is_some() && it.uniform)) {
                (0 | 1, _) => (format!("{text} * {factor}"), largest * factor),
                (2..=4, Some(size)) => (format!("{text} * {}", size.text), largest * size.most.unwrap_or(0)),
                (5, _) => (format!("{text} / {factor}"), largest / factor),
                (6, _) => (format!("{text} % {factor}"), factor - 1),
                (7, _) => (format!("({largest} - {text})"), largest),
                (8, _) => (format!("({text} ^ {factor})"), largest + factor),
                _ => (text, largest),
            };
            if most + largest <= MOST {
                terms.push(term);
                most += largest;
            }
        }
        if terms.is_empty() || self.percent(30) {
            let constant = self.random.u64(..6);
            terms.push(format!("{constant}u"));
            most += constant;
        }
        (terms.join(" + "), most)
    }

    /// An element of the array, in range unless the kernel is meant to fault.
    pub(super) fn element(&mut self, array: &Array, want: Want) -> (String, Vec<Node>) {
        let ((affine, most), length) = (self.affine(want), array.length_text());
        let subscript = match self.random.u32(..if self.is_plain() { 60 } else { 12 }) {
            _ if array.start.is_empty() && array.is_reference && self.takes_risk() => affine,
            0 | 1 if want.depth > 0 => {
                return (array.at(&format!("# % {length}")), vec![self.expression(Type::Uint, want.inner())]);
            }
            2 => format!("min({affine}, {length} - 1)"),
            3 if array.start.is_empty() && self.fit(array, 255) => format!("uchar({affine} + {})", self.random.u8(..)),
            4 if array.start.is_empty() && self.fit(array, most) => {
                format!("{}({affine})", self.pick(&["int", "long", "ulong"]))
            }
            5 if self.scope.in_kernel && self.fit(array, most) => format!("({affine} + wrap) - wrap_too"),
            6 if self.fit(array, 31) => format!("(({affine}) & 31)"),
            _ if self.fit(array, most) => affine,
            _ => format!("({affine}) % {length}"),
        };
        (array.at(&subscript), Vec::new())
    }

    pub(super) fn load(&mut self, ty: Type, want: Want) -> Node {
        let array = self
            .array(|it| (it.uniform || !want.uniform) && it.ty == ty)
            .or_else(|| self.array(|it| it.uniform || !want.uniform));
        let Some(array) = array else { return Node::leaf(ty, self.literal(ty)) };
        if !array.start.is_empty() || self.percent(if self.is_plain() { 90 } else { 75 }) {
            let (text, children) = self.element(&array, want);
            return cast(ty, Node::expression(array.ty, text, children));
        }
        // The subscript leaves the array at one end or both, perhaps by wrapping, and a guard notices.
        let (affine, length, shift) = (self.affine(want).0, array.length_text(), self.random.u8(1..20));
        let (subscript, guard) = match self.random.u32(..4) {
            0 => {
                let subscript = format!("int({affine}) - {shift}");
                (subscript.clone(), format!("{subscript} >= 0 && {subscript} < int({length})"))
            }
            choice => {
                let subscript = match choice {
                    1 if self.scope.in_kernel => format!("{affine} + wrap"),
                    2 => format!("{affine} - {shift}"),
                    _ => format!("{affine} + {shift}"),
                };
                (subscript.clone(), format!("{subscript} < {length}"))
            }
        };
        let otherwise = Node::leaf(array.ty, self.literal(array.ty));
        cast(ty, Node::expression(array.ty, format!("({guard} ? {} : #)", array.at(&subscript)), [otherwise]))
    }
}
