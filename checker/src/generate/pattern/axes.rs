//! Kernels that have other axes than their launch: an outer loop, or the digits of a flat id.

use crate::generate::scope::Generator;
use crate::generate::tree::{Node, Type};

/// The most work-items that fill a square matrix.
const MAX_SQUARE: u64 = 140;

impl Generator {
    /// The number of the work-item, perhaps computed from its group.
    fn own_number(&mut self, index: Type) -> String {
        match self.shape.dimensions == 1 && self.percent(40) {
            true => self.pick(&[
                format!("{index}(bix() * lsx() + lix())"),
                format!("({index}(lix()) + {index}(lsx()) * {index}(bix()))"),
            ]),
            false => format!("{index}(i)"),
        }
    }

    /// An outer loop over sums. Its iterations are independent, or nearly so, or only with some arguments.
    pub(super) fn nest(&mut self, ty: Type) -> Node {
        let (index, count) = (self.subscript_type(), self.shape.count);
        let [p, q, k, sum] = ["p", "q", "k", "sum"].map(|prefix| self.name(prefix));
        let is_square = count <= MAX_SQUARE && self.most_trips(count) > 0 && self.percent(70);
        let length = if is_square { count } else { self.pick(&[5, 16, 17, 21]).min(self.most_trips(1)).max(1) };
        let trips = self.pick(&[3, 9, 33]).min(self.most_trips(length)).max(1);
        let (own, m, depth) = (self.own_number(index), self.constant_or_size(index, length), self.size(index, trips));
        let out = self.destination(ty, count * (length + 1) * 3);
        let terms = [
            self.read(ty, &format!("{p} * {depth} + {k}"), count * trips),
            self.read(ty, &format!("{k} * {m} + {q}"), trips * length + length),
        ];
        let row = format!("{p} * ({m} + 1) * 3");
        let (mut range, mut before) = (format!("0; {q} < {m}; {q}++"), String::new());
        let (mut inner, mut after) = (String::new(), format!("{out}[{row} + {q}] = {sum};"));
        match self.random.u32(..8) {
            0..6 if is_square => {
                let (above, below) = (format!("{p} + 1; {q} < {m}; {q}++"), format!("0; {q} <= {p}; {q}++"));
                range = self.pick(&[format!("{p}; {q} < {m}; {q}++"), above, below]);
                before = self.pick(&[String::new(), format!("{out}[{p} * {m} + {p}] = {ty}(1);\n")]);
                after = format!("{out}[{p} * {m} + {q}] = {sum};\n{out}[{q} * {m} + {p}] = {out}[{p} * {m} + {q}];");
            }
            0 => after = format!("{out}[{q} * {index}(n) + {p}] += {sum};"),
            1 => after = format!("{out}[{row} + {q} + 1] = {out}[{row} + {q}] + {sum};"),
            2 | 3 => {
                let stride = self.random.u64(..4);
                let stride = self.constant_or_size(index, stride);
                after = format!("{out}[{row} + {q} * {stride}] = {sum};\n{out}[{row} + {q} * {stride} + 1] += {sum};");
            }
            4 => {
                let (place, step) = (self.pick(&["0", "1", &m]), self.pick(&[1, 2, 3]));
                (range, before) =
                    (format!("1; {q} < {m}; {q} += {step}"), format!("{out}[{row} + {place}] = {ty}(1);\n"));
            }
            5 => (inner, after) = (format!("{out}[{row} + {q}] += {sum};\n"), String::new()),
            _ => {}
        }
        let text = format!(
            "{index} {p} = {own};\n{before}for ({index} {q} = {range}) {{\n{ty} {sum} = {ty}(0);\n\
             for ({index} {k} = 0; {k} < {depth}; {k}++) {{\n{sum} += # * #;\n{inner}}}\n{after}\n}}"
        );
        Node::statement(text, terms)
    }

