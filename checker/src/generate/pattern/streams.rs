//! Statements without loops that take elements from inputs to outputs.

use crate::generate::expression::{COMPARISONS, Want, cast};
use crate::generate::scope::Generator;
use crate::generate::statement::ATOMICS;
use crate::generate::tree::{Node, Type};

/// Another work-item's number for each, without a stride.
const SHUFFLED: &str = "(i ^ 5) < n ? i ^ 5 : i";

/// An array in which each work-item has several members.
struct Layout {
    element: String,
    /// The largest subscript.
    most: u64,
    /// Some of the members, as what follows the array's name.
    members: Vec<(Type, String)>,
}

impl Generator {
    /// Loads and stores with a stride: of scalars, of fields or of lanes.
    pub(super) fn interleaved(&mut self, ty: Type) -> Node {
        let (from, mut statements, mut values) = (self.layout(ty), Vec::new(), Vec::new());
        let source = self.new_input(from.element, ty);
        self.fit(&source, from.most);
        for (ty, member) in from.members {
            let name = self.name("v");
            statements
                .push(Node::statement(format!("{ty} {name} = #;"), [Node::leaf(ty, source.name.clone() + &member)]));
            values.push(Node::leaf(ty, name));
        }
        let to = self.layout(ty);
        let (out, operator) = (self.destination(to.element, to.most), self.pick(&["=", "=", "=", "+="]));
        for (position, (ty, member)) in to.members.into_iter().enumerate() {
            let operands = [values[position % values.len()].clone(), self.pick(&values)].map(|value| cast(ty, value));
            let guard = if self.percent(10) { self.pick(&["if (i % 3 != 1) ", "if (i + 5 < n) "]) } else { "" };
            let text = format!("{guard}{out}{member} {operator} # {} #;", self.pick(&["+", "*"]));
            statements.push(Node::statement(text, operands));
        }
        match self.percent(15) {
            true => Node::statement("if (#) {#}", [self.expression(Type::Bool, Want::SMALL), Node::block(statements)]),
            false => Node::scope(statements),
        }
    }

    fn layout(&mut self, ty: Type) -> Layout {
        let (last, count) = (self.shape.count - 1, self.random.u64(2..5));
        let (form, stride) = (self.random.u32(..10), self.pick(&[1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 8, 16]));
        let mut used: Vec<_> = (0..if form < 4 { count } else { stride }).collect();
        if self.percent(30) {
            self.random.shuffle(&mut used);
        }
        if self.percent(40) {
            used.drain(..self.random.u64(..used.len() as u64) as usize);
        }
        let (element, most, members) = match form {
            0 | 1 => {
                let lanes = used.iter().map(|&lane| (ty, format!("[i].{}", ["x", "y", "z", "w"][lane as usize])));
                (format!("{ty}{count}"), last, lanes.collect())
            }
            2 | 3 => {
                let types: Vec<_> =
                    (0..count).map(|_| if self.percent(75) { ty } else { self.number_type() }).collect();
                let fields = used.iter().map(|&field| (types[field as usize], format!("[i].f{field}")));
                (self.declare_struct(&types), last, fields.collect())
            }
            _ => {
                let item = self.pick(&["i", "i", "i", "i", "i", "n - 1 - i", SHUFFLED, SHUFFLED]);
                let id = format!("{}({item})", self.subscript_type());
                let start = self.shuffled([id, stride.to_string()]).join(" * ");
                let most = last * stride + used.iter().max().unwrap_or(&0);
                (ty.to_string(), most, used.iter().map(|member| (ty, format!("[{start} + {member}]"))).collect())
            }
        };
        Layout { element, most, members }
    }

    fn declare_struct(&mut self, fields: &[Type]) -> String {
        let name = self.name("Item");
        let fields: String = fields.iter().enumerate().map(|(at, ty)| format!("{ty} f{at};\n")).collect();
        self.declarations.push(Node::line(format!("struct {name} {{\n{fields}}}")));
        name
    }

