//! Loops in which each work-item goes its own way.

use crate::generate::expression::{Want, cast};
use crate::generate::scope::Generator;
use crate::generate::tree::{Node, Type};

impl Generator {
    /// Lookups in a table, each at a place that the last one gave.
    pub(super) fn chase(&mut self, ty: Type, sum: &str) -> Node {
        let (k, trips) = (self.name("k"), self.random.u64(..40));
        let (limit, entry) = (self.size(ty, trips), self.read(ty, &format!("({sum} ^ i) & 15"), 15));
        let step = Node::statement(format!("{sum} = # ^ ({sum} >> 4);"), [entry]);
        Node::statement(format!("for (uint {k} = 0; {k} < {limit} + (i & 1); {k}++) {{#}}"), [step])
    }

    /// Steps through an array until an element has some bits, or the counter says so.
    pub(super) fn search(&mut self, ty: Type, sum: &str) -> Node {
        let (k, index, trips) = (self.name("k"), self.subscript_type(), self.trip_count(3).min(70));
        let (limit, step, mask) = (self.size(index, trips), self.pick(&[1, 1, 3]), self.pick(&[1, 15, 63]));
        let subscript = match self.percent(70) {
            true => format!("{index}(i) + {k} * {step}"),
            false => format!("{index}(i) + ({limit} - 1 - {k}) * {step}"),
        };
        let (element, most) =
            (self.pick(&[Type::Uint, Type::Uchar]), self.shape.count - 1 + trips.saturating_sub(1) * step);
        let length = most + u64::from(most == 0 || !self.takes_risk());
        let found = format!("{}[{subscript}]", self.buffer("items", element, length));
        let ends = match self.percent(80) {
            true => format!("(uint({found}) & {mask}) == i % 2"),
            false => format!("{k} == {limit} - {}", self.pick(&[1, 2])),
        };
        let statements =
            self.shuffled([format!("if ({ends}) break;"), format!("{sum} += {ty}({found} & {element}(7));")]);
        Node::line(format!("for ({index} {k} = 0; {k} < {limit}; {k}++) {{\n{}\n}}", statements.join("\n")))
    }

    /// Each work-item reads a few neighbouring bytes or shorts, from anywhere in a word. It may weigh some of them.
    pub(super) fn run(&mut self, ty: Type, sum: &str) -> Node {
        let (k, element) = (self.name("k"), self.pick(&[Type::Uchar, Type::Char, Type::Ushort, Type::Short]));
        let (count, apart, first) = (self.random.u64(7..17), self.random.u64(1..12), self.random.u64(..4));
        let length = (self.shape.count - 1) * apart + first + count - u64::from(self.takes_risk());
        let (items, apart) = (self.buffer("items", element, length), self.size(Type::Uint, apart));
        let term = format!("{ty}(uchar({items}[i * {apart} + {k} + {first}] >> {k} % 8) >> 1)");
        let (own, weighs) = (self.name("own"), self.percent(20));
        let (before, step) = match weighs {
            true => (
                format!("float {own} = float(i % 9);\n"),
                format!("if ({term} > {ty}(50)) {sum} += {ty}(uchar(12.0 / sqrt({own} + 1.0)));"),
            ),
            false => (String::new(), format!("{sum} += {term};")),
        };
        Node::line(format!("{before}for (uint {k} = 0; {k} < {count}; {k}++) {{\n{step}\n}}"))
    }

    /// A loop whose subscripts would leave the array, if it did not stop or skip.
    pub(super) fn walk(&mut self, ty: Type, sum: &str) -> Node {
        let (array, k, (start, _)) = (self.input(ty), self.name("k"), self.affine(Want::ANY));
        let (length, trips) = (array.length_text(), self.random.u32(2..24));
        let subscript = format!("{start} + {k} * {}", self.pick(&["1", "3", "w", "n", "wrap"]));
        let counted = format!("for (uint {k} = 0; {k} < {trips}; {k}++) {{\n");
        let (text, subscript) = match self.random.u32(..4) {
            _ if self.takes_risk() => (counted, subscript),
            0 => (format!("for (uint {k} = i; {k} < min({length}, n * {trips}); {k} += n) {{\n"), k),
            1 => (format!("{counted}if ({subscript} >= {length}) break;\n"), subscript),
            _ => (format!("{counted}if ({subscript} < {length}) "), subscript),
        };
        Node::statement(format!("{text}{sum} += #;\n}}"), [cast(ty, Node::leaf(array.ty, array.at(&subscript)))])
    }

