//! Values at the limits of their types, and the ways in which they reach a kernel.

use super::scope::Generator;
use super::tree::{Node, Type};

/// A launch of up to this many work-items gets a listed value for each.
const MOST_LISTED: u64 = 80;

/// Where rounding ties, where a narrower float overflows, and where a conversion to an integer saturates.
#[rustfmt::skip]
const THRESHOLDS: [f64; 22] = [
    0.5, 0.999, 1.5, 2.5, 127.5, 128.0, 129.0, 255.5, 256.0, 257.0, 32767.5, 32768.0, 65504.0, 65520.0, 65536.0,
    16777217.0, 2147483520.0, 2147483648.0, 2147483904.0, 4294967296.0, 9223372036854775808.0, 18446744073709551616.0,
];

impl Generator {
    /// An integer near 0, near a limit of its type, or near a limit of a narrower type.
    pub(super) fn edge_integer(&mut self, ty: Type) -> i128 {
        let (least, most) = ty.limits();
        let centre = match self.random.u32(..10) {
            0 | 1 => least,
            2..=4 => most,
            5 | 6 => 0,
            7 => 1 << (ty.bits() - 1),
            _ => self.pick(&[1, 1, -1]) * (1 << self.pick(&[7, 8, 15, 16, 24, 31, 32, 53]).min(ty.bits() - 2)),
        };
        (centre + self.pick(&[0, 0, 0, 1, -1, 2, -3])).clamp(least, most)
    }

    /// The digits of a number that is special in some way, as both WSL and `--arg` read them.
    pub(super) fn edge(&mut self, ty: Type) -> String {
        if !ty.is_float() {
            return self.edge_integer(ty).to_string();
        }
        let (tiny, huge) = ty.float_limits();
        let (sign, threshold) = (self.pick(&["", "", "-"]), self.pick(&THRESHOLDS));
        match self.random.u32(..10) {
            0 => "NAN".into(),
            1..=4 if ty != Type::Half || threshold <= 65504.0 => format!("{sign}{threshold:.3}"),
            _ => format!("{sign}{}", self.pick(&["0.0", "0.0", "1.0", "1.0", "INFINITY", tiny, huge])),
        }
    }

    /// The work-item's element of a new input, which has these values among other special ones.
    pub(super) fn listed(&mut self, ty: Type, mut values: Vec<String>) -> String {
        if ty.is_float() {
            values.extend(["NAN", "NAN", "NAN", "INFINITY", "-INFINITY", "0.0", "-0.0"].map(String::from));
        }
        let (name, count) = (self.name("edges"), self.shape.count);
        let length = if count <= MOST_LISTED { count } else { self.pick(&[29, 31, 37]) };
        while values.len() < length as usize {
            values.push(self.edge(ty));
        }
        self.random.shuffle(&mut values);
        self.parameter(format!("device {ty}[]"), &name, format!("[{}]", values[..length as usize].join(",")));
        if length == count { format!("{name}[i]") } else { format!("{name}[i % {length}]") }
    }

    /// A constant that shows as one only after inlining, and perhaps after folding branches or promoting memory.
    pub(super) fn veiled(&mut self, ty: Type, literal: &str) -> String {
        let name = self.name("constant");
        let (parameters, body, arguments) = self.pick(&[
            (String::new(), format!("return {literal};"), String::new()),
            (format!("{ty} value"), "return value;".into(), literal.into()),
            (format!("{ty} value"), "return value;".into(), literal.into()),
            ("bool c".into(), format!("if (c) return {literal};\nreturn {ty}();"), "true".into()),
            (format!("{ty} value"), format!("{ty}[2] pair;\npair[1] = value;\nreturn pair[1];"), literal.into()),
        ]);
        self.declarations.push(Node::line(format!("{ty} {name}({parameters}) {{\n{body}\n}}")));
        format!("{name}({arguments})")
    }

    /// A value that is known to the front end, or to the passes, or only at the launch.
    pub(super) fn known_sometime(&mut self, ty: Type, value: impl ToString) -> String {
        let value = value.to_string();
        match self.random.u32(..10) {
            0 | 1 => self.size(ty, value),
            2 | 3 => self.veiled(ty, &ty.literal(value)),
            _ => ty.literal(value),
        }
    }
}
