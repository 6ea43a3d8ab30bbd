//! Functions.

use crate::{Attribute, Block, Op, OpKind, Type, Value};
use std::borrow::Cow;

/// A `func.func`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function<'c>(pub Op<'c>);

impl<'c> Op<'c> {
    /// The functions that have a body, in this module and those nested in it; or this op, if it is one.
    pub fn functions(self) -> Vec<Function<'c>> {
        match self.kind() {
            OpKind::Func if Function(self).is_defined() => vec![Function(self)],
            OpKind::Module => self.block(0).ops().into_iter().flat_map(Self::functions).collect(),
            _ => Vec::new(),
        }
    }

    /// The function that this op is, or lies in.
    pub fn function(self) -> Option<Function<'c>> {
        self.ancestors().find(|op| op.kind() == OpKind::Func).map(Function)
    }
}

impl<'c> Function<'c> {
    /// Its symbol.
    pub fn name(self) -> Cow<'c, str> {
        self.0.str_attr("sym_name").unwrap_or_default()
    }

    /// Whether it has a body.
    pub fn is_defined(self) -> bool {
        !self.0.region_blocks(0).is_empty()
    }

    /// Whether it is an entry point.
    pub fn is_kernel(self) -> bool {
        self.0.attr("hat.kernel").is_some()
    }

    /// Whether it is visible outside its module.
    pub fn is_public(self) -> bool {
        self.0.str_attr("sym_visibility").is_none_or(|visibility| visibility == "public")
    }

    /// The first block of its body.
    pub fn body(self) -> Block<'c> {
        self.0.block(0)
    }

    /// The values of its parameters.
    pub fn params(self) -> Vec<Value<'c>> {
        self.body().arguments()
    }

    /// The types of its parameters and of its results.
    pub fn signature(self) -> (Vec<Type<'c>>, Vec<Type<'c>>) {
        self.0.attr("function_type").and_then(|ty| ty.as_type()?.signature()).unwrap_or_default()
    }

    /// The name of a parameter in the source, or else its position.
    pub fn param_name(self, position: usize) -> String {
        self.param_attr(position, "hat.name").and_then(Attribute::as_str).map_or(position.to_string(), Cow::into_owned)
    }

    /// An attribute of a parameter.
    pub fn param_attr(self, position: usize, name: &str) -> Option<Attribute<'c>> {
        self.listed_attr("arg_attrs", position, name)
    }

    /// An attribute of a result.
    pub fn result_attr(self, position: usize, name: &str) -> Option<Attribute<'c>> {
        self.listed_attr("res_attrs", position, name)
    }

    /// Sets an attribute of a parameter.
    pub fn set_param_attr(self, position: usize, name: &str, value: Attribute<'c>) {
        let ir = self.0.ir();
        let mut lists = self.0.attr("arg_attrs").and_then(Attribute::as_list).unwrap_or_default();
        lists.resize(self.signature().0.len(), ir.dictionary_attr(&[] as &[(&str, _)]));
        let mut entries = lists[position].as_dictionary().unwrap_or_default();
        entries.retain(|(other, _)| other != name);
        entries.push((name.to_owned().into(), value));
        lists[position] = ir.dictionary_attr(&entries);
        self.0.set_attr("arg_attrs", ir.list_attr(&lists));
    }

    /// Appends a parameter. The caller brings the calls in line.
    #[doc(hidden)]
    pub fn add_param(self, ty: Type<'c>) -> Value<'c> {
        let (ir, param) = (self.0.ir(), self.body().add_argument(ty));
        self.update_signature();
        if let Some(mut lists) = self.0.attr("arg_attrs").and_then(Attribute::as_list) {
            lists.push(ir.dictionary_attr(&[] as &[(&str, _)]));
            self.0.set_attr("arg_attrs", ir.list_attr(&lists));
        }
        param
    }

    /// Makes its type say what the types of its parameters are now.
    #[doc(hidden)]
    pub fn update_signature(self) {
        let (ir, params) = (self.0.ir(), self.params().into_iter().map(Value::ty).collect::<Vec<_>>());
        self.0.set_attr("function_type", ir.type_attr(ir.function_type(&params, &self.signature().1)));
    }

    fn listed_attr(self, list: &str, position: usize, name: &str) -> Option<Attribute<'c>> {
        let entries = self.0.attr(list)?.as_list()?.get(position)?.as_dictionary()?;
        entries.into_iter().find(|(other, _)| other == name).map(|(_, value)| value)
    }
}
