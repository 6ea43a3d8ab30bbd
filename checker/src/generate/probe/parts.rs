//! Parts of array references: rows, overlapping windows and parts of parts, which may end where the array does or past it.

use crate::generate::scope::Generator;
use crate::generate::tree::{Node, Type};

impl Generator {
    pub(super) fn parts(&mut self) -> Vec<Node> {
        let (ty, width) = (self.pick(&Type::WORDS), self.pick(&[1, 2, 3, 4, 8, 17]));
        let [sum, row, k] = ["sum", "row", "k"].map(|prefix| self.name(prefix));
        let (stride, first) = (self.pick(&[1, width, width, width + 1]), self.pick(&[0, 0, 1, 4]));
        let needed = first + (self.shape.count.max(1) - 1) * stride + width;
        let length = if self.takes_risk() { needed - 1 } else { needed + self.pick(&[0, 0, 5]) };
        let (array, index) = (self.buffer("data", ty, length), self.pick(&["uint", "uint", "int", "ulong"]));
        let [stride, count] = [stride, width].map(|size| self.constant_or_size(Type::Uint, size));
        let start = format!("{index}(i) * {index}({stride})");
        let part = match self.percent(30) {
            true => format!("slice(slice({array}, {first}, {array}.length - {first}), {start}, {count})"),
            false => format!("slice({array}, {start} + {first}, {count})"),
        };
        let comparison = if self.takes_risk() { "<=" } else { "<" };
        vec![
            Node::line(format!("{ty} {sum} = {};", ty.literal(1))),
            Node::line(format!("device {ty}[] {row} = {part};")),
            Node::line(format!(
                "for (uint {k} = 0; {k} {comparison} {row}.length; {k}++) {sum} = {sum} * {} + {row}[{k}];",
                ty.literal(3)
            )),
            self.keep(ty, Node::leaf(ty, sum)),
        ]
    }
}