    /// Each work-item reads a row of its own, and may write another.
    pub(super) fn row_walk(&mut self, ty: Type, sum: &str) -> Node {
        let (k, index, trips) = (self.name("k"), self.subscript_type(), self.trip_count(4));
        let (limit, padding) = (self.size(index, trips), self.pick(&[0, 0, 0, 3]));
        let pitch = if padding == 0 { limit.clone() } else { self.constant_or_size(index, trips + padding) };
        // The counter is the subscript itself, or the column.
        let (row, is_subscript) = (format!("{index}(i) * {pitch}"), self.percent(25));
        let (subscript, column, origin) = match is_subscript {
            true => (k.clone(), format!("{k} - {row}"), format!("{row} + ")),
            false => (format!("{row} + {k}"), k.clone(), String::new()),
        };
        let most = ((self.shape.count - 1) * (trips + padding) + trips).saturating_sub(1);
        let own = self.read(ty, &subscript, most);
        let mut body = vec![match self.random.u32(..4) {
            0 => Node::statement(format!("{sum} += # * #;"), [own, self.read(ty, &column, trips)]),
            1 => Node::statement(format!("{sum} = # - {sum} * #;"), [own, self.read(ty, &subscript, most)]),
            2 => Node::statement(format!("{sum} = max({sum}, #);"), [own]),
            _ => Node::statement(format!("{sum} += #;"), [own]),
        }];
        if self.percent(45) {
            let (out, operator) = (self.destination(ty, most), self.pick(&["=", "=", "=", "+="]));
            body.insert(self.pick(&[0, 1]), Node::line(format!("{out}[{subscript}] {operator} {sum};")));
        }
        let start = self.pick(&[0, 0, 0, 1, 5]);
        let header = format!("for ({index} {k} = {origin}{start}; {k} < {origin}{limit}; {k}++) {{#}}");
        Node::statement(header, [Node::block(body)])
    }

    /// A loop whose number of iterations depends on the work-item's data.
    pub(super) fn iteration(&mut self, ty: Type, sum: &str) -> Node {
        let (v, k, trips) = (self.name("v"), self.name("k"), self.trip_count(3).min(100));
        let (limit, last) = (self.constant_or_size(Type::Uint, trips), self.shape.count - 1);
        let (seeds, table) = (self.new_input("uint".into(), Type::Uint), self.new_input("uint".into(), Type::Uint));
        self.fit(&seeds, last);
        let (seed, entry) = (seeds.at("i"), table.at(&format!("{v} % {}", table.length_text())));
        let term = match self.random.u32(..3) {
            0 => self.read(ty, &format!("i + {k}"), last + trips),
            1 => self.read(ty, &format!("{v} % 97 + {k}"), 96 + trips),
            _ => cast(ty, Node::leaf(Type::Uint, format!("({v} & 15)"))),
        };
        let mut body = vec![Node::statement(format!("{sum} += #;"), [term])];
        let (start, goes_on, next) = self.pick(&[
            (format!("{seed} % 1000"), format!("{v} > 1"), format!("{v} % 2 == 0 ? {v} / 2 : 3 * {v} + 1")),
            (seed.clone(), format!("{v} != 0"), format!("{v} & ({v} - 1)")),
            (format!("{seed} >> 12"), format!("{v} != 0"), format!("(i + 832040) % {v}")),
            (seed.clone(), format!("{v} % 8 != 0"), entry),
            (
                "0u".into(),
                format!("asfloat({v}) < 2.0"),
                format!("asuint(asfloat({v}) * asfloat({v}) + float({seed} % 512) / 1000.0)"),
            ),
        ]);
        if self.percent(25) {
            let condition = self.expression(Type::Bool, Want::SMALL);
            body.push(Node::statement("if (#) break;", [condition]));
        }
        let (both, step) = (format!("{k} < {limit} && {goes_on}"), format!("{v} = {next};"));
        let text = self.pick(&[
            format!("while ({both}) {{#{step}\n{k}++;\n}}"),
            format!("for (; {k} < {limit}; {k}++) {{\nif (!({goes_on})) break;#{step}\n}}"),
            format!("if ({both}) do {{#{step}\n{k}++;\n}} while ({both});"),
            format!("for (; {k} < {seed} % ({limit} + 1); {k}++) {{#}}"),
            format!("for ({k} = {seed} % 8; {k} < min({seed} >> 27, {limit}); {k}++) {{\nif (!({goes_on})) continue;#{step}\n}}"),
        ]);
        let repetition = Node::statement(format!("uint {v} = {start};\nuint {k} = 0;\n{text}"), [Node::block(body)]);
        Node::scope(vec![repetition, self.assign(Node::leaf(Type::Uint, format!("({v} + {k})")))])
    }
}
