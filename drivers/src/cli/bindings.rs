//! From `--arg` to the arguments of a launch.

use super::options::Assignment;
use super::values::{Array, Layout, Pattern, count, elements, parse_list, peel};
use super::{Failure, npy, shapes};
use crate::numbers::counts::ungrouped;
use hat_runtime::{Arg, Contract, DataType, Param, ParamKind, RawBuffer, Value};
use std::path::Path;

/// What the command line gives for each parameter, with buffers for a plain function's results.
pub(super) struct Bindings {
    params: Vec<Param>,
    slots: Vec<Slot>,
    /// The number of parameters that are not results.
    inputs: usize,
}

enum Slot {
    Value(Value),
    Null,
    Array(Array),
    Same(usize),
}

impl Bindings {
    pub(super) fn new(contract: &Contract, assignments: &[Assignment]) -> Result<Self, Failure> {
        let inputs = contract.params.len() - contract.results;
        let mut bindings = Self { params: contract.params.clone(), slots: Vec::new(), inputs };
        let mut whole = vec![None; contract.params.len()];
        let mut fields = Vec::new();
        for assignment in assignments {
            match bindings.find(&assignment.name)? {
                (position, Some(path)) => fields.push((position, path, assignment)),
                (position, None) if whole[position].replace(assignment).is_some() => {
                    return Err(format!("parameter `{}` is given twice", contract.params[position].name).into());
                }
                _ => {}
            }
        }

        // Structs start as zero, so fields alone are enough for them.
        let implied = |position: usize| match &contract.params[position].kind {
            ParamKind::Value(ty) if ty.size() == 0 || shapes::is_size(contract, position) => true,
            ParamKind::Value(_) | ParamKind::Pointer(_) => {
                position >= inputs || fields.iter().any(|&(owner, ..)| owner == position)
            }
            _ => false,
        };
        let missing: Vec<_> = (0..inputs).filter(|&position| whole[position].is_none() && !implied(position)).collect();
        if let Some(&first) = missing.first() {
            let list = bindings.describe(missing.into_iter());
            let name = &contract.params[first].name;
            return Err(format!("missing argument for `{}`: {list}; use --arg {name}=VALUE", contract.name).into());
        }

        if let Some(position) =
            (0..inputs).find(|&position| whole[position].is_some() && shapes::is_size(contract, position))
        {
            let name = &contract.params[position].name;
            return Err(format!("`{name}` follows from the shape of its array, as in zeros:RxC or an .npy file").into());
        }
        for (param, assignment) in contract.params.iter().zip(whole) {
            let text = assignment.map_or(Path::new("zeros:1"), |assignment| &assignment.value);
            let slot = bindings.slot(param, text).map_err(|problem| format!("argument `{}`: {problem}", param.name))?;
            bindings.slots.push(slot);
        }
        bindings.resolve_repeats()?;
        bindings.take_sizes(contract)?;
        Assignment::warn_of_repeats("--arg", fields.iter().map(|&(.., assignment)| assignment));
        for (position, path, Assignment { name, value }) in fields {
            bindings.set_field(position, path, value).map_err(|problem| format!("argument `{name}`: {problem}"))?;
        }
        Ok(bindings)
    }

