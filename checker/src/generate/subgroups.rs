//! Calls of subgroups, under control flow that differs between subgroups but not within one.
//!
//! The work-item is number `i` of the launch and number `l` of its group.

use super::expression::{Want, cast};
use super::launch::Launch;
use super::scope::{Generator, Scalar};
use super::tree::{Node, Type};

/// Rows of whole subgroups, subgroups of several rows, and subgroups that start in the middle of a row.
const GROUPS: [[u64; 3]; 12] = [
    [32, 1, 1],
    [32, 1, 1],
    [64, 1, 1],
    [96, 1, 1],
    [128, 1, 1],
    [256, 1, 1],
    [32, 3, 1],
    [64, 2, 1],
    [8, 4, 1],
    [16, 6, 1],
    [24, 4, 1],
    [4, 4, 4],
];

impl Generator {
    pub(super) fn launch_of_subgroups(&mut self) -> Launch {
        let local = self.pick(&GROUPS);
        let dimensions = local.iter().filter(|&&size| size > 1).count();
        let global = [0, 1, 2]
            .map(|axis| local[axis] * if axis < dimensions { self.random.u64(1..4 - axis as u64 / 2) } else { 1 });
        Launch { dimensions, global, local: Some(local) }
    }

    pub(super) fn subgroup_work(&mut self, launch: &Launch) -> Vec<Node> {
        let mut work: Vec<_> = (0..2).map(|_| self.seeded_variable()).collect();
        self.scope.scalars.push(Scalar::counter("WaveGetLaneIndex()", 31, false));
        // Another launch could otherwise put the work-items with one `l / 32` in different subgroups.
        let in_rows = launch.local.is_some_and(|local| local[0].is_multiple_of(32));
        for _ in 0..self.random.u32(2..5) {
            work.extend(self.subgroup_statement(in_rows));
            if self.percent(20) {
                work.extend(self.pass_on());
            }
        }
        work
    }

    fn seeded_variable(&mut self) -> Node {
        let (ty, name) = (self.number_type(), self.name("v"));
        let length = self.shape.count - u64::from(self.takes_risk());
        let declaration = Node::line(format!("{ty} {name} = {}[i];", self.buffer("values", ty, length)));
        self.scope.scalars.push(Scalar::place(name, ty, Some("thread")));
        declaration
    }

    fn subgroup_statement(&mut self, in_rows: bool) -> Vec<Node> {
        let choice = if self.scope.depth < 2 { self.random.u32(..10) } else { 9 };
        let inner = |this: &mut Self| this.nested(|this| this.subgroup_statement(in_rows));
        match choice {
            0 | 1 => {
                vec![Node::statement("if (#) {#} else {#}", [self.subgroup_test(in_rows), inner(self), inner(self)])]
            }
            2 | 3 => {
                let (counter, bound) = (self.name("k"), self.subgroup_number(in_rows));
                vec![Node::statement(
                    format!("for (uint {counter} = 0; {counter} < # % 4; {counter}++) {{#}}"),
                    [bound, inner(self)],
                )]
            }
            5 if self.percent(30) => vec![self.fragments()],
            4 => [self.statements(1), self.subgroup_statement(in_rows)].concat(),
            _ => {
                let (ty, name) = (self.any_type(), self.name("w"));
                let declaration = Node::statement(format!("{ty} {name} = #;"), [self.subgroup_call(ty)]);
                let kept = Node::line(format!("{}[i] = {name};", self.buffer("seen", ty, self.shape.count)));
                vec![declaration, kept, self.assign(Node::leaf(ty, name))]
            }
        }
    }

