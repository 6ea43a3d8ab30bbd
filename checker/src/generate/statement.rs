//! Declarations, assignments and control flow.

use super::expression::{Want, cast};
use super::scope::{Array, Exit, Generator, Length, Scalar, spend};
use super::tree::{Node, Role, Type};

/// The atomic functions that give the same result in any order.
pub(super) const ATOMICS: [&str; 6] = ["Add", "And", "Or", "Xor", "Min", "Max"];

impl Generator {
    /// Up to `most` statements, while the budget lasts. The last is an assignment, so that the others matter.
    pub(super) fn statements(&mut self, most: u32) -> Vec<Node> {
        let mut statements = Vec::new();
        for _ in 0..self.random.u32(most / 2..=most) {
            if spend(&mut self.statements_left) {
                statements.extend(self.statement());
            }
        }
        statements.push(self.assignment());
        statements
    }

    fn statement(&mut self) -> Vec<Node> {
        let shallow = self.scope.depth < 3;
        let may_loop = shallow && self.scope.repeats <= 12;
        if self.scope.converged && self.percent(45) {
            return self.group_statement();
        }
        match self.random.u32(..26) {
            0..=2 => vec![self.variable()],
            3 => self.aggregate(),
            4 => self.reference(),
            5..=8 if shallow => vec![self.branch()],
            9 if shallow => vec![self.switch()],
            10..=12 if may_loop => vec![self.repetition()],
            13..=15 => self.departure().into_iter().collect(),
            16..=19 if self.scope.in_kernel && self.scope.repeats <= 3 => self.any_pattern(),
            20 if self.scope.in_kernel => self.atomic(),
            21 if self.scope.in_kernel && self.scope.repeats <= 3 => self.any_probe(),
            // A kernel that prints has only the general variant, so few do.
            22 if self.scope.in_kernel && self.scope.repeats <= 3 && self.percent(15) => vec![self.print()],
            _ => vec![self.assignment()],
        }
    }

    fn print(&mut self) -> Node {
        let values = [Type::Int, Type::Float].map(|ty| self.expression(ty, Want::SMALL));
        Node::statement("printf(\"%d %g\\n\", #, #);", values)
    }

    pub(super) fn variable(&mut self) -> Node {
        let (ty, name) = (self.any_type(), self.name("v"));
        let (value, scalar) = match self.random.u32(..8) {
            0 => (self.expression(ty, Want::UNIFORM), Scalar::constant(&name, ty, true)),
            1 => {
                let (text, most) = self.affine(Want::ANY);
                (Node::leaf(Type::Uint, text), Scalar::counter(&name, most, false))
            }
            2 => (self.expression(ty, Want::UNIFORM), Scalar::place(&name, ty, Some("thread"))),
            _ => (self.expression(ty, Want::ANY), Scalar::place(&name, ty, Some("thread"))),
        };
        let declaration = Node::statement(format!("{} {name} = #;", scalar.ty), [value]);
        self.scope.scalars.push(scalar);
        declaration
    }

    pub(super) fn assignment(&mut self) -> Node {
        let ty = self.any_type();
        let value = self.expression(ty, Want::ANY);
        self.assign(value)
    }

    /// Puts a value somewhere, usually combined with what was there.
    pub(super) fn assign(&mut self, value: Node) -> Node {
        // In a buffer of its own, a value that is off by one bit is not lost among larger ones.
        if let Role::Expression(ty) = value.role
            && self.scope.in_kernel
            && (self.is_bare() || self.percent(25))
        {
            return Node::statement(format!("{}[i] = #;", self.buffer("seen", ty, self.shape.count)), [value]);
        }
        let array = if self.percent(30) { self.array(|it| it.writable) } else { None };
        let (ty, target, mut children) = match (array, self.scalar(|it| it.writable)) {
            (Some(array), _) => {
                let (text, children) = self.element(&array, Want::SMALL);
                (array.ty, text, children)
            }
            (None, Some(place)) => (place.ty, place.text, Vec::new()),
            (None, None) => return Node::statement("#;", [value]),
        };
        let operator = match ty {
            Type::Bool => "=",
            _ if ty.is_float() => self.pick(&["=", "+=", "-=", "*="]),
            _ => self.pick(&["=", "+=", "+=", "-=", "^="]),
        };
        children.push(cast(ty, value));
        Node::statement(format!("{target} {operator} #;"), children)
    }

    pub(super) fn declare_record(&mut self, name: &str) {
        for (position, &ty) in self.fields.iter().enumerate() {
            self.scope.scalars.push(Scalar::place(format!("{name}.f{position}"), ty, Some("thread")));
        }
        let array = Array::new(format!("{name}.list"), self.fields[0], Length::Fixed(3));
        self.scope.arrays.push(Array { writable: true, ..array });
        self.scope.records.push(name.into());
    }