    /// The parameter that `name` starts with, and the path of a field after it.
    pub(super) fn find<'a>(&self, name: &'a str) -> Result<(usize, Option<&'a str>), String> {
        let position = |name: &str| {
            let named = self.params[..self.inputs].iter().position(|param| param.name == name);
            named.or_else(|| name.parse().ok().filter(|&position| position < self.inputs))
        };
        let mut splits = name.rmatch_indices('.').map(|(dot, _)| (&name[..dot], &name[dot + 1..]));
        let with_field = || splits.find_map(|(head, path)| Some((position(head)?, Some(path))));
        position(name).map(|position| (position, None)).or_else(with_field).ok_or_else(|| match self.inputs {
            0 => format!("there is no parameter `{name}`: the kernel has none"),
            _ => format!("there is no parameter `{name}`; the kernel has {}", self.describe(0..self.inputs)),
        })
    }

    fn describe(&self, positions: impl Iterator<Item = usize>) -> String {
        let one = |position: usize| format!("`{}` ({})", self.params[position].name, self.params[position].kind);
        positions.map(one).collect::<Vec<_>>().join(", ")
    }

    fn slot(&self, param: &Param, value: &Path) -> Result<Slot, String> {
        let text = value.to_string_lossy();
        let layout = match &param.kind {
            ParamKind::Value(ty) => return Ok(Slot::Value(read_value(ty, value)?)),
            _ if text.eq_ignore_ascii_case("null") => return Ok(Slot::Null),
            ParamKind::Pointer(element) | ParamKind::Array(element) => Layout { header: None, element },
            ParamKind::Buffer { header, element } => Layout { header: Some(header), element },
        };
        if let Some(other) = text.strip_prefix("same:") {
            return match self.find(other)? {
                (position, None) => Ok(Slot::Same(position)),
                _ => Err(format!("`{other}` is a field, not a buffer")),
            };
        }
        if !matches!(param.kind, ParamKind::Pointer(_)) && !text.trim_start().starts_with('[') && is_literal(value) {
            let forms = "a list such as [1,2,3], FILE.npy, zeros:N, iota:N, random:N, same:NAME or null";
            return Err(format!("`{text}` is not {}; give {forms}", param.kind));
        }
        read_array(layout, value).map(Slot::Array)
    }

    /// Makes every `same:` name the slot that holds the buffer.
    fn resolve_repeats(&mut self) -> Result<(), String> {
        for position in 0..self.slots.len() {
            let step = |&at: &usize| if let Slot::Same(next) = self.slots[at] { Some(next) } else { None };
            let chain = std::iter::successors(step(&position), step).take(self.slots.len());
            let Some(owner) = chain.last() else { continue };
            self.slots[position] = match self.slots[owner] {
                Slot::Array(_) => Slot::Same(owner),
                Slot::Null => Slot::Null,
                _ => return Err(format!("argument `{}`: `same:` leads to no buffer", self.params[position].name)),
            };
        }
        Ok(())
    }

    /// Gives the parameters that are sizes of arrays their values.
    fn take_sizes(&mut self, contract: &Contract) -> Result<(), String> {
        for (position, sizes) in contract.extras.shapes.iter().filter(|(position, _)| *position < self.inputs) {
            let Some(array) = self.array(*position) else { continue };
            let name = &contract.params[*position].name;
            for (holder, size) in shapes::fit(&sizes.0, array).map_err(|why| format!("argument `{name}`: {why}"))? {
                if let (Some(Slot::Value(value)), Arg::Value(size)) =
                    (self.slots.get_mut(holder), Arg::from(size as i64))
                {
                    *value = size;
                }
            }
        }
        Ok(())
    }

    fn set_field(&mut self, position: usize, path: &str, value: &Path) -> Result<(), String> {
        let (offset, ty) = self.field(position, path)?;
        let value = read_value(ty, value)?;
        let owner = self.owner(position);
        let bytes = match &mut self.slots[owner] {
            Slot::Array(array) => array.buffer.bytes_mut().map_err(|error| error.to_string())?,
            Slot::Value(whole) => whole.bytes_mut(),
            _ => &mut [],
        };
        let room = bytes.get_mut(offset..offset + value.bytes().len()).ok_or("the parameter is null or empty")?;
        room.copy_from_slice(value.bytes());
        Ok(())
    }

    /// The offset and type of `a.b.0` or `a.b[0]` in a parameter's value or header.
    pub(super) fn field(&self, position: usize, path: &str) -> Result<(usize, &DataType), String> {
        let (mut offset, mut ty) = match &self.params[position].kind {
            ParamKind::Value(ty) | ParamKind::Pointer(ty) | ParamKind::Buffer { header: ty, .. } => (0, ty),
            array => return Err(format!("{array} has no fields to name")),
        };
        for step in path.split(['.', '[']).map(|step| step.trim_end_matches(']')) {
            let found = match ty {
                DataType::Struct(_, fields) => fields.iter().find(|f| f.name == step).map(|f| (f.offset, &f.ty)),
                DataType::Array(element, count) => {
                    let index =
                        step.parse().ok().or_else(|| (0..).zip(["x", "y", "z", "w"]).find(|l| l.1 == step)?.0.into());
                    index.filter(|index: &u64| index < count).map(|index| (index * element.size(), &**element))
                }
                DataType::Scalar(_) => None,
            };
            let (further, inner) = found.ok_or_else(|| format!("{ty} has no field `{step}`"))?;
            (offset, ty) = (offset + further as usize, inner);
        }
        Ok((offset, ty))
    }

    fn owner(&self, position: usize) -> usize {
        if let Slot::Same(owner) = self.slots[position] { owner } else { position }
    }

    /// The buffer that a parameter has.
    pub(super) fn array(&self, position: usize) -> Option<&Array> {
        if let Slot::Array(array) = &self.slots[self.owner(position)] { Some(array) } else { None }
    }

    /// The buffers that receive a plain function's results.
    pub(super) fn results(&self) -> impl Iterator<Item = &RawBuffer> {
        (self.inputs..self.slots.len()).filter_map(|position| Some(&self.array(position)?.buffer))
    }

    /// The name and length of the first parameter that is an array, or failing that a pointer.
    pub(super) fn first_buffer(&self) -> Option<(&str, u64)> {
        let buffers = (0..self.inputs).filter_map(|position| Some((&self.params[position], self.array(position)?)));
        let first = buffers.min_by_key(|(param, _)| matches!(param.kind, ParamKind::Pointer(_)));
        first.map(|(param, array)| (param.name.as_str(), array.buffer.len()))
    }

    /// The arguments for a launch.
    pub(super) fn args(&mut self) -> Vec<Arg<'_>> {
        let args = self.slots.iter_mut().map(|slot| match slot {
            Slot::Value(value) => Arg::Value(value.clone()),
            Slot::Null => Arg::Null,
            Slot::Array(array) => Arg::Write(&mut array.buffer),
            Slot::Same(owner) => Arg::Same(*owner),
        });
        args.collect()
    }
}

