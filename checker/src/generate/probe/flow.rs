//! Branches and loops over a few variables, conditions and addresses, so that each is used again and again.
//!
//! That is what rewrites of control flow look for: a branch on its loop's condition, equal or opposite conditions in a
//! row or in each other, values that are passed on twice, swapped or unchanged, and a load and a store under one mask.

use crate::generate::expression::COMPARISONS;
use crate::generate::scope::{Generator, spend};
use crate::generate::tree::{Node, Type};

/// What the statements are made of.
#[derive(Clone)]
struct Stock {
    ty: Type,
    variables: Vec<String>,
    /// Elements that the work-item owns.
    places: Vec<String>,
    /// How many in a hundred plain statements touch those.
    memory_share: u32,
    /// A `bool` variable.
    flag: String,
    /// The latest are those of the enclosing statements.
    conditions: Vec<String>,
    /// A random `uint` of the work-item.
    seed: String,
    depth: u32,
    in_loop: bool,
}

impl Generator {
    pub(super) fn reused_conditions(&mut self) -> Vec<Node> {
        let ty = self.pick(&[Type::Int, Type::Int, Type::Int, Type::Uint, Type::Float, Type::Short, Type::Long]);
        self.flow(ty, 5)
    }

    pub(super) fn revisits(&mut self) -> Vec<Node> {
        let ty = if self.percent(70) { self.pick(&Type::WORDS) } else { self.number_type() };
        self.flow(ty, 85)
    }

    fn flow(&mut self, ty: Type, memory_share: u32) -> Vec<Node> {
        let (count, seed, flag) = (self.shape.count, self.name("seed"), self.name("flag"));
        let variables: Vec<_> = (0..self.pick(&[2, 2, 3, 3, 4])).map(|_| self.name("v")).collect();
        let places = match (self.buffer("own", ty, 2 * count + 1), self.random.u32(..10)) {
            (own, 0) => vec![format!("{own}[2 * i]"), format!("{own}[2 * i + 1]")],
            (own, 1) => vec![format!("{own}[i]"), format!("{own}[i + n]")],
            (own, 2) => vec![format!("{own}[n - 1 - i]")],
            (own, _) => vec![format!("{own}[i]")],
        };
        let mut lines = vec![format!("uint {seed} = {}[i];", self.buffer("seeds", Type::Uint, count))];
        for (variable, shift) in variables.iter().zip((4..).step_by(4)) {
            let value = if self.percent(50) { format!("{ty}({seed} >> {shift} & 15)") } else { self.small(ty) };
            lines.push(format!("{ty} {variable} = {value};"));
        }
        let conditions = vec![flag.clone()];
        let mut stock = Stock { ty, variables, places, memory_share, flag, conditions, seed, depth: 0, in_loop: false };
        lines.push(format!("bool {} = {};", stock.flag, self.new_condition(&stock)));
        stock.conditions.push(self.new_condition(&stock));

        let mut budget = self.random.u32(1..4);
        let mut statements: Vec<_> = lines.into_iter().map(Node::line).collect();
        statements.push(if self.percent(88) {
            self.flow_loop(&stock, &mut budget)
        } else {
            self.fork(&stock, &mut budget)
        });
        if self.percent(30) {
            statements.push(self.fork(&stock, &mut budget));
        }
        // Some results stay unused.
        for variable in stock.variables {
            if self.percent(85) {
                statements.push(self.keep(ty, Node::leaf(ty, variable)));
            }
        }
        statements
    }

    fn small(&mut self, ty: Type) -> String {
        ty.literal(self.random.u8(..13))
    }

    fn new_condition(&mut self, stock: &Stock) -> String {
        let (left, comparison) = (self.pick(&stock.variables), self.pick(&COMPARISONS));
        match self.random.u32(..10) {
            0 | 1 => format!("{} % {} {comparison} 1", self.pick(&["i", &stock.seed]), self.random.u8(2..6)),
            2 => format!("n {comparison} {}", self.shape.count),
            3 | 4 => format!("{left} {comparison} {}", self.pick(&stock.variables)),
            _ => format!("{left} {comparison} {}", self.small(stock.ty)),
        }
    }