    /// A thread array, struct or vector.
    fn aggregate(&mut self) -> Vec<Node> {
        let (ty, name) = (self.number_type(), self.name("a"));
        let declaration = match self.random.u32(..4) {
            0 => {
                let mut sources = self.scope.records.clone();
                if self.scope.in_kernel {
                    let records: Vec<_> = self.inputs.iter().filter(|it| it.element == "Record").collect();
                    sources.extend(records.iter().map(|it| format!("{0}[i % {0}.length]", it.array.name)));
                }
                let source = self.pick_recent(sources).unwrap_or("Record()".into());
                self.declare_record(&name);
                Node::line(format!("Record {name} = {source};"))
            }
            1 => {
                let values = [(); 4].map(|()| self.expression(ty, Want::SMALL));
                self.scope.scalars.extend(["x", "z"].map(|lane| Scalar::place(format!("{name}.{lane}"), ty, None)));
                self.scope.arrays.push(Array { writable: true, ..Array::new(&name, ty, Length::Fixed(3)) });
                let vector = format!("vector<{ty}, 3>");
                Node::statement(format!("{vector} {name} = {ty}3(#, #, #) * {ty}3(#);\n{name} += {name}.zxy;"), values)
            }
            _ => {
                let (length, value) = (self.pick(&[1, 2, 4, 5, 8, 33]), self.expression(ty, Want::SMALL));
                self.scope.arrays.push(Array { writable: true, ..Array::new(&name, ty, Length::Fixed(length)) });
                let (counter, filled) = (self.name("k"), self.random.u64(1..=length));
                let fill = format!("for (uint {counter} = 0; {counter} < {filled}; {counter}++)");
                Node::statement(
                    format!("{ty}[{length}] {name};\n{fill} {name}[{counter}] = # + {ty}({counter});"),
                    [value],
                )
            }
        };
        let used = self.load(ty, Want::SMALL);
        vec![declaration, self.assignment(), self.assign(used)]
    }

    /// A pointer or an array reference whose target may differ between work-items.
    fn reference(&mut self) -> Vec<Node> {
        let (name, condition) = (self.name("p"), self.condition());
        if let Some(first) = self.array(|it| it.is_reference).filter(|_| self.percent(40)) {
            let ty = first.ty;
            let second = self.array(|it| it.is_reference && it.ty == ty).unwrap_or(first.clone());
            self.scope.arrays.push(Array { is_reference: true, ..Array::new(&name, ty, Length::Unknown) });
            let text = format!("device {ty}[] {name} = # ? {} : {};", first.name, second.name);
            let used = self.load(ty, Want::SMALL);
            return vec![Node::statement(text, [condition]), self.assign(used)];
        }
        let Some(first) = self.scalar(|it| it.space.is_some()) else { return Vec::new() };
        let (ty, space) = (first.ty, first.space.unwrap_or_default());
        let second = self.scalar(|it| it.ty == ty && it.space == first.space).filter(|_| self.percent(70));
        let other = second.as_ref().map_or("null".into(), |it| format!("&{}", it.text));
        let declaration =
            Node::statement(format!("{space} {ty}* {name} = # ? &{} : {other};", first.text), [condition]);
        let target = Scalar::place(format!("(*{name})"), ty, None);
        if second.is_some() || self.takes_risk() {
            self.scope.scalars.push(target);
            return vec![declaration, self.assignment()];
        }
        vec![declaration, self.unless_null(&name, target)]
    }

    pub(super) fn unless_null(&mut self, pointer: &str, target: Scalar) -> Node {
        let body = self.nested(|this| {
            let (ty, text) = (target.ty, target.text.clone());
            this.scope.scalars.push(target);
            vec![Node::statement(format!("{text} = #;"), [this.expression(ty, Want::ANY)])]
        });
        Node::statement(format!("if ({pointer} != null) {{#}}"), [body])
    }

    fn condition(&mut self) -> Node {
        let want = if self.percent(25) { Want::UNIFORM } else { Want::ANY };
        self.expression(Type::Bool, want)
    }

    /// A block that part of the group may run alone.
    fn divergent(&mut self, prepare: impl FnOnce(&mut Self)) -> Node {
        self.nested(|this| {
            this.scope.converged = false;
            prepare(this);
            this.statements(3)
        })
    }

    fn branch(&mut self) -> Node {
        let (condition, then) = (self.condition(), self.divergent(|_| ()));
        match self.percent(50) {
            true => Node::statement("if (#) {#} else {#}", [condition, then, self.divergent(|_| ())]),
            false => Node::statement("if (#) {#}", [condition, then]),
        }
    }

    fn switch(&mut self) -> Node {
        let selector = self.expression(Type::Uint, Want::SMALL);
        let [a, b, c] = [(); 3].map(|()| self.divergent(|_| ()));
        let end = self.pick(&["break;", "fallthrough;"]);
        let text = format!(
            "switch (# % 5) {{\ncase 0: {{#{end}\n}}\ncase 1:\ncase 3: {{#break;\n}}\ndefault: {{#break;\n}}\n}}"
        );
        Node::statement(text, [selector, a, b, c])
    }