/// Whether `value` is neither a pattern nor a file.
fn is_literal(value: &Path) -> bool {
    let text = value.to_string_lossy();
    let is_number = ungrouped(&text).is_some_and(|digits| digits.parse::<f64>().is_ok());
    let plain = is_number || ["true", "false"].contains(&&*text.to_lowercase());
    let file = text.to_lowercase().ends_with(".npy") || text.contains('/') || value.is_file();
    plain || (!file && Pattern::parse(&text).is_none())
}

/// The pattern and the shape that `value` asks for, unless it is a file with such a name.
fn pattern(value: &Path) -> Option<Result<(Pattern, Vec<u64>), String>> {
    let text = value.to_string_lossy();
    Pattern::parse(&text).filter(|_| !text.ends_with(".npy"))
}

/// Whether `value` is neither a pattern nor a literal.
pub(super) fn is_file(value: &Path) -> bool {
    pattern(value).is_none() && !is_literal(value)
}

/// The buffer that a list, a pattern or a file stands for.
pub(super) fn read_array(layout: Layout, value: &Path) -> Result<Array, String> {
    match pattern(value) {
        Some(pattern) => pattern.and_then(|(pattern, shape)| pattern.generate(&shape, layout)),
        None if is_literal(value) => parse_list(&value.to_string_lossy(), layout),
        None => npy::read(value, layout),
    }
}

fn read_value(ty: &DataType, text: &Path) -> Result<Value, String> {
    let (layout, spelled) = (Layout { header: None, element: ty }, text.to_string_lossy());
    let array = match pattern(text).transpose()? {
        // The size may count the one value, or its elements at any depth.
        Some((pattern, shape)) => {
            let dimensions = peel(ty).1;
            if !(0..=dimensions.len()).any(|depth| count(&dimensions[..depth]) == count(&shape)) {
                let size = count(&dimensions).unwrap_or(1);
                return Err(format!("`{spelled}` is not one value of type {ty}; its size must be {size}"));
            }
            pattern.generate(&[1], layout)?
        }
        None => read_array(layout, text)?,
    };
    if array.buffer.len() != 1 && ty.size() != 0 {
        return Err(format!("expected one value of type {ty}, but `{}` has {}", text.display(), array.buffer.len()));
    }
    let mut value = Value::zeroed(ty.clone());
    value.bytes_mut().copy_from_slice(elements(&array.buffer)?);
    Ok(value)
}