    /// One that has been used before, perhaps negated or joined to another.
    fn old_condition(&mut self, stock: &Stock) -> String {
        let (latest, other) = (&stock.conditions[stock.conditions.len() - 1], self.pick(&stock.conditions));
        match self.random.u32(..12) {
            0 | 1 => format!("!({latest})"),
            2 => format!("({latest}) {} ({other})", self.pick(&["&&", "||", "!="])),
            3..=5 => other,
            _ => latest.clone(),
        }
    }

    fn operand(&mut self, stock: &Stock) -> Node {
        let (ty, [a, b]) = (stock.ty, [(); 2].map(|()| self.pick(&stock.variables)));
        let text = match self.random.u32(..12) {
            0..=2 => self.small(ty),
            3 => a,
            4 => format!("({} ? {a} : {b})", self.old_condition(stock)),
            5 => format!("{a} + {ty}({})", self.old_condition(stock)),
            6..=8 => format!("{a} + {}", self.small(ty)),
            _ => format!("{a} {} {b}", self.pick(&["+", "-", "+"])),
        };
        Node::leaf(ty, text)
    }

    fn plain_statement(&mut self, stock: &Stock) -> Node {
        let (ty, place) = (stock.ty, self.pick(&stock.places));
        let [a, b] = [(); 2].map(|()| self.pick(&stock.variables));
        if self.percent(stock.memory_share) {
            let stored = if self.percent(50) { Node::leaf(ty, self.small(ty)) } else { self.operand(stock) };
            return match self.random.u32(..10) {
                0 => Node::line(format!("{a} = {place};")),
                1 => Node::statement(format!("{place} {} #;", self.pick(&["=", "+="])), [stored]),
                2 => Node::statement(format!("{place} = #;\n{a} = {};", self.pick(&stock.places)), [stored]),
                3 => Node::statement(format!("{a} += {place};\n{place} = #;"), [stored]),
                _ => Node::statement(format!("{a} = {place};\n{place} = #;"), [stored]),
            };
        }
        match self.random.u32(..12) {
            0 => Node::line(format!("{{\n{ty} swapped = {a};\n{a} = {b};\n{b} = swapped;\n}}")),
            1 => Node::line(format!("{} = {};", stock.flag, self.new_condition(stock))),
            2 => Node::line(format!("{} = {};", stock.flag, self.pick(&["true", "false"]))),
            3 => Node::line(format!("{a} = {b};")),
            _ => Node::statement(format!("{a} = #;"), [self.operand(stock)]),
        }
    }

    /// `budget` counts the branches and loops that may still be made.
    fn flow_block(&mut self, stock: &Stock, budget: &mut u32) -> Node {
        let stock = &Stock { depth: stock.depth + 1, ..stock.clone() };
        let statements = (0..self.pick(&[1, 1, 2, 2, 3])).map(|_| match self.random.u32(..12) {
            0 if stock.depth < 2 && spend(budget) => self.flow_loop(stock, budget),
            1..=3 if spend(budget) => self.fork(stock, budget),
            4 if stock.in_loop && spend(budget) => Node::line(format!("if ({}) break;", self.old_condition(stock))),
            _ => self.plain_statement(stock),
        });
        Node::block(statements.collect())
    }

    fn fork(&mut self, stock: &Stock, budget: &mut u32) -> Node {
        let condition = if self.percent(85) { self.old_condition(stock) } else { self.new_condition(stock) };
        self.fork_on(&condition, stock, budget)
    }