    fn repetition(&mut self) -> Node {
        let (k, trips, step) = (self.name("k"), self.random.u64(1..9), self.pick(&[1, 1, 1, 2, 3]));
        let mut counter = Scalar::counter(&k, trips, false);
        let (text, header) = match self.random.u32(..8) {
            0 => {
                let start = self.expression(Type::Uint, Want::SMALL);
                (format!("for (uint {k} = # % 4; {k} <= {trips}; {k} += {step}) {{#}}"), Some(start))
            }
            1 | 2 => {
                let want = if self.percent(40) { Want::UNIFORM } else { Want::SMALL };
                let limit = self.expression(Type::Uint, want);
                (format!("for (uint {k} = 0; {k} < # % {}; {k} += {step}) {{#}}", trips + 2), Some(limit))
            }
            3 => (format!("uint {k} = 0;\nwhile ({k} < {trips} && #) {{\n{k}++;#}}"), Some(self.condition())),
            4 => {
                let condition = self.condition();
                let body = self.loop_body(counter, trips);
                return Node::statement(
                    format!("uint {k} = 0;\ndo {{\n{k}++;#}} while ({k} < {trips} && #);"),
                    [body, condition],
                );
            }
            5 => {
                let (ty, text) = self.pick(&[
                    (Type::Int, format!("for (int {k} = {trips}; {k} > -2; {k} -= {step}) {{#}}")),
                    (Type::Uchar, format!("for (uchar {k} = 253; {k} != {}; {k}++) {{#}}", trips / 2)),
                    (Type::Uint, format!("for (uint {k} = 4294967290; {k} < 4294967295; {k}++) {{#}}")),
                    (Type::Long, format!("for (long {k} = -2; {k} < {trips}; {k} += {step}) {{#}}")),
                ]);
                counter = Scalar::constant(&k, ty, false);
                (text, None)
            }
            _ => {
                counter.most = Some(trips - 1);
                (format!("for (uint {k} = 0; {k} < {trips}; {k} += {step}) {{#}}"), None)
            }
        };
        let body = self.loop_body(counter, trips);
        Node::statement(text, header.into_iter().chain([body]).collect::<Vec<_>>())
    }

    fn loop_body(&mut self, counter: Scalar, trips: u64) -> Node {
        self.divergent(|this| {
            this.scope.scalars.push(counter);
            this.scope.can_leave_loop = true;
            this.scope.repeats = this.scope.repeats.max(1) * (trips + 2);
        })
    }

    /// A conditional `break`, `continue`, `return` or `trap`.
    fn departure(&mut self) -> Option<Node> {
        let mut children = vec![self.condition()];
        let exit = self.scope.exit;
        let (guard, text) = match exit {
            _ if self.takes_risk() => ("#", "trap;"),
            _ if self.scope.can_leave_loop && self.percent(75) => ("#", self.pick(&["break;", "continue;"])),
            Exit::Value(ty) => {
                children.push(self.expression(ty, Want::SMALL));
                ("#", "return #;")
            }
            _ if self.percent(20) => ("# && i >= n", "trap;"),
            Exit::Kernel => ("# && i % 3 == 1", "return;"),
            Exit::Barred => return None,
        };
        Some(Node::statement(format!("if ({guard}) {text}"), children))
    }

    fn atomic(&mut self) -> Vec<Node> {
        let (ty, function) = (self.pick(&[Type::Int, Type::Uint, Type::Long, Type::Ulong]), self.pick(&ATOMICS));
        let (value, length) = (self.expression(ty, Want::SMALL), self.pick(&[1, 2, 7, 64]));
        let slot = self.expression(Type::Uint, Want::SMALL);
        let own = self.scalar(|it| it.ty == ty && it.space.is_some());
        match (self.random.u32(..6), own) {
            (0 | 1, Some(own)) => {
                let old = self.name("old");
                let (call, operands) = match self.random.u32(..3) {
                    0 => ("CompareExchange", format!("{}, #", self.pick(&[own.text.clone(), ty.literal(1)]))),
                    1 => ("Exchange", "#".into()),
                    _ => (function, "#".into()),
                };
                let text = format!("{ty} {old};\nInterlocked{call}(&{}, {operands}, &{old});", own.text);
                vec![Node::statement(text, [value]), self.assign(Node::leaf(ty, old))]
            }
            (2, _) => {
                // Sums of small whole numbers are exact in any order.
                let sums = self.name("sums");
                self.parameter("device float[]", &sums, format!("zeros:{length}"));
                vec![Node::statement(format!("InterlockedAdd(&{sums}[# % {length}], float(# & 3));"), [slot, value])]
            }
            (3, _) => {
                let (next, marks) = (self.buffer("next", "uint", 1), self.buffer("marks", "uchar", 4099));
                let ticket = self.name("ticket");
                let take = format!("uint {ticket};\nInterlockedAdd(&{next}[0], 1u, &{ticket});");
                vec![Node::line(format!("{take}\n{marks}[{ticket} % 4099] = 1;"))]
            }
            _ => {
                let bins = self.buffer("bins", ty, length);
                vec![Node::statement(format!("Interlocked{function}(&{bins}[# % {length}], #);"), [slot, value])]
            }
        }
    }
}
