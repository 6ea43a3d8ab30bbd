//! Top-level definitions and types.

use hat_tree::Space;

use super::*;

/// Words that the original language allows before a field or parameter, and that mean nothing to a kernel.
const QUALIFIERS: [&str; 6] = ["nointerpolation", "noperspective", "uniform", "specialized", "centroid", "sample"];

pub(super) fn space(word: &str) -> Option<Space> {
    [Space::Thread, Space::Threadgroup, Space::Device, Space::Constant].into_iter().find(|space| space.name() == word)
}

impl<'a> Parser<'a, '_> {
    pub(super) fn definition(&mut self) -> Outcome<()> {
        let parse = match self.peek().text {
            ";" => return self.semicolon(),
            "typedef" => Self::typedef,
            "struct" => Self::structure,
            "enum" => Self::enumeration,
            "const" => Self::constant,
            _ => return self.function(),
        };
        self.advance();
        let definition = parse(self)?;
        self.file.definitions.push(definition);
        Ok(())
    }

    fn typedef(&mut self) -> Outcome<Definition<'a>> {
        let name = self.name("the new name, as in `typedef Name = int;`")?;
        if !self.eat("=") {
            return Err(self.expected("`=`, as in `typedef Name = int;`"));
        }
        let kind = DefinitionKind::Typedef(self.ty()?);
        self.semicolon().map(|()| Definition { name, kind })
    }

    fn structure(&mut self) -> Outcome<Definition<'a>> {
        let name = self.name("the struct's name")?;
        self.expect("{")?;
        let mut fields = Vec::new();
        while !self.eat("}") {
            fields.push(self.field(false)?);
            self.semicolon()?;
        }
        Ok(Definition { name, kind: DefinitionKind::Struct(fields) })
    }

    fn enumeration(&mut self) -> Outcome<Definition<'a>> {
        let name = self.name("the enum's name")?;
        let base = self.eat(":").then(|| self.ty()).transpose()?;
        self.expect("{")?;
        let members = self.list("}", |this| {
            let name = this.name("a member's name")?;
            Ok(Declarator { name, value: this.eat("=").then(|| this.assignment()).transpose()? })
        })?;
        Ok(Definition { name, kind: DefinitionKind::Enum(base, members) })
    }

    fn constant(&mut self) -> Outcome<Definition<'a>> {
        let (ty, name) = (self.ty()?, self.declared_name()?);
        self.refuse_c_array(&ty, name)?;
        self.expect("=")?;
        let kind = DefinitionKind::Constant(ty, self.assignment()?);
        self.semicolon().map(|()| Definition { name, kind })
    }

    /// Whether the next word modifies the declaration after it, and is not the name of its type.
    fn at_modifier(&self, words: &[&str]) -> bool {
        let (second, third) = (self.ahead(1), self.ahead(2));
        let starts_type = second.kind == Kind::Identifier || space(second.text).is_some();
        words.contains(&self.peek().text) && starts_type && !matches!(third.text, "(" | ")" | "," | ";" | ":")
    }

    fn function(&mut self) -> Outcome<()> {
        let role = self.role()?;
        if self.peek().kind != Kind::Identifier && space(self.peek().text).is_none() && !self.at("operator") {
            return Err(self.expected("a function, a type or a constant"));
        }
        let start = self.peek().span;
        let is_conversion = self.eat("operator");
        let result = self.ty()?;
        let (name, operator) = if is_conversion {
            (self.since(start), Some(Operator::Conversion))
        } else if self.at("operator") {
            self.operator().map(|(name, operator)| (name, Some(operator)))?
        } else {
            (self.name("the function's name")?, None)
        };
        self.refuse_c_array(&result, name)?;
        if self.at("=") || self.at(";") {
            return Err(self.error("a variable outside a function must be `const`", name.span));
        }
        self.expect("(")?;
        let parameters = self.list(")", |this| this.field(true))?;
        if self.at(";") {
            return Err(self.error("a function needs a body; it may be defined after its use", name.span));
        }
        let body = self.block()?;
        self.file.functions.push(Function { role, result, name, operator, parameters, body, end: self.previous() });
        Ok(())
    }

    fn role(&mut self) -> Outcome<Role<'a>> {
        if self.eat("[") {
            let start = self.expect("numthreads")?;
            self.expect("(")?;
            let sizes = self.list(")", Self::assignment)?.into_boxed_slice().try_into();
            let sizes = sizes.map_err(|_| self.error("`numthreads` takes three sizes", start.to(self.previous())))?;
            self.expect("]")?;
            self.expect("compute")?;
            return Ok(Role::Kernel(Some(sizes)));
        }
        if !self.at_modifier(&["test", "compute", "vertex", "fragment", "native"]) {
            return Ok(Role::Helper);
        }
        let Name { text, span } = self.advance();
        match text {
            "test" => Ok(Role::Test),
            "compute" => Ok(Role::Kernel(None)),
            "native" => Err(self.unsupported("`native` declarations", span)),
            _ => Err(self.unsupported("`vertex` and `fragment` shaders", span)),
        }
    }

    fn field(&mut self, may_be_unnamed: bool) -> Outcome<Field<'a>> {
        while self.at_modifier(&QUALIFIERS) {
            self.advance();
        }
        let ty = self.ty()?;
        let is_unnamed = may_be_unnamed && matches!(self.peek().text, "," | ")" | ":");
        let name = if is_unnamed { Name { text: "", span: ty.span } } else { self.declared_name()? };
        self.refuse_c_array(&ty, name)?;
        let semantic = self.eat(":").then(|| self.name("a semantic")).transpose()?;
        if semantic.is_some() && self.eat("(") {
            self.list(")", |this| match this.peek().kind {
                Kind::Identifier | Kind::Number => Ok(this.advance()),
                _ => Err(this.expected("a register")),
            })?;
        }
        Ok(Field { ty, name, semantic })
    }

    pub(super) fn ty(&mut self) -> Outcome<Type<'a>> {
        self.refuse_c_modifier()?;
        let start = self.peek().span;
        let space = self.space();
        let mut ty = self.type_name()?;
        loop {
            ty.suffixes.push(if self.eat("*") {
                Suffix::Pointer(self.space())
            } else if !self.eat("[") {
                return Ok(Type { space, span: start.to(self.previous()), ..ty });
            } else if self.eat("]") {
                Suffix::Slice(self.space())
            } else {
                let length = self.expr()?;
                self.expect("]")?;
                Suffix::Array(length)
            });
        }
    }

    fn space(&mut self) -> Option<Space> {
        space(self.peek().text).inspect(|_| self.position += 1)
    }

    /// A type without a space or suffixes.
    pub(super) fn type_name(&mut self) -> Outcome<Type<'a>> {
        let name = self.name("a type")?;
        let mut arguments = None;
        if self.eat("<") && !self.eat(">") {
            if let Some(features) = crate::check::unsupported_type(name.text) {
                return Err(self.unsupported(features, name.span));
            }
            let Some(count) = size_arguments(name.text) else {
                return Err(self.error("only `vector`, `matrix` and `WaveMatrix` take type arguments", name.span));
            };
            let element = self.nested(Self::ty)?;
            let sizes = (0..count).map(|_| self.expect(",").and_then(|_| self.type_argument()));
            arguments = Some((element, sizes.collect::<Outcome<_>>()?).into());
            self.expect(">")?;
        }
        Ok(Type { space: None, name, arguments, suffixes: Vec::new(), span: name.span.to(self.previous()) })
    }
}

/// How many sizes follow the element in the arguments of a generic type.
pub(super) fn size_arguments(name: &str) -> Option<usize> {
    ["WaveMatrix", "vector", "matrix"].iter().position(|generic| *generic == name)
}
