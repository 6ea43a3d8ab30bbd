//! Short chains of operations on special values, and on integers whose range the compiler knows.

use crate::generate::expression::{COMPARISONS, cast};
use crate::generate::scope::Generator;
use crate::generate::tree::{Node, Type};

#[rustfmt::skip]
const ON_FLOATS: [&str; 16] = [
    "abs(#)", "(-#)", "saturate(#)", "sign(#)", "floor(#)", "ceil(#)", "round(#)", "trunc(#)", "sqrt(#)", "step(#, #)",
    "(# + #)", "(# - #)", "(# * #)", "(# / #)", "fma(#, #, #)", "copysign(#, min(#, INFINITY))",
];
const ON_INTEGERS: [&str; 10] =
    ["abs(#)", "(-#)", "(~#)", "sign(#)", "(# + #)", "(# - #)", "(# * #)", "(# & #)", "(# | #)", "(# ^ #)"];

impl Generator {
    /// A few expressions of two variables, which hold NaN, infinities, zeros and the limits of types.
    pub(super) fn special_values(&mut self) -> Vec<Node> {
        let ty = match self.percent(75) {
            true => self.pick(&[Type::Float, Type::Float, Type::Float, Type::Double, Type::Half, Type::Bfloat]),
            false => self.pick(&Type::INTEGERS),
        };
        let variables = [(); 2].map(|()| self.name("v"));
        let mut statements: Vec<_> = variables
            .iter()
            .map(|name| Node::line(format!("{ty} {name} = {};", self.listed(ty, Vec::new()))))
            .collect();
        for _ in 0..self.random.u32(3..6) {
            let (depth, to) = (self.pick(&[2, 2, 3]), if self.percent(75) { ty } else { self.pick(&Type::ALL) });
            let value = cast(to, self.chain(ty, &variables, depth));
            statements.push(self.keep(to, value));
        }
        statements
    }

    /// An expression in which one operand of each operation is deep.
    fn chain(&mut self, ty: Type, variables: &[String; 2], depth: u32) -> Node {
        if depth == 0 {
            return Node::leaf(ty, &variables[usize::from(self.percent(25))]);
        }
        let deep = self.chain(ty, variables, depth - 1);
        let text = match self.random.u32(..20) {
            0..=8 => self.pick(&["min(#, #)", "max(#, #)", "min(#, #)", "max(#, #)", "clamp(#, #, #)"]).into(),
            9 | 10 => {
                let through = self.pick(&Type::ALL);
                return cast(ty, cast(through, deep));
            }
            11 | 12 => {
                let [a, b] = self.shuffled(variables.clone());
                let b = if self.percent(50) { ty.literal(self.edge(ty)) } else { b };
                let [yes, no] = self.shuffled(["#".into(), b.clone()]);
                format!("({a} {} {b} ? {yes} : {no})", self.pick(&COMPARISONS))
            }
            _ if ty.is_float() => self.pick(&ON_FLOATS).into(),
            13..=15 => {
                let count = self.pick(&[1, ty.bits() - 1, ty.bits(), 31, 32, 63]).to_string();
                format!("(# {} {})", self.pick(&["<<", ">>"]), self.pick(&[count, format!("uint({})", variables[1])]))
            }
            16 => format!("(# {} {})", self.pick(&["/", "%"]), self.divisor(ty)),
            _ => self.pick(&ON_INTEGERS).into(),
        };
        let mut operands = vec![deep];
        for _ in 1..text.matches('#').count() {
            let edge = self.edge(ty);
            operands.push(match self.percent(50) {
                true => Node::leaf(ty, self.known_sometime(ty, edge)),
                false => self.chain(ty, variables, 0),
            });
        }
        self.random.shuffle(&mut operands);
        Node::expression(ty, text, operands)
    }

    fn divisor(&mut self, ty: Type) -> String {
        ty.literal(Some(self.edge_integer(ty)).filter(|&it| it != 0).unwrap_or(3))
    }

