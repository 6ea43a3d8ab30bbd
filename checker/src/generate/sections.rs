//! Sections between barriers that only part of a group runs, as in reductions and scans.
//!
//! Their guards compare the position `l` with a uniform bound, which is fixed or the counter of a loop around them.

use super::expression::{COMPARISONS, Want};
use super::scope::{Array, Generator, Phase};
use super::tree::{Node, Type};

const BARRIER: &str = "barrier();";

/// A uniform variable, and the range of its values.
struct Bound {
    name: String,
    ty: Type,
    least: i64,
    most: i64,
}

impl Bound {
    /// The work-item's position, in the bound's type.
    fn position(&self) -> String {
        if self.ty == Type::Uint { "l".into() } else { format!("{}(l)", self.ty) }
    }

    /// Sums of it and positions do not wrap.
    fn is_small(&self) -> bool {
        self.least.abs().max(self.most) < 1 << 20
    }
}

/// The slot at a subscript of any type.
fn slot(array: &Array, subscript: &str) -> String {
    if array.start.is_empty() { array.at(subscript) } else { array.at(&format!("uint({subscript})")) }
}

impl Generator {
    pub(super) fn sections(&mut self, tile: usize) -> Vec<Node> {
        let mut statements = self.enter(tile, Phase::Owned);
        let (array, kept) = (self.tiles[tile].array.clone(), self.name("kept"));
        statements.push(Node::line(format!("{} {kept} = {};", array.ty, array.at("l"))));
        let (header, bound) = self.bound();
        let (barrier_leads, mut body, mut is_kept) = (self.percent(50), Vec::new(), false);
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]) {
            let section = match self.random.u32(..10) {
                0..=3 if bound.is_small() => vec![self.combine_in_place(&array, &bound)],
                0..=6 => self.read_then_combine(&array, &bound),
                _ => {
                    is_kept = true;
                    vec![self.update_own(&array, &bound, &kept)]
                }
            };
            body.extend(barrier_leads.then(|| Node::line(BARRIER)));
            body.extend(section);
            body.extend((!barrier_leads).then(|| Node::line(BARRIER)));
        }
        if !barrier_leads {
            statements.extend(self.enter(tile, Phase::Readable));
        }
        statements.push(Node::statement(format!("{header}{{#}}"), [Node::block(body)]));
        statements.extend(self.consume(tile));
        statements.extend(is_kept.then(|| self.assign(Node::leaf(array.ty, kept))));
        statements
    }

    /// Declares a bound, alone or as the header of a loop.
    fn bound(&mut self) -> (String, Bound) {
        let (name, slots) = (self.name("stride"), self.shape.group as i64);
        let ty = self.pick(&[Type::Uint, Type::Uint, Type::Uint, Type::Int, Type::Int, Type::Long]);
        let half = (self.shape.group.next_power_of_two() / 2) as i64;
        let any = self.random.i64(0..=slots);
        let odd = self.pick(&[0, 1, any, any, slots - 1, slots, slots + 1, 2 * slots + 3]);
        let (header, least, most) = match self.random.u32(..10) {
            0..=3 => {
                let start = if self.percent(65) { half } else { odd };
                let (first, halve) = (self.uniform_number(ty, start), self.pick(&[">>= 1", "/= 2"]));
                (format!("for ({ty} {name} = {first}; {name} > 0; {name} {halve}) "), 1, start)
            }
            4..=6 => {
                let end = if self.percent(65) { slots } else { odd };
                let (limit, double) = (self.uniform_number(ty, end), self.pick(&["<<= 1", "*= 2"]));
                (format!("for ({ty} {name} = 1; {name} < {limit}; {name} {double}) "), 1, end - 1)
            }
            7 => {
                let (start, step) = (if ty.is_signed() { self.pick(&[0, -2]) } else { 0 }, 1 + odd / 5);
                let limit = self.uniform_number(ty, odd);
                (format!("for ({ty} {name} = {start}; {name} <= {limit}; {name} += {step}) "), start, odd)
            }
            _ => {
                let (least, most) =
                    if ty.is_signed() { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
                let extreme = self.pick(&[least, most, most - any, most / 2 + 1, (-1 - any).max(least)]);
                let value = if self.percent(65) { odd } else { extreme };
                (format!("{ty} {name} = {};\n", self.uniform_number(ty, value)), value, value)
            }
        };
        (header, Bound { name, ty, least, most })
    }

    /// A literal, a parameter or a local size with this value.
    fn uniform_number(&mut self, ty: Type, value: i64) -> String {
        let (slots, from_size) = (self.shape.group as i64, self.shape.dimensions == 1 && self.percent(35));
        match value {
            _ if from_size && value == slots => format!("{ty}(lsx())"),
            _ if from_size && value == slots / 2 => format!("{ty}(lsx()) / 2"),
            _ => self.constant_or_size(ty, value),
        }
    }

    fn combining_operator(&mut self, ty: Type) -> &'static str {
        if ty.is_float() { "+=" } else { self.pick(&["+=", "+=", "^=", "-="]) }
    }

    /// Some work-items combine their slots with those of others, who are idle.
    fn combine_in_place(&mut self, array: &Array, bound: &Bound) -> Node {
        let (l, s, slots) = (bound.position(), &bound.name, self.shape.group as i64);
        let inside = format!("{l} + {s} < {}", self.uniform_number(bound.ty, slots));
        let (guard, partner) = match self.random.u32(..10) {
            0 if bound.least > 0 => (format!("{l} % (2 * {s}) == 0 && {inside}"), format!("{l} + {s}")),
            1 => (format!("{l} >= {s} && {l} < 2 * {s}"), format!("{l} - {s}")),
            2 if bound.least >= 0 => {
                (format!("{l} == {}", self.pick(&[0, 0, slots - 1, slots])), format!("{s} % {slots}"))
            }
            _ => {
                let below = self.pick(&[format!("{l} < {s}"), format!("{l} < {s}"), format!("{s} > {l}")]);
                let guard = if 2 * bound.most <= slots { below } else { self.shuffled([below, inside]).join(" && ") };
                (guard, format!("{l} + {s}"))
            }
        };
        let operator = self.combining_operator(array.ty);
        Node::line(format!("if ({guard}) {} {operator} {};", array.at("l"), slot(array, &partner)))
    }

    /// Work-items read a slot at a distance, and after a barrier combine it with their own.
    fn read_then_combine(&mut self, array: &Array, bound: &Bound) -> Vec<Node> {
        let (l, s, ty, other) = (bound.position(), &bound.name, array.ty, self.name("other"));
        let slots = self.uniform_number(bound.ty, self.shape.group as i64);
        let (mut guard, subscript) = match self.percent(65) {
            true => (format!("{l} >= {s}"), format!("{l} - {s}")),
            false => (format!("{l} + {s} < {slots}"), format!("{l} + {s}")),
        };
        if bound.ty.is_signed() && (bound.least < 0 || !bound.is_small()) {
            guard = format!("{subscript} >= 0 && {subscript} < {slots}");
        }
        let read = match self.percent(60) {
            true => format!("{ty} {other} = {guard} ? {} : {};", slot(array, &subscript), ty.literal(0)),
            false => format!("{ty} {other};\nif ({guard}) {other} = {};", slot(array, &subscript)),
        };
        let again = if self.percent(40) { format!("if ({guard}) ") } else { String::new() };
        let combine = format!("{again}{} {} {other};", array.at("l"), self.combining_operator(ty));
        [read, BARRIER.into(), combine].map(Node::line).into()
    }

    /// Some work-items change their own slots, or the variable `kept`.
    fn update_own(&mut self, array: &Array, bound: &Bound, kept: &str) -> Node {
        let first = self.comparison(bound);
        let guard = match self.random.u32(..10) {
            0 | 1 => format!("{first} && {}", self.comparison(bound)),
            2 => format!("{first} || {}", self.comparison(bound)),
            3 => format!("!({first})"),
            _ => first,
        };
        let mut updates = [array.at("l"), kept.into()]
            .map(|place| Node::statement(format!("{place} += #;"), [self.expression(array.ty, Want::SMALL)]));
        self.random.shuffle(&mut updates);
        let [first, second] = updates;
        match self.random.u32(..4) {
            0 => Node::statement(
                format!("if ({guard}) {{#}} else {{#}}"),
                [first, second].map(|it| Node::block(vec![it])),
            ),
            1 => Node::scope(vec![first, Node::statement(format!("if ({guard}) {{#}}"), [Node::block(vec![second])])]),
            _ => Node::statement(format!("if ({guard}) {{#}}"), [Node::block(vec![first, second])]),
        }
    }

    /// Compares something that grows or falls with the work-item's position with something uniform.
    fn comparison(&mut self, bound: &Bound) -> String {
        let (s, shift, ty) = (&bound.name, self.random.u32(1..20), bound.ty);
        let id = match self.percent(75) {
            true => bound.position(),
            false => format!("{ty}({})", self.pick(&["lix()", "liy()", "i"])),
        };
        let number = self.random.i64(0..=self.shape.group as i64 + 2);
        let number = self.uniform_number(ty, number);
        let sides = self.pick(&[
            [id.clone(), s.clone()],
            [id.clone(), s.clone()],
            [id.clone(), "0".into()],
            [id.clone(), number.clone()],
            [format!("{id} + {shift}"), s.clone()],
            [format!("{id} - {shift}"), s.clone()],
            [format!("{id} * 2"), s.clone()],
            [format!("{id} + {s}"), number.clone()],
            [format!("{s} - {id}"), number],
        ]);
        let [left, right] = self.shuffled(sides);
        format!("{left} {} {right}", self.pick(&COMPARISONS))
    }
}
