//! Neighbouring accesses under a guard that may be the wrong one. The kernel must fault before any leaves its array.

use crate::generate::scope::Generator;
use crate::generate::tree::{Node, Type};

impl Generator {
    pub(super) fn overrun(&mut self) -> Vec<Node> {
        let (ty, count, sum) = (self.pick(&Type::WORDS), self.shape.count, self.name("sum"));
        // An end between two vectors lets all lanes of one pass a test, and all lanes of the next fail it.
        let length =
            if self.percent(85) { 16 * self.random.u64(1..=count.div_ceil(16)) } else { count + self.random.u64(..3) };
        let (array, sign) = (self.buffer("data", ty, length), self.pick(&["+", "+", "-"]));
        let reach = self.pick(&[1, 2, 4, 4, 8, 8, 8, 16, 16]);
        let far = format!("i {sign} {reach}");
        let (inside, outside) = (format!("{far} < {array}.length"), format!("{far} >= {array}.length"));
        let (condition, means_inside) = match self.random.u32(..12) {
            0 => (format!("{far} <= {array}.length"), true),
            1 => (format!("{far} < n"), true),
            2 => (outside, false),
            3 | 4 => (format!("!({inside})"), false),
            _ => (inside, true),
        };
        let mut accesses = vec!["i".to_owned()];
        if self.percent(30) {
            accesses.push(format!("i {sign} {}", self.random.u8(1..=reach)));
        }
        accesses.push(far);
        if self.percent(15) {
            self.random.shuffle(&mut accesses);
        }
        // The local id makes the kernel observe its groups.
        let weight = if self.shape.group > 1 { format!("{ty}(l + 1)") } else { ty.literal(3) };
        let reads = accesses.iter().map(|at| Node::line(format!("{sum} = {sum} * {weight} + {array}[{at}];")));
        let mut sides = [Node::block(reads.collect()), Node::block(vec![Node::line(format!("{sum} = {weight};"))])];
        let reads_inside = self.percent(15);
        if reads_inside != means_inside {
            sides.reverse();
        }
        let branch = Node::statement(format!("if ({condition}) {{#}} else {{#}}"), sides);
        vec![Node::line(format!("{ty} {sum} = {};", ty.literal(1))), branch, self.keep(ty, Node::leaf(ty, sum))]
    }
}