    /// Confines an integer to some bits, takes it to the limit of its type or just past, and converts it.
    ///
    /// There a compiler proves that nothing overflows, and chooses narrower or wider instructions.
    pub(super) fn tight_range(&mut self) -> Vec<Node> {
        let ty =
            if self.percent(50) { self.pick(&[Type::Int, Type::Int, Type::Short]) } else { self.pick(&Type::INTEGERS) };
        let room = ty.bits() - u32::from(ty.is_signed());
        let bits = self.pick(&[0, 0, 0, 0, 0, 1, 7, 8, 15, 16, 23, 24, 31, 32]) % room;
        let (low, high) = match ty.is_signed() && self.percent(80) {
            true => (-1 << bits, (1 << bits) - 1),
            false => (0, (1 << bits.max(1)) - 1),
        };
        let around = [low - 1, low, low, low + 1, high - 1, high, high, high + 1];
        let (v, element) = (self.name("v"), self.listed(ty, around.map(|it| ty.wrap(it).to_string()).into()));
        let mut statements = vec![Node::line(format!("{ty} {v} = {element};"))];

        let (least, most, dropped) = (ty.literal(low), ty.literal(high), room - bits);
        let (guard, confined) = match self.random.u32(..10) {
            0..=3 => (Some(format!("{v} >= {least} && {v} <= {most}")), v),
            4 | 5 => (None, format!("clamp({v}, {least}, {most})")),
            6 => (None, format!("({v} < {least} ? {least} : {v} > {most} ? {most} : {v})")),
            7 => (None, format!("({v} >> {})", dropped.min(ty.bits() - 1))),
            _ => (None, format!("(({v} & {}) + {least})", ty.literal(ty.wrap(high - low)))),
        };
        let mut uses = Vec::new();
        for _ in 0..self.random.u32(1..3) {
            let (to, stretched) = (self.wider(ty), self.stretch(Node::leaf(ty, &confined), ty, dropped, high));
            let mut value = cast(to, stretched);
            if to.is_integer() && self.percent(25) {
                let text = format!("(# {} {})", self.pick(&["*", "+"]), to.literal(self.edge_integer(to)));
                value = Node::expression(to, text, [value]);
            }
            uses.push(self.keep(to, value));
        }
        match guard {
            Some(guard) => statements.push(Node::statement(format!("if ({guard}) {{#}}"), [Node::block(uses)])),
            None => statements.extend(uses),
        }
        statements
    }

    /// An operation on a value of up to `high`, which leaves `spare` bits of its type unused.
    fn stretch(&mut self, value: Node, ty: Type, spare: u32, high: i128) -> Node {
        let (past, (least, most)) = (self.pick(&[0, 0, 0, 0, 1, -1]), ty.limits());
        let text = match self.random.u32(..12) {
            0..=5 => format!("(# << {})", i128::from(spare) + past),
            6 | 7 => {
                let factor = self.pick(&[1, 1, -1]) * (1 << spare) + past;
                format!("(# * {})", self.known_sometime(ty, ty.wrap(factor)))
            }
            8 => format!("(# + {})", self.known_sometime(ty, ty.wrap(most - high + past))),
            9 => format!("({} - #)", ty.literal(ty.wrap(least + high + past))),
            10 => format!("(# {} {})", self.pick(&["/", "%"]), self.divisor(ty)),
            _ => self.pick(&["abs(#)", "(-#)", "(~#)"]).into(),
        };
        Node::expression(ty, text, [value])
    }

    /// Usually an integer type of twice the size.
    fn wider(&mut self, ty: Type) -> Type {
        let twice: Vec<_> = Type::INTEGERS.into_iter().filter(|it| it.bits() == 2 * ty.bits()).collect();
        if !twice.is_empty() && self.percent(70) { self.pick(&twice) } else { self.pick(&Type::ALL) }
    }
}
