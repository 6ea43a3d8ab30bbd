//! Products that matrix units take: of bytes, or of small whole numbers as halves, for which every order is exact.

use crate::generate::scope::Generator;
use crate::generate::tree::{Node, Type};

/// Starts the name of each buffer of such halves.
pub(in crate::generate) const WHOLE_NUMBERS: &str = "whole";

impl Generator {
    pub(super) fn narrow_product(&mut self) -> Node {
        let half = self.pick(&[Type::Half, Type::Bfloat]);
        let bytes = [(); 2].map(|()| self.pick(&[Type::Char, Type::Uchar]));
        // Other floats in the kernel would be free to fuse.
        let (types, ty) =
            if self.is_bare() && self.percent(60) { ([half; 2], Type::Float) } else { (bytes, Type::Int) };
        let (index, k, sum, shape) = (self.subscript_type(), self.name("k"), self.name("sum"), self.shape);
        let trips = self.pick(&[0, 8, 40, 64, 72, 129, 200]).min(self.most_trips(1));
        let (first, end) = (self.pick(&[0, 0, 0, 1, 8]), self.size(index, trips));
        let [a, b] = [(types[0], "y", shape.height), (types[1], "x", shape.width)].map(|(element, id, extent)| {
            let (own, is_by_rows) = (format!("{index}({id})"), self.percent(50));
            let ([major, minor], [lines, length]) =
                if is_by_rows { ([&own, &k], [extent, trips]) } else { ([&k, &own], [trips, extent]) };
            let pitch = if self.percent(60) { length.next_multiple_of(16) } else { length + self.random.u64(..3) };
            let (skipped, stride) = (self.pick(&[0, 0, 0, 3, 16]), self.pick(&[1, 1, 1, 1, 2]));
            let needed = stride * (lines.saturating_sub(1) * pitch + length.saturating_sub(1)) + skipped + 1;
            let length = needed - u64::from(needed > 1 && self.takes_risk());
            let (array, pitch) = (self.factors(element, length), self.constant_or_size(index, pitch));
            format!("{ty}({array}[({major} * {pitch} + {minor}) * {stride} + {skipped}])")
        });
        let ([a, b], out) = (self.shuffled([a, b]), self.destination(ty, shape.count - 1));
        let start = self.pick(&[ty.literal(0), ty.literal(7), format!("{ty}(x + 2 * y)")]);
        let guard = self.pick(&["", "", "if (x > 2) ", "if (x <= y) "]);
        Node::line(format!(
            "{guard}{{\n{ty} {sum} = {start};\nfor ({index} {k} = {first}; {k} < {end}; {k}++) {{\n{sum} += {a} * {b};\n}}\n\
             {out}[i] = max({sum}, {ty}(-50));\n}}"
        ))
    }

    fn factors(&mut self, element: Type, length: u64) -> String {
        if !element.is_float() {
            return self.buffer("bytes", element, length);
        }
        let values: Vec<_> = (0..length).map(|_| self.random.i8(-4..5).to_string()).collect();
        let name = self.name(WHOLE_NUMBERS);
        self.parameter(format!("device {element}[]"), &name, format!("[{}]", values.join(",")));
        name
    }
}
