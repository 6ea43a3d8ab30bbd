//! Top-level types and constants. Each is checked when it is first used, so their order is free.

use super::*;
use crate::ast::DefinitionKind;

pub(super) struct Global<'a> {
    source: &'a ast::Definition<'a>,
    state: State,
}

enum State {
    Unchecked,
    Checking,
    Checked(Outcome<Meaning>),
}

#[derive(Clone)]
pub(super) enum Meaning {
    Type(Type),
    Value(Binding),
}

pub(super) struct StructSource<'a> {
    pub name: Name<'a>,
    pub fields: &'a [ast::Field<'a>],
    /// The position of each field whose type is valid.
    pub positions: HashMap<&'a str, usize>,
    progress: Progress,
}

#[derive(Clone, Copy)]
enum Progress {
    NotYet,
    Started,
    Done,
}

/// The expressions that replace the values of constants. The last one for a name holds.
pub(super) fn overrides<'a>(
    file: &ast::File,
    defines: &'a [(String, String)],
    problems: &mut Vec<Problem>,
) -> HashMap<&'a str, ast::Expr<'a>> {
    let constants =
        file.definitions.iter().filter(|definition| matches!(definition.kind, DefinitionKind::Constant(..)));
    let mut overrides = HashMap::new();
    for (name, value) in defines {
        let Some(constant) = constants.clone().find(|constant| constant.name.text == name) else {
            let known = Vec::from_iter(constants.clone().take(20).map(|constant| constant.name.text)).join(", ");
            let known = if known.is_empty() { "it has none".into() } else { format!("it has {known}") };
            problems.push(Problem::new(
                format!("cannot define `{name}`: the file has no such constant; {known}"),
                Span::NONE,
            ));
            continue;
        };
        let first = problems.len();
        overrides.extend(crate::parse::expression(value, problems).map(|value| (name.as_str(), value)));
        blame_override(&mut problems[first..], constant.name);
    }
    overrides
}

/// Moves problems in the text of an override, which is not in the file, to its constant.
fn blame_override(problems: &mut [Problem], constant: Name) {
    for problem in problems {
        *problem =
            Problem::new(format!("in the value defined for `{}`: {}", constant.text, problem.message), constant.span);
    }
}

/// A value of literals with all its parts at one place.
fn relocated(value: Expr, at: Location) -> Expr {
    let kind = match value.kind {
        ExprKind::Construct(parts) => ExprKind::Construct(parts.into_iter().map(|part| relocated(part, at)).collect()),
        kind => kind,
    };
    kind.typed(value.ty, at)
}