    /// A `uint` that is the same in a subgroup. The shrinker must leave it whole.
    fn subgroup_number(&mut self, in_rows: bool) -> Node {
        let own = self.pick(&["uint(i * 2654435761u >> 9)", "i", "l"]);
        let mut texts = vec![
            format!("WaveActiveBallot({own} % 3 == 1)"),
            format!("WaveReadLaneAt({own}, n)"),
            format!("WaveActiveBitXor({own} * {own})"),
        ];
        if in_rows {
            texts.extend(
                ["(lix() / 32)", "(gix() >> 5)", "uint(int(gix()) / 64)", "((lix() & ~31u) / 32)"].map(str::to_owned),
            );
        }
        Node::leaf(Type::Uint, self.pick(&texts))
    }

    fn subgroup_test(&mut self, in_rows: bool) -> Node {
        match self.random.u32(..4) {
            0 if in_rows => Node::leaf(Type::Bool, self.pick(&["lix() < 32", "gix() > 63", "64 <= gix()"])),
            1 => {
                Node::leaf(Type::Bool, self.pick(&["WaveActiveAnyTrue(i % 41 == 3)", "WaveActiveAllTrue(i % 50 > 0)"]))
            }
            _ => Node::expression(Type::Bool, "# % 3 != 1", [self.subgroup_number(in_rows)]),
        }
    }

    fn subgroup_call(&mut self, ty: Type) -> Node {
        let value = self.expression(ty, Want::SMALL);
        let name = match self.random.u32(..10) {
            0 => {
                let holds = self.expression(Type::Bool, Want::SMALL);
                return cast(ty, Node::expression(Type::Uint, "WaveActiveBallot(#)", [holds]));
            }
            1..=3 => {
                let want = self.pick(&[Want::SMALL, Want::UNIFORM]);
                let lane = match self.random.u32(..3) {
                    0 => Node::leaf(Type::Uint, format!("{}u", self.random.u32(..70))),
                    _ => self.expression(Type::Uint, want),
                };
                return Node::expression(ty, "WaveReadLaneAt(#, #)", [value, lane]);
            }
            _ if ty == Type::Bool => self.pick(&["ReadLaneFirst", "ActiveAllTrue", "ActiveAnyTrue"]),
            4 if ty.is_integer() => self.pick(&["ActiveBitAnd", "ActiveBitOr", "ActiveBitXor"]),
            5 | 6 => "PrefixSum",
            _ => self.pick(&["ActiveSum", "ActiveSum", "ActiveProduct", "ActiveMin", "ActiveMax", "ReadLaneFirst"]),
        };
        Node::expression(ty, format!("Wave{name}(#)"), [value])
    }

    /// A product of fragments. Each work-item gives its elements, and keeps some of the result.
    fn fragments(&mut self) -> Node {
        let (ty, count) = (self.pick(&[Type::Half, Type::Bfloat, Type::Float]), self.shape.count);
        let (name, array, out) =
            (self.name("matrix"), self.buffer("values", ty, 300), self.buffer("seen", "float", count));
        let (layout, reduction) = (self.pick(&["16, 1", "1, 17", "0, 3"]), self.pick(&["Sum", "Min", "Max"]));
        let text = format!(
            "WaveMatrix<float> {name} = WaveMatrix<float>(WaveMatrixRows());\n\
             {name} = WaveMatrixMultiplyAdd(WaveMatrix<{ty}>(#), WaveMatrixLoad({array}, 2, {layout}), {name});\n\
             {out}[i] = {name}[i % 8] + WaveMatrixRow{reduction}({name})[2];"
        );
        Node::statement(text, [self.expression(ty, Want::SMALL)])
    }

    /// Hands a value from each subgroup to all others, through threadgroup memory.
    fn pass_on(&mut self) -> Vec<Node> {
        let (ty, slots, count) = (self.number_type(), self.name("slots"), self.shape.group / 32);
        let text = format!(
            "threadgroup {ty}[{count}] {slots};\n{ty} {slots}_own = #;\n\
             if (WaveGetLaneIndex() == 0) {slots}[l / 32] = {slots}_own;\nbarrier();"
        );
        vec![
            Node::statement(text, [self.subgroup_call(ty)]),
            self.assign(Node::leaf(ty, format!("{slots}[i % {count}]"))),
        ]
    }
}
