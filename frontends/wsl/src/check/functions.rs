//! Signatures, bodies, symbols and the ban on recursion.

use super::statements::Flow;
use super::*;

pub(super) struct Signature {
    /// What the function overloads. An operator's is spelled in one way, such as `operator[]=` or `operator float`.
    pub name: String,
    pub parameters: Vec<Outcome<Type>>,
    pub result: Outcome<Type>,
    /// The functions that the body calls, and where.
    pub calls: Vec<(FunctionId, Span)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn functions(&mut self) -> Vec<Function> {
        self.signatures();
        self.check_operators();
        let ids = (0..self.file.functions.len()).map(FunctionId);
        let functions = all(ids.zip(self.symbols()).map(|(id, symbol)| self.function(id, symbol)));
        self.refuse_recursion();
        let mut functions = functions.unwrap_or_default();
        // A file without kernels and tests is a library, and offers the functions that it does not call itself.
        if functions.iter().all(|function| function.role == Role::Helper) {
            let called: HashSet<usize> = self.signatures.iter().flat_map(|f| &f.calls).map(|call| call.0.0).collect();
            let is_offered = |id: &usize| !called.contains(id) && self.file.functions[*id].operator.is_none();
            for (_, function) in functions.iter_mut().enumerate().filter(|(id, _)| is_offered(id)) {
                function.role = Role::Exported;
            }
        }
        functions
    }

    fn signatures(&mut self) {
        for (id, source) in self.file.functions.iter().enumerate() {
            let Name { text, span } = source.name;
            let parameters: Vec<_> = source.parameters.iter().map(|parameter| self.value_type(&parameter.ty)).collect();
            if let Some(first) = self.global_span(text) {
                self.duplicate(format!("duplicate definition of `{text}`"), span.max(first), span.min(first));
            }
            let _ = self.refuse_builtin_type(source.name);
            let result = self.ty(&source.result);
            let name = source.operator.map_or_else(|| text.into(), |operator| self.operator_name(operator, &result));
            let key = all(parameters.clone()).map(|types| (name.clone(), types));
            let first = key.ok().map(|key| self.by_parameters.entry(key).or_insert(FunctionId(id)).0);
            match first.filter(|&first| first != id) {
                Some(first) => {
                    let message = format!("duplicate function `{name}` with these parameter types");
                    self.duplicate(message, span, self.file.functions[first].name.span);
                }
                None => self.overloads.entry(name.clone()).or_default().push(FunctionId(id)),
            }
            self.signatures.push(Signature { name, parameters, result, calls: Vec::new() });
        }
    }

    /// A function keeps its name if it is the only one, or the only kernel or test, with that name. Other overloads
    /// add their parameter types: `f__int_float`.
    fn symbols(&self) -> Vec<String> {
        let sources = &self.file.functions;
        let owner = |ids: &Vec<FunctionId>| {
            let entries = ids.iter().filter(|id| ids.len() == 1 || !matches!(sources[id.0].role, ast::Role::Helper));
            if let [only] = Vec::from_iter(entries)[..] { Some(only.0) } else { None }
        };
        let owners: HashSet<usize> = self.overloads.values().filter_map(owner).collect();
        let mut taken: HashSet<String> = self.overloads.keys().cloned().collect();
        let symbol = |(id, Signature { name, .. }): (usize, &Signature)| {
            if owners.contains(&id) {
                return name.clone();
            }
            let types =
                Vec::from_iter(self.signatures[id].parameters.iter().flatten().map(|ty| self.show(ty))).join(" ");
            let types =
                types.replace('*', " ptr").replace("[]", " ref").replace([' ', '['], "_").replace([']', '(', ')'], "");
            let mut symbol = format!("{name}__{types}");
            while !taken.insert(symbol.clone()) {
                symbol += &format!("_{id}");
            }
            symbol
        };
        self.signatures.iter().enumerate().map(symbol).collect()
    }

    fn function(&mut self, id: FunctionId, name: String) -> Outcome<Function> {
        let source = &self.file.functions[id.0];
        self.frame = Frame::default();
        let role = match &source.role {
            ast::Role::Helper => Ok(Role::Helper),
            ast::Role::Test => Ok(Role::Exported),
            ast::Role::Kernel(sizes) => self.kernel_role(id, sizes.as_deref()),
        };
        self.frame.function = Some(id);
        let (mut inputs, mut body) = (kernels::Inputs::default(), Vec::new());
        let flow = self.scoped(|this| {
            for (parameter, ty) in source.parameters.iter().zip(this.signatures[id.0].parameters.clone()) {
                let local = ty.and_then(|ty| match source.role {
                    ast::Role::Kernel(_) => this.kernel_parameter(parameter, ty, &mut inputs, &mut body),
                    _ => Ok(this.input(parameter.name, ty, &mut inputs)),
                });
                this.declare(parameter.name, local.map(Binding::Local));
            }
            this.block(&source.body, &mut body)
        });
        let result = self.signatures[id.0].result.clone()?;
        if flow == Flow::Continues && result != Type::Unit {
            let (name, result) = (source.name.text, self.show(&result));
            return Err(
                self.error(format!("missing return: `{name}` can end without returning `{result}`"), source.end)
            );
        }
        body.splice(..0, self.frame.tables.declarations());
        let (locals, at) = (std::mem::take(&mut self.frame.locals), source.name.span.location());
        Ok(Function { name, role: role?, parameters: inputs.locals, result, locals, body, at })
    }

    /// Searches the call graph depth first, with its own stack since call chains may be long.
    fn refuse_recursion(&mut self) {
        let mut visits = vec![Visit::NotYet; self.signatures.len()];
        for root in 0..visits.len() {
            let mut path = Vec::from_iter((visits[root] == Visit::NotYet).then_some((root, 0)));
            let mut has_reported = false;
            while let Some((caller, next)) = path.last_mut() {
                let call = self.signatures[*caller].calls.get(*next).copied();
                visits[*caller] = if call.is_some() { Visit::Open } else { Visit::Done };
                *next += 1;
                match call {
                    None => _ = path.pop(),
                    Some((FunctionId(callee), _)) if visits[callee] == Visit::NotYet => path.push((callee, 0)),
                    Some((FunctionId(callee), span)) if visits[callee] == Visit::Open && !has_reported => {
                        let cycle = path.iter().map(|step| step.0).skip_while(|&id| id != callee).chain([callee]);
                        let names = Vec::from_iter(cycle.map(|id| &*self.signatures[id].name));
                        self.error(format!("recursion is not allowed: {}", names.join(" -> ")), span);
                        has_reported = true;
                    }
                    Some(_) => {}
                }
            }
        }
    }
}