impl<'a> Checker<'a, '_> {
    pub(super) fn definitions(&mut self) {
        let definitions = &self.file.definitions;
        self.distinct("definition of", definitions.iter().map(|definition| definition.name));
        for source in definitions {
            let (name, mut state) = (source.name, State::Unchecked);
            if self.refuse_builtin_type(name).is_err() || self.globals.contains_key(name.text) {
                continue;
            }
            if let DefinitionKind::Struct(fields) = &source.kind {
                state = State::Checked(Ok(Meaning::Type(Type::Struct(StructId(self.structs.len())))));
                self.structs.push(Struct { name: name.text.into(), fields: Vec::new() });
                self.struct_sources.push(StructSource {
                    name,
                    fields,
                    positions: HashMap::new(),
                    progress: Progress::NotYet,
                });
            }
            self.globals.insert(name.text, Global { source, state });
        }
        for source in definitions {
            self.global(source.name);
        }
        for id in 0..self.structs.len() {
            let _ = self.fields(StructId(id), self.struct_sources[id].name.span);
        }
        self.check_layouts();
    }

    pub(super) fn global_span(&self, name: &str) -> Option<Span> {
        self.globals.get(name).map(|global| global.source.name.span)
    }

    /// What a top-level name stands for, if it is defined.
    pub(super) fn global(&mut self, name: Name) -> Option<Outcome<Meaning>> {
        let global = self.globals.get_mut(name.text)?;
        let source = global.source;
        match &global.state {
            State::Checked(meaning) => return Some(meaning.clone()),
            State::Checking => {
                let what = if matches!(source.kind, DefinitionKind::Constant(..)) { "constant" } else { "type" };
                let message = format!("recursive {what}: `{}` is defined in terms of itself", name.text);
                return Some(Err(self.error(message, name.span)));
            }
            State::Unchecked => global.state = State::Checking,
        }
        let meaning = self.deeper(name.span, |this| match &source.kind {
            DefinitionKind::Typedef(ty) => this.ty(ty).map(Meaning::Type),
            DefinitionKind::Enum(base, members) => this.enumeration(source.name, base.as_ref(), members),
            DefinitionKind::Constant(ty, value) => this.global_constant(source.name, ty, value),
            DefinitionKind::Struct(_) => unreachable!("a struct has its meaning from the start"),
        });
        self.globals.insert(source.name.text, Global { source, state: State::Checked(meaning.clone()) });
        Some(meaning)
    }

    /// Gives a struct its fields, unless it has them.
    pub(super) fn fields(&mut self, id: StructId, used: Span) -> Outcome<()> {
        let StructSource { name, fields, progress, .. } = self.struct_sources[id.0];
        match progress {
            Progress::Done => return Ok(()),
            Progress::Started => {
                return Err(self.error(format!("recursive type: `{}` is defined in terms of itself", name.text), used));
            }
            Progress::NotYet => self.struct_sources[id.0].progress = Progress::Started,
        }
        self.distinct("field", fields.iter().map(|field| field.name));
        for field in fields {
            if let Ok(ty) = self.value_type(&field.ty) {
                self.struct_sources[id.0].positions.insert(field.name.text, self.structs[id.0].fields.len());
                self.structs[id.0].fields.push((field.name.text.into(), ty));
            }
        }
        self.struct_sources[id.0].progress = Progress::Done;
        Ok(())
    }

    fn global_constant(&mut self, name: Name, ty: &'a ast::Type, value: &'a ast::Expr) -> Outcome<Meaning> {
        let ty = self.value_type(ty)?;
        let mut value = self.constant_value(value, &ty)?;
        if let Some(source) = self.overrides.get(name.text) {
            let (first, warnings) = (self.problems.len(), self.warnings.len());
            let replacement = self.constant_value(source, &ty);
            blame_override(&mut self.problems[first..], name);
            blame_override(&mut self.warnings[warnings..], name);
            value = relocated(replacement?, value.at);
        }
        Ok(Meaning::Value(Binding::Constant(value.into())))
    }

    fn enumeration(
        &mut self,
        name: Name<'a>,
        base: Option<&'a ast::Type>,
        members: &'a [ast::Declarator],
    ) -> Outcome<Meaning> {
        let scalar = match base.map(|base| (self.ty(base), base.span)) {
            None => Scalar::I32,
            Some((ty, span)) => match ty? {
                Type::Scalar(scalar) if scalar.is_integer() => scalar,
                ty => {
                    return Err(
                        self.error(format!("an enum's base must be an integer type, not `{}`", self.show(&ty)), span)
                    );
                }
            },
        };
        self.distinct("member", members.iter().map(|member| member.name));
        let (mut by_name, mut by_value, mut next) = (HashMap::new(), HashMap::new(), 0);
        for ast::Declarator { name: member, value } in members {
            if let Some(value) = value {
                next = scalar.decode_integer(self.constant_of(value, &scalar.into())?[0]);
            } else if !scalar.range().contains(&next) {
                return Err(
                    self.error(format!("the value {next} does not fit `{}`", self.show(&scalar.into())), member.span)
                );
            }
            if let Some(first) = by_value.insert(next, member.span) {
                self.duplicate(format!("duplicate value {next} in enum `{}`", name.text), member.span, first);
            }
            by_name.insert(member.text, scalar.encode_integer(next));
            next += 1;
        }
        if !by_value.contains_key(&0) {
            self.error(format!("enum `{}` needs a member with the value zero", name.text), name.span);
        }
        self.enums.insert(name.text, by_name);
        Ok(Meaning::Type(Type::Newtype(name.text.into(), scalar)))
    }

    /// The members of a type that is an enum.
    pub(super) fn members(&self, ty: &Type) -> Option<&HashMap<&'a str, u64>> {
        match ty {
            Type::Newtype(name, _) => self.enums.get(&**name),
            _ => None,
        }
    }
}
