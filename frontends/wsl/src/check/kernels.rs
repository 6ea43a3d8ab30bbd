//! What is special to kernels: `numthreads`, and parameters that come from the launch.

use super::*;

/// The parameters of a function in the IR.
#[derive(Default)]
pub(super) struct Inputs<'a> {
    pub locals: Vec<Local>,
    semantics: HashMap<&'a str, Span>,
}

fn variable(name: Name, ty: Type) -> Variable {
    Variable { name: (!name.text.is_empty()).then(|| name.text.into()), ty, space: Space::Thread }
}

/// A semantic that says where a value comes from. `register` and `specialized` do not.
fn system_value<'a>(field: &ast::Field<'a>) -> Option<Name<'a>> {
    field.semantic.filter(|semantic| !matches!(semantic.text, "register" | "specialized"))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn kernel_role(&mut self, id: FunctionId, sizes: Option<&'a [ast::Expr<'a>; 3]>) -> Outcome<Role> {
        if self.signatures[id.0].result.as_ref().is_ok_and(|result| *result != Type::Unit) {
            self.signatures[id.0].result =
                Err(self.error("a kernel must return `void`", self.file.functions[id.0].result.span));
        }
        let Some(sources) = sizes else { return Ok(Role::Kernel(None)) };
        let sizes = all(sources.iter().zip(MAX_LOCAL_SIZE).map(|(source, limit)| self.local_size(source, limit)))?;
        match sizes.iter().product() {
            ..=MAX_GROUP => Ok(Role::Kernel(Some([0, 1, 2].map(|axis| sizes[axis])))),
            total => {
                let message = format!("`numthreads` asks for {total} work-items, but a group has at most {MAX_GROUP}");
                Err(self.error(message, sources[0].span.to(sources[2].span)))
            }
        }
    }

    fn local_size(&mut self, source: &'a ast::Expr, limit: u32) -> Outcome<u32> {
        match self.constant_integer(source)? {
            size if (1..=limit.into()).contains(&size) => Ok(size as u32),
            size => {
                Err(self.error(format!("this size in `numthreads` is {size}, but must be 1 to {limit}"), source.span))
            }
        }
    }

    pub(super) fn input(&mut self, name: Name, ty: Type, inputs: &mut Inputs) -> Local {
        let local = self.add_local(variable(name, ty));
        inputs.locals.push(local);
        local
    }

    /// A system value is computed by the kernel. A struct that holds one, or a reference, is passed field by field.
    pub(super) fn kernel_parameter(
        &mut self,
        source: &'a ast::Field<'a>,
        ty: Type,
        inputs: &mut Inputs<'a>,
        prologue: &mut Vec<Stmt>,
    ) -> Outcome<Local> {
        let (span, at) = (source.ty.span, source.name.span.location());
        let holds_references = self.layout(&ty, span)?.holds_references;
        let value = match (system_value(source), &ty) {
            (Some(semantic), _) => self.system_value(semantic, &ty, inputs)?,
            (None, Type::Struct(id)) if holds_references || self.has_system_values(&ty) => {
                let (sources, fields) = (self.struct_sources[id.0].fields, self.structs[id.0].fields.clone());
                if sources.len() != fields.len() {
                    return Err(Reported);
                }
                let fields = sources.iter().zip(fields).map(|(source, (_, ty))| {
                    self.kernel_parameter(source, ty, inputs, prologue).map(|local| self.local(local, at).read())
                });
                ExprKind::Construct(all(fields)?).typed(ty.clone(), at)
            }
            _ if !holds_references || matches!(ty.space(), Some(Space::Device | Space::Constant)) => {
                return Ok(self.input(source.name, ty, inputs));
            }
            _ => {
                let ty = self.show(&ty);
                let message = format!("a kernel takes data and `device` or `constant` references, but not `{ty}`");
                return Err(self.error(message, span));
            }
        };
        let local = self.add_local(variable(source.name, ty));
        prologue.push(StmtKind::Declare(local, Some(value)).at(at));
        Ok(local)
    }

    fn has_system_values(&self, ty: &Type) -> bool {
        let Type::Struct(id) = ty else { return false };
        self.struct_sources[id.0].fields.iter().any(|field| system_value(field).is_some())
            || self.structs[id.0].fields.iter().any(|(_, field)| self.has_system_values(field))
    }

    fn system_value(&mut self, Name { text, span }: Name<'a>, ty: &Type, inputs: &mut Inputs<'a>) -> Outcome<Expr> {
        let at = span.location();
        let (geometry, lanes) = match text {
            "SV_DispatchThreadID" => (Some(Geometry::GlobalId), 3),
            "SV_GroupID" => (Some(Geometry::GroupId), 3),
            "SV_GroupThreadID" => (Some(Geometry::LocalId), 3),
            "SV_GroupIndex" => (None, 1),
            _ => return Err(self.error(format!("the semantic `{text}` is unsupported in a kernel"), span)),
        };
        if let Some(first) = inputs.semantics.insert(text, span) {
            return Err(self.duplicate(format!("duplicate semantic `{text}`"), span, first));
        }
        let scalar = match ty {
            Type::Scalar(scalar) => Some(*scalar),
            Type::Vector(scalar, count) if *count <= lanes => Some(*scalar),
            _ => None,
        };
        let Some(scalar) = scalar.filter(|&scalar| scalar != Scalar::Bool) else {
            let wanted = if lanes == 1 { "`uint`" } else { "`uint3` or `float3`" };
            return Err(self.error(format!("`{text}` needs a type such as {wanted}, not `{}`", self.show(ty)), span));
        };
        let integer = if scalar.is_float() { UINT } else { scalar.into() };
        let read = |geometry, axis| ExprKind::Geometry(geometry, axis).typed(integer.clone(), at);
        let value = match (geometry, ty.lanes()) {
            (Some(geometry), None) => read(geometry, 0),
            (Some(geometry), Some(count)) => {
                let lanes = (0..count).map(|axis| read(geometry, axis).convert(scalar.into()));
                ExprKind::Construct(lanes.collect()).typed(ty.clone(), at)
            }
            (None, _) => [1, 0].into_iter().fold(read(Geometry::LocalId, 2), |slower, axis| {
                let start = slower.binary(Binary::Multiply, read(Geometry::LocalSize, axis));
                start.binary(Binary::Add, read(Geometry::LocalId, axis))
            }),
        };
        Ok(value.convert(ty.clone()))
    }
}