    fn fork_on(&mut self, condition: &str, stock: &Stock, budget: &mut u32) -> Node {
        let inner = &stock.knowing(condition);
        let [then, otherwise] = [(); 2].map(|()| self.flow_block(inner, budget));
        match self.random.u32(..12) {
            0..=2 => Node::statement(format!("if ({condition}) {{#}}"), [then]),
            3 => Node::statement(format!("if ({condition}) {{\n}} else {{#}}"), [then]),
            4 | 5 => {
                let again = self.old_condition(inner);
                Node::statement(format!("if ({condition}) {{#}}\nif ({again}) {{#}}"), [then, otherwise])
            }
            6 => Node::statement(
                format!("switch (uint({condition})) {{\ncase 1: {{#break;\n}}\ndefault: {{#break;\n}}\n}}"),
                [then, otherwise],
            ),
            _ => Node::statement(format!("if ({condition}) {{#}} else {{#}}"), [then, otherwise]),
        }
    }

    /// Its counter and its `bool` are written only in text that shrinking leaves alone, so it ends.
    fn flow_loop(&mut self, stock: &Stock, budget: &mut u32) -> Node {
        let (k, more, trips) = (self.name("k"), self.name("more"), self.random.u8(2..8));
        let limit = match self.random.u32(..10) {
            0..=2 => self.known_sometime(Type::Uint, trips - 1),
            _ => format!("{} % {trips}", self.pick(&["i", &stock.seed])),
        };
        let (counts, stock) = (format!("{k} < {limit}"), &Stock { in_loop: true, ..stock.clone() });
        if self.percent(stock.memory_share) {
            let body = self.flow_block(&stock.knowing(&counts), budget);
            return Node::statement(format!("for (uint {k} = 0; {counts}; {k}++) {{#}}"), [body]);
        }
        let test = if self.percent(50) { counts } else { format!("{k} < {trips} && {}", self.new_condition(stock)) };
        // The condition is either kept in a variable, or computed anew for each use.
        let (decide, goes_on) = match self.percent(85) {
            true => (format!("{k}++;\n{more} = {test};"), more.clone()),
            false => (format!("{k}++;"), test),
        };
        let inner = &stock.knowing(&goes_on);
        let head = self.observations(inner);
        let mut tail = vec![match self.random.u32(..10) {
            0 => self.plain_statement(inner),
            1..=3 => self.fork(inner, budget),
            _ => self.fork_on(&goes_on, stock, budget),
        }];
        for _ in 0..self.pick(&[0, 1, 1, 1, 2, 2]) {
            let mut variables = stock.variables.clone();
            self.random.shuffle(&mut variables);
            tail.push(Node::line(format!("{} = {};", variables[0], variables[1])));
        }
        let text = match self.random.u32(..10) {
            0 | 1 => format!("while ({goes_on}) {{#{decide}#}}"),
            2 => format!("while (true) {{#{decide}\nif (!({goes_on})) break;#}}"),
            3 => format!("while (true) {{#{decide}#if (!({goes_on})) break;\n}}"),
            _ => format!("do {{#{decide}#}} while ({goes_on});"),
        };
        Node::statement(format!("uint {k} = 0;\nbool {more} = true;\n{text}"), [head, Node::block(tail)])
    }

    /// Statements that make the values at the start of an iteration count.
    fn observations(&mut self, stock: &Stock) -> Node {
        let (ty, total) = (stock.ty, self.pick(&stock.variables));
        let mut statements = Vec::new();
        if self.percent(85) {
            let terms = stock.variables.iter().zip(1..).map(|(it, weight)| format!("{it} * {}", ty.literal(weight)));
            let target = if self.percent(70) { self.pick(&stock.places) } else { total };
            statements.push(Node::line(format!("{target} += {};", terms.collect::<Vec<_>>().join(" + "))));
        }
        if self.percent(40) {
            statements.push(self.plain_statement(stock));
        }
        Node::block(statements)
    }
}

impl Stock {
    fn knowing(&self, condition: &str) -> Self {
        Self { conditions: [&self.conditions[..], &[condition.into()]].concat(), ..self.clone() }
    }
}