    /// Copies between matrices, of which at least one is stored by columns.
    pub(super) fn transposition(&mut self, ty: Type) -> Node {
        let (shape, padding) = (self.shape, self.pick(&[0, 0, 1, 5]));
        let by_rows = ("y * w + x".to_owned(), shape.width * shape.height - 1);
        let row = self.pick(&["y", "y", "y", "h - 1 - y"]);
        let by_columns =
            (format!("x * (h + {padding}) + {row}"), (shape.width - 1) * (shape.height + padding) + shape.height - 1);
        let [(from, from_most), (to, to_most)] =
            self.pick(&[[&by_rows, &by_columns], [&by_columns, &by_rows], [&by_columns, &by_columns]]);
        let (mut value, stored) =
            (self.read(ty, from, *from_most), if self.percent(75) { ty } else { self.number_type() });
        if self.percent(30) {
            let (other, most) = self.pick(&[&by_rows, &by_columns]);
            value = Node::expression(ty, "(# - #)", [value, self.read(ty, other, *most)]);
        }
        let (out, operator) = (self.destination(stored, *to_most), self.pick(&["=", "=", "+="]));
        Node::statement(format!("{out}[{to}] {operator} #;"), [cast(stored, value)])
    }

    /// Atomics whose results are unused, on bins that depend on data, on the work-item or on nothing.
    pub(super) fn histogram(&mut self) -> Vec<Node> {
        let (ty, function, length) =
            (self.pick(&[Type::Int, Type::Uint]), self.pick(&ATOMICS), self.pick(&[1, 7, 256]));
        let (bins, last) = (self.buffer("bins", ty, length), self.shape.count - 1);
        let update = |_| {
            let bin = match self.random.u32(..4) {
                0 => Node::leaf(Type::Uint, self.pick(&["i", "0u"])),
                _ => self.read(Type::Uint, "i", last),
            };
            let guard = self.pick(&["", "", "if (i % 5 < 3) "]);
            let text = format!("{guard}Interlocked{function}(&{bins}[# % {length}], #);");
            Node::statement(text, [bin, self.read(ty, "i", last)])
        };
        (0..length.min(2)).map(update).collect()
    }

    /// Arithmetic on bytes or shorts, in their own type or a wider one.
    pub(super) fn small_integers(&mut self) -> Vec<Node> {
        let small =
            self.pick(&[Type::Uchar, Type::Uchar, Type::Uchar, Type::Uchar, Type::Char, Type::Ushort, Type::Short]);
        let ty = self.pick(&[small, small, Type::Uint, Type::Int]);
        let mut values = Vec::new();
        for _ in 0..self.random.u32(1..4) {
            let (array, shift) = (self.new_input(small.to_string(), small), self.pick(&[0, 0, 0, 1, 4]));
            self.fit(&array, self.shape.count - 1 + shift);
            values.push(cast(ty, Node::leaf(small, array.at(&format!("i + {shift}")))));
        }
        let mut statements = Vec::new();
        for _ in 0..self.random.u32(1..4) {
            let (value, stored) = (self.small_expression(ty, &values, 3), if self.percent(85) { small } else { ty });
            statements.push(self.assign(cast(stored, value)));
        }
        // An edge filter, whose sums may or may not fit signed shorts.
        if self.percent(60) {
            let [near, far] = [(); 2].map(|()| self.pick(&[1, 2, 3, 64, 127, 129]));
            let taps = [(); 4].map(|()| cast(Type::Int, self.pick(&values)));
            let edge = Node::expression(Type::Int, format!("(# + # * {near} - # * {far} - #)"), taps);
            statements.push(self.assign(edge));
        }
        statements
    }

    fn small_expression(&mut self, ty: Type, values: &[Node], depth: u32) -> Node {
        if depth == 0 || self.percent(10) {
            return self.pick(values);
        }
        let constant = ty.literal(
            self.pick(&[1, 2, 3, 15, 100, 126, 127]) + if ty == Type::Char { 0 } else { self.pick(&[0, 0, 1, 128]) },
        );
        let comparison = self.pick(&COMPARISONS);
        let text = match self.random.u32(..12) {
            0..=3 => format!("(# {} #)", self.pick(&["+", "+", "+", "-", "&", "|", "^"])),
            4..=6 => format!("(# {} {constant})", self.pick(&["+", "-", "*", "&", "&", "|", "^"])),
            7 | 8 => format!("(# {} {}u)", self.pick(&["<<", ">>", ">>"]), self.random.u32(..10)),
            9 => format!("(# {comparison} {} ? # : #)", self.pick(&["#", &constant])),
            10 => format!("((# {comparison} {constant}) {} (# < #) ? {constant} : #)", self.pick(&["&&", "||", "!="])),
            _ => self.pick(&["min(#, #)", "max(#, #)", "(# * #)"]).into(),
        };
        let depth = if text.contains('?') { depth.min(2) } else { depth };
        let operands: Vec<_> = text.matches('#').map(|_| self.small_expression(ty, values, depth - 1)).collect();
        Node::expression(ty, text, operands)
    }
}