    /// A product that adds to a whole row in each step. Loops may clear and scale the row, or read a neighbour in it.
    pub(super) fn row_updates(&mut self, ty: Type) -> Node {
        let (index, count) = (self.subscript_type(), self.shape.count);
        let [p, q, k, factor] = ["p", "q", "k", "factor"].map(|prefix| self.name(prefix));
        let length = self.pick(&[5, 17, 21, 33]).min(self.most_trips(1)).max(1);
        let trips = self.pick(&[0, 3, 17, 33]).min(self.most_trips(length));
        let (own, m, depth) = (self.own_number(index), self.size(index, length), self.size(index, trips));
        let out = self.destination(ty, count * (length + 1));
        let terms = [
            self.read(ty, &format!("{p} * {depth} + {k}"), count * trips),
            self.read(ty, &format!("{k} * {m} + {q}"), trips * length + length),
        ];
        let at = |column: &str| format!("{out}[{p} * ({m} + 1) + {column}]");
        let (cell, each) = (at(&q), format!("for ({index} {q} = 0; {q} < {m}; {q}++)"));
        let before = self.pick(&[String::new(), format!("{each} {cell} = {ty}(1);"), format!("{} = {ty}(2);", at(&m))]);
        let source = self.pick(&[cell.clone(), cell.clone(), cell.clone(), at(&format!("{q} + 1")), at("0")]);
        let after = self.pick(&[
            String::new(),
            format!("{each} {cell} *= {ty}(3);"),
            format!("{each} {cell} += {};", at(&format!("({m} - 1 - {q})"))),
        ]);
        let text = format!(
            "{index} {p} = {own};\n{before}\nfor ({index} {k} = 0; {k} < {depth}; {k}++) {{\n{ty} {factor} = #;\n\
             {each} {cell} = {source} + {factor} * #;\n}}\n{after}"
        );
        Node::statement(text, terms)
    }

    /// A batch of matrix products whose row, column and batch are digits of the work-item's number.
    pub(super) fn flat_product(&mut self, ty: Type) -> Node {
        let (index, count, trips) = (self.subscript_type(), self.shape.count, self.trip_count(1));
        let [id, column, row, batch, k, sum] = ["id", "column", "row", "batch", "k", "sum"].map(|it| self.name(it));
        let columns = self.pick(&[16, 16, 17, 19]).min(count);
        let rows = self.pick(&[16, 16, 17]).min(count / columns);
        let batches = count / (rows * columns);
        let [w, h, b] = [columns, rows, batches].map(|size| self.constant_or_size(index, size));
        let (own, depth, out) = (self.own_number(index), self.size(index, trips), self.destination(ty, count - 1));
        let mut digits = self.pick(&[
            [format!("{id} % {w}"), format!("{id} / {w} % {h}"), format!("{id} / ({w} * {h})")],
            [format!("{id} - {id} / {w} * {w}"), format!("{id} % ({h} * {w}) / {w}"), format!("{id} / {w} / {h}")],
        ]);
        if self.percent(25) {
            digits.swap(1, 2);
        }
        let guard = self.pick(&[format!("{id} < {b} * {h} * {w}"), format!("{id} / ({w} * {h}) < {b}")]);
        let inner_guard = self.pick(&[String::new(), format!("if ({column} <= {row}) ")]);
        let most = (rows.max(batches) + 1).pow(2).max(columns) * (trips + 1) * 2;
        let terms = [
            self.read(ty, &format!("({batch} * {h} + {row}) * {depth} + {k}"), most),
            self.read(ty, &format!("{k} * {w} + {column} + {batch}"), most),
        ];
        let [x, y, z] = digits;
        let text = format!(
            "{index} {id} = {own};\nif ({guard}) {{\n{index} {column} = {x};\n{index} {row} = {y};\n\
             {index} {batch} = {z};\n{inner_guard}{{\n{ty} {sum} = {ty}(0);\n\
             for ({index} {k} = 0; {k} < {depth}; {k}++) {{\n{sum} += # * #;\n}}\n{out}[{id}] = {sum};\n}}\n}}"
        );
        Node::statement(text, terms)
    }
}
