//! How types, strings and symbols are written in the IR.
//!
//! Behind a reference, a struct that holds references is always written as `!hat.opaque`. That cuts every cycle and
//! gives each type one spelling. Accesses cast the reference to its open form first.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use super::list;
use crate::*;

/// Whether integers are signless, or as the host sees them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Signs {
    Signless,
    Host,
}

pub(super) struct Speller<'a> {
    structs: &'a [Struct],
    holds_references: Vec<OnceCell<bool>>,
    aliases: RefCell<Aliases>,
}

#[derive(Default)]
struct Aliases {
    by_struct: HashMap<(StructId, Signs), String>,
    by_definition: HashMap<String, String>,
    text: String,
}

impl<'a> Speller<'a> {
    pub fn new(structs: &'a [Struct]) -> Self {
        Self { structs, holds_references: vec![OnceCell::new(); structs.len()], aliases: RefCell::default() }
    }

    /// The definitions of the aliases that were used.
    pub fn into_aliases(self) -> String {
        let text = self.aliases.into_inner().text;
        if text.is_empty() { text } else { text + "\n" }
    }

    pub fn spell(&self, ty: &Type) -> String {
        self.write(ty, Signs::Signless, false)
    }

    /// A reference with its element spelled out, as ops that access it need.
    pub fn open(&self, reference: &Type) -> String {
        self.reference(reference, Signs::Signless, false)
    }

    /// The type with unsigned integers marked, if it has any.
    pub fn for_host(&self, ty: &Type) -> Option<String> {
        Some(self.write(ty, Signs::Host, false)).filter(|host| *host != self.spell(ty))
    }

    fn write(&self, ty: &Type, signs: Signs, is_behind_reference: bool) -> String {
        match ty {
            Type::Unit => "()".into(),
            Type::Scalar(scalar) | Type::Newtype(_, scalar) => scalar_name(*scalar, signs),
            Type::Vector(scalar, lanes) => format!("vector<{lanes}x{}>", scalar_name(*scalar, signs)),
            Type::Matrix(scalar, rows, columns) => {
                format!("!hat.array<{rows} x vector<{columns}x{}>>", scalar_name(*scalar, signs))
            }
            Type::Array(element, length) => {
                format!("!hat.array<{length} x {}>", self.write(element, signs, is_behind_reference))
            }
            Type::Struct(id) if is_behind_reference && self.holds_references(ty) => {
                format!("!hat.opaque<{}>", quoted(&self.structs[id.0].name))
            }
            Type::Struct(id) => self.alias(*id, signs),
            Type::Reference(..) => self.reference(ty, signs, true),
        }
    }

    fn reference(&self, ty: &Type, signs: Signs, may_hide: bool) -> String {
        let Type::Reference(kind, element, space) = ty else { panic!("the operand is a reference") };
        let (element, space) = (self.write(element, signs, may_hide), space.name());
        match kind {
            Reference::Pointer => format!("!hat.ptr<{element}, {space}>"),
            Reference::Slice => format!("!hat.ref<{element}, {space}>"),
            Reference::View2d => format!("!hat.view2d<{element}, {space}>"),
            Reference::Buffer(header) => format!("!hat.buffer<{}, {element}, {space}>", self.alias(*header, signs)),
        }
    }

    fn holds_references(&self, ty: &Type) -> bool {
        match ty {
            Type::Reference(..) => true,
            Type::Array(element, _) => self.holds_references(element),
            Type::Struct(id) => *self.holds_references[id.0]
                .get_or_init(|| self.structs[id.0].fields.iter().any(|(_, field)| self.holds_references(field))),
            _ => false,
        }
    }

    fn alias(&self, id: StructId, signs: Signs) -> String {
        if let Some(alias) = self.aliases.borrow().by_struct.get(&(id, signs)) {
            return alias.clone();
        }
        let Struct { name, fields } = &self.structs[id.0];
        let fields = fields.iter().map(|(name, ty)| format!("{}: {}", quoted(name), self.write(ty, signs, false)));
        let definition = format!("!hat.struct<{}>", list(std::iter::once(quoted(name)).chain(fields)));
        let Aliases { by_struct, by_definition, text } = &mut *self.aliases.borrow_mut();
        let number = by_definition.len();
        let alias = by_definition.entry(definition).or_insert_with_key(|definition| {
            let alias = format!("!{}_{number}", if is_bare(name) { name } else { "struct" });
            text.push_str(&format!("{alias} = {definition}\n"));
            alias
        });
        by_struct.insert((id, signs), alias.clone());
        alias.clone()
    }
}

fn scalar_name(scalar: Scalar, signs: Signs) -> String {
    let prefix = match scalar {
        Scalar::BF16 => "bf",
        _ if scalar.is_float() => "f",
        _ if scalar.is_unsigned() && signs == Signs::Host => "ui",
        _ => "i",
    };
    format!("{prefix}{}", scalar.bits())
}

fn is_bare(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A string literal that reads back as exactly this text.
pub(super) fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

pub(super) fn symbol(name: &str) -> String {
    if is_bare(name) { format!("@{name}") } else { format!("@{}", quoted(name)) }
}

/// The word that tells a `hat` op how to read an integer.
pub(super) fn sign(scalar: Scalar) -> &'static str {
    if scalar.is_signed() { "signed" } else { "unsigned" }
}
