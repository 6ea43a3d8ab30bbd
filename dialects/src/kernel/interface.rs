//! The launch contract, as attributes of a kernel.

use crate::{Attribute, Float, Function, Op, OpKind, Result, Schedule, Space, Type, TypeKind, Value, Width, verify};
use hat_runtime::{
    Access, Axes, Contract, DataType, Extras, Field, Formula, Grouping, Param, ParamKind, SUBGROUP, Scalar,
    Specializations, Subgroups, Variant,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) const GROUPINGS: [(&str, Grouping); 3] =
    [("observed", Grouping::Observed), ("free", Grouping::Free), ("padded", Grouping::Padded)];
pub(crate) const SUBGROUPS: [(&str, Subgroups); 2] = [("in_group", Subgroups::InGroup), ("in_row", Subgroups::InRow)];
pub(crate) const ACCESSES: [(&str, Access); 4] =
    [("none", Access::None), ("read", Access::Read), ("write", Access::Write), ("read_write", Access::ReadWrite)];

fn decode<T: Copy>(table: &[(&str, T)], attribute: Option<Attribute>) -> Option<T> {
    let text = attribute?.as_str()?;
    table.iter().find(|entry| entry.0 == text).map(|entry| entry.1)
}

fn encode<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|entry| entry.1 == value).expect("the table has every case").0
}

/// A kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'c>(pub Function<'c>);

impl<'c> Op<'c> {
    /// The kernels among [`Self::functions`].
    pub fn kernels(self) -> Vec<Entry<'c>> {
        self.functions().into_iter().filter_map(Function::as_kernel).collect()
    }
}

impl<'c> Function<'c> {
    /// This function as a kernel, if it is one.
    pub fn as_kernel(self) -> Option<Entry<'c>> {
        self.is_kernel().then_some(Entry(self))
    }

    /// Says why a host cannot call this plain function, if it cannot.
    #[doc(hidden)]
    pub fn check_callable(self) -> Result<'c> {
        let (params, results) = self.signature();
        let refuse = |what: String, why| self.0.error(format!("`{}` cannot run by itself: {what} {why}", self.name()));
        for (position, ty) in params.into_iter().enumerate() {
            verify::check_param_type(ty, true)
                .map_err(|why| refuse(format!("parameter `{}`", self.param_name(position)), why))?;
        }
        let printable = |ty: Type| verify::check_param_type(ty.pointer(Space::Device), true).is_ok();
        match results.into_iter().find(|&ty| !printable(ty)) {
            Some(ty) => Err(refuse("its result".into(), format!("has the type {ty}, which a host cannot receive"))),
            None => Ok(()),
        }
    }
}

impl<'c> Entry<'c> {
    /// The only kernel of a module, as `hat-select-entry` leaves it.
    pub fn of(root: Op<'c>) -> Result<'c, Self> {
        match root.kernels()[..] {
            [entry] => Ok(entry),
            ref kernels => {
                Err(root.error(format!("expected one kernel, found {}; run `hat-select-entry`", kernels.len())))
            }
        }
    }

    /// The `func.func`.
    pub fn op(self) -> Op<'c> {
        self.0.0
    }

    fn sizes<const N: usize>(self, name: &str) -> Option<[u32; N]> {
        let sizes: [i64; N] = self.op().attr(name)?.as_ints()?.try_into().ok()?;
        Some(sizes.map(|size| size as u32))
    }

    fn set_sizes<const N: usize>(self, name: &str, sizes: [u32; N]) {
        self.op().set_attr(name, self.op().ir().i32s_attr(&sizes.map(|size| size as i32)));
    }

    /// The local size that the source declares.
    pub fn local_size(self) -> Option<[u32; 3]> {
        self.sizes("hat.local_size")
    }

    /// The group shape that the compiler chose.
    pub fn group_shape(self) -> Option<[u32; 3]> {
        self.sizes("hat.group_shape")
    }

    /// Records the group shape.
    pub fn set_group_shape(self, shape: [u32; 3]) {
        self.set_sizes("hat.group_shape", shape);
    }

    /// The local size that every launch has, if that is known. On a CPU the group shape of a free kernel is only a
    /// preference.
    pub fn fixed_local_size(self) -> Option<[u32; 3]> {
        match self.grouping() {
            Grouping::Observed => self.local_size(),
            Grouping::Padded => self.group_shape(),
            Grouping::Free => None,
        }
    }

    /// The work-items that one run of the body covers along x and y, if `hat-widen` has run.
    pub fn width(self) -> Option<[u32; 2]> {
        self.sizes("hat.width")
    }

    /// Records the width.
    #[doc(hidden)]
    pub fn set_width(self, width: [u32; 2]) {
        self.set_sizes("hat.width", width);
    }

    /// The width in the schedule, until `hat-widen` has run.
    #[doc(hidden)]
    pub fn planned_width(self) -> Option<[u32; 2]> {
        self.op().schedule().width.map(Width::sizes).filter(|_| self.width().is_none())
    }

    /// Changes the width in the schedule.
    #[doc(hidden)]
    pub fn set_planned_width(self, width: [u32; 2]) {
        self.op().set_schedule(&Schedule { width: Some(Width::UpTo(width)), ..self.op().schedule() });
    }

    /// What a kernel that is not planned yet asks for, in its schedule or by `hat.planned_width`.
    #[doc(hidden)]
    pub fn asked_schedule(self) -> Schedule {
        let width = self.sizes("hat.planned_width").map(Width::UpTo);
        self.op().schedule().or(Schedule { width, ..Schedule::default() })
    }

    /// Records a whole schedule, and the part of the interface that follows from it.
    #[doc(hidden)]
    pub fn adopt(self, schedule: &Schedule) {
        self.op().set_schedule(schedule);
        ["hat.planned_width", "hat.group_shape", "hat.groups_per_block"]
            .into_iter()
            .for_each(|name| self.op().remove_attr(name));
        schedule.group.into_iter().for_each(|shape| self.set_group_shape(shape));
        schedule.groups_per_block.into_iter().filter(|&n| n > 1).for_each(|groups| self.set_groups_per_block(groups));
    }

    /// Groups that share a GPU block.
    #[doc(hidden)]
    pub fn groups_per_block(self) -> u32 {
        self.op().int_attr("hat.groups_per_block").unwrap_or(1) as u32
    }

    /// Records how many groups share a GPU block.
    #[doc(hidden)]
    pub fn set_groups_per_block(self, groups: u32) {
        self.op().set_attr("hat.groups_per_block", self.op().ir().i64_attr(groups.into()));
    }

    /// Records up to how many work-items a launch should get code that is planned for few.
    #[doc(hidden)]
    pub fn set_small_launch(self, items: Option<u64>) {
        self.op().remove_attr("hat.small_launch");
        items
            .into_iter()
            .for_each(|items| self.op().set_attr("hat.small_launch", self.op().ir().i64_attr(items as i64)));
    }

    /// Whether it wraps a plain function.
    pub fn is_once(self) -> bool {
        self.op().attr("hat.once").is_some()
    }

    /// Whether the body runs once for a whole group.
    #[doc(hidden)]
    pub fn is_per_group(self) -> bool {
        self.op().attr("hat.per_group").is_some()
    }

    /// Records that the body runs once for a whole group.
    #[doc(hidden)]
    pub fn set_per_group(self) {
        self.op().set_attr("hat.per_group", self.op().ir().unit_attr());
    }

    /// The launches that it must be right for.
    #[doc(hidden)]
    pub fn variant(self) -> Variant {
        if self.op().attr("hat.fast").is_some() { Variant::Fast } else { Variant::General }
    }

    /// Records that it need only be right for the launches of the fast variant. A kernel that prints stays general,
    /// since the fast variant runs the work of a work-item ahead of its checks.
    #[doc(hidden)]
    pub fn set_fast(self) {
        if !self.prints() {
            self.op().set_attr("hat.fast", self.op().ir().unit_attr());
        }
    }

    /// Whether its last parameter is the log of what it prints.
    #[doc(hidden)]
    pub fn prints(self) -> bool {
        self.op().attr("hat.prints").is_some()
    }

    /// The parameters that are sizes in a `hat.shape`. A launch in which one is negative is refused.
    #[doc(hidden)]
    pub fn size_params(self) -> Vec<Value<'c>> {
        let sizes: Vec<_> = self.extras().shapes.into_iter().flat_map(|(_, shape)| shape.0).collect();
        let is_size = |param: &Value| {
            let whole = hat_runtime::Input::Integer { position: param.position(), offset: 0, bytes: 8 };
            param.ty().bits() == Some(64) && sizes.contains(&whole.into())
        };
        self.0.params().into_iter().filter(is_size).collect()
    }

    fn extras(self) -> Extras {
        let shape = |position| Some((position, self.0.param_attr(position, "hat.shape")?.as_str()?.parse().ok()?));
        let formats = self.op().attr("hat.prints").and_then(Attribute::as_list).unwrap_or_default();
        Extras {
            shapes: (0..self.0.params().len()).filter_map(shape).collect(),
            bounds: self.op().str_attr("hat.bounds").and_then(|text| text.parse().ok()),
            prints: formats.into_iter().filter_map(|format| Some(format.as_str()?.into_owned())).collect(),
            messages: Vec::new(),
        }
    }

    /// Who decides on groups: as recorded, or else by whether the kernel or its callees observe them.
    #[doc(hidden)]
    pub fn grouping(self) -> Grouping {
        decode(&GROUPINGS, self.op().attr("hat.grouping"))
            .unwrap_or_else(|| if self.observes_groups() { Grouping::Observed } else { Grouping::Free })
    }

    /// Records who decides on groups, so that later changes to the body do not alter it.
    #[doc(hidden)]
    pub fn set_grouping(self, grouping: Grouping) {
        self.need_subgroups(self.subgroups());
        self.op().set_attr("hat.grouping", self.op().ir().str_attr(encode(&GROUPINGS, grouping)));
    }

    /// What its subgroups need of a local size, or have from the declared one. It is recorded with the grouping.
    #[doc(hidden)]
    pub fn subgroups(self) -> Subgroups {
        let is_open = self.op().attr("hat.grouping").is_none();
        let found = || (is_open && self.reaches(|op| op.kind().uses_subgroups())).then_some(Subgroups::InGroup);
        match decode(&SUBGROUPS, self.op().attr("hat.subgroups")).or_else(found) {
            Some(_) if self.local_size().is_some_and(|size| size[0].is_multiple_of(SUBGROUP)) => Subgroups::InRow,
            needed => needed.unwrap_or_default(),
        }
    }

    /// Records that its subgroups need at least this.
    #[doc(hidden)]
    pub fn need_subgroups(self, needed: Subgroups) {
        if needed != Subgroups::None {
            let text = encode(&SUBGROUPS, needed.max(self.subgroups()));
            self.op().set_attr("hat.subgroups", self.op().ir().str_attr(text));
        }
    }

    /// Whether a thread is a subgroup that may span rows. The body then has no ids but `hat.subgroup_id` and
    /// `hat.lane_id`.
    #[doc(hidden)]
    pub fn is_per_subgroup(self) -> bool {
        self.width() == Some([SUBGROUP, 1]) && self.subgroups() == Subgroups::InGroup
    }

    /// Records that the body no longer observes groups, though a local size must still divide the global size.
    #[doc(hidden)]
    pub fn free_groups(self) {
        self.set_grouping(Grouping::Free);
        self.op().set_attr("hat.whole_groups", self.op().ir().unit_attr());
    }

    /// The launch that the body is for, if that is not the one that is asked for.
    #[doc(hidden)]
    pub fn axes(self) -> Option<Axes> {
        self.op().str_attr("hat.axes")?.parse().ok()
    }

    /// Whether the body is for another launch than the one that is asked for.
    #[doc(hidden)]
    pub fn has_own_axes(self) -> bool {
        self.axes().is_some_and(|axes| !axes.keep_launch())
    }

    /// Records the launch that the body is for. The conditions so far stay.
    #[doc(hidden)]
    pub fn set_axes(self, axes: &Axes) {
        let mut needs = self.axes().unwrap_or_default().needs;
        let new: Vec<_> = axes.needs.iter().filter(|need| !needs.contains(need)).cloned().collect();
        needs.extend(new);
        self.op().set_attr("hat.axes", self.op().ir().str_attr(&Axes { needs, ..axes.clone() }.to_string()));
    }

    /// Records conditions on the launch without which the body is wrong.
    #[doc(hidden)]
    pub fn assume(self, needs: Vec<Formula>) {
        if !needs.is_empty() {
            self.set_axes(&Axes { needs, ..self.axes().unwrap_or_default() });
        }
    }

    /// Records the conditions under which a launch should get code for the arguments that they read.
    #[doc(hidden)]
    pub fn set_specializations(self, conditions: Vec<Formula>) {
        self.op().remove_attr("hat.specializations");
        if !conditions.is_empty() {
            let text = Specializations(conditions).to_string();
            self.op().set_attr("hat.specializations", self.op().ir().str_attr(&text));
        }
    }

    fn observes_groups(self) -> bool {
        use OpKind::*;
        self.reaches(|op| match op.kind() {
            LocalId | LocalSize | GroupId | NumGroups | Barrier => true,
            Variable | Alloc => op.result().ty().space() == Some(Space::Threadgroup),
            kind => kind.uses_subgroups(),
        })
    }

    /// Whether the kernel or one of its callees has such an op.
    fn reaches(self, is_wanted: impl Fn(Op<'c>) -> bool) -> bool {
        let siblings = self.op().parent().map(Op::functions).unwrap_or_default();
        let by_name: FxHashMap<_, _> = siblings.into_iter().map(|function| (function.name(), function)).collect();
        let (mut pending, mut seen) = (vec![self.0], FxHashSet::default());
        while let Some(function) = pending.pop() {
            for op in function.0.walk() {
                if is_wanted(op) {
                    return true;
                }
                if op.kind() == OpKind::Call {
                    let callee = op.str_attr("callee").and_then(|name| by_name.get(&name).copied());
                    pending.extend(callee.filter(|&callee| seen.insert(callee)));
                }
            }
        }
        false
    }

    /// All that the kernel may do through a reference parameter.
    #[doc(hidden)]
    pub fn access(self, position: usize) -> Access {
        let constant = self.0.body().argument(position).ty().space() == Some(Space::Constant);
        let unknown = if constant { Access::Read } else { Access::ReadWrite };
        decode(&ACCESSES, self.0.param_attr(position, "hat.access")).unwrap_or(unknown)
    }

    /// Records what the kernel does through a parameter.
    #[doc(hidden)]
    pub fn set_access(self, position: usize, access: Access) {
        self.0.set_param_attr(position, "hat.access", self.op().ir().str_attr(encode(&ACCESSES, access)));
    }

    /// The largest global size on each axis that the body can see.
    #[doc(hidden)]
    pub fn max_global(self) -> [u64; 3] {
        if self.has_own_axes() { [i64::MAX as u64; 3] } else { self.max_asked() }
    }

    /// The largest global size on each axis that a launch may ask for.
    fn max_asked(self) -> [u64; 3] {
        let limits = self.op().attr("hat.max_global").and_then(|limits| limits.as_ints()?.try_into().ok());
        limits.unwrap_or([i64::MAX; 3]).map(|limit| limit as u64)
    }

    /// Refuses launches with more than `most` work-items along an axis.
    #[doc(hidden)]
    pub fn limit_global(self, axis: crate::Axis, most: u64) {
        let mut limits = self.max_asked();
        limits[axis as usize] = limits[axis as usize].min(most).max(1);
        self.op().set_attr("hat.max_global", self.op().ir().i64s_attr(&limits.map(|limit| limit as i64)));
    }

    /// The longest array that a parameter takes.
    #[doc(hidden)]
    pub fn max_length(self, position: usize) -> u64 {
        self.0.param_attr(position, "hat.max_length").and_then(Attribute::as_int).unwrap_or(i64::MAX) as u64
    }

    /// Refuses launches in which a parameter has more than `most` elements.
    #[doc(hidden)]
    pub fn limit_length(self, position: usize, most: u64) {
        let most = self.op().ir().i64_attr(self.max_length(position).min(most) as i64);
        self.0.set_param_attr(position, "hat.max_length", most);
    }

    /// Everything that a launcher must know.
    #[doc(hidden)]
    pub fn contract(self) -> Contract {
        let param = |(position, value): (usize, crate::Value<'c>)| {
            let ty = self.0.param_attr(position, "hat.host_type").and_then(Attribute::as_type).unwrap_or(value.ty());
            let kind = match ty.kind() {
                TypeKind::Ptr { element, .. } => ParamKind::Pointer(data_type(element)),
                TypeKind::Ref { element, .. } => ParamKind::Array(data_type(element)),
                TypeKind::Buffer { header, element, .. } => {
                    ParamKind::Buffer { header: data_type(header), element: data_type(element) }
                }
                _ => ParamKind::Value(data_type(ty)),
            };
            let access = if ty.is_reference() { self.access(position) } else { Access::None };
            Param { name: self.0.param_name(position), kind, access, max_length: self.max_length(position) }
        };
        let given = self.0.params().len() - usize::from(self.prints());
        Contract {
            name: self.0.name().into_owned(),
            params: self.0.params().into_iter().take(given).enumerate().map(param).collect(),
            once: self.is_once(),
            results: self.op().int_attr("hat.once").unwrap_or(0) as usize,
            local_size: self.local_size(),
            grouping: self.grouping(),
            group_shape: self.group_shape(),
            width: self.width().unwrap_or([1, 1]),
            groups_per_block: self.groups_per_block(),
            max_global: self.max_asked(),
            variant: self.variant(),
            whole_groups: self.op().attr("hat.whole_groups").is_some(),
            subgroups: self.subgroups(),
            axes: self.axes(),
            small_launch: self.op().attr("hat.small_launch").and_then(|items| items.as_int()?.try_into().ok()),
            specializations: self.op().str_attr("hat.specializations").and_then(|text| text.parse().ok()),
            extras: self.extras(),
        }
    }
}

/// The host's view of a type that the verifier accepts as data.
fn data_type(ty: Type) -> DataType {
    use Scalar::*;
    if let Some((length, element)) = ty.sequence() {
        return DataType::Array(Box::new(data_type(element)), length);
    }
    let by_width = |scalars: [Scalar; 4], bits: u32| scalars[bits.ilog2() as usize - 3];
    DataType::Scalar(match ty.kind() {
        TypeKind::Int(1) => Bool,
        TypeKind::Int(bits) => by_width([I8, I16, I32, I64], bits),
        TypeKind::Unsigned(bits) => by_width([U8, U16, U32, U64], bits),
        TypeKind::Index => I64,
        TypeKind::Float(Float::F16) => F16,
        TypeKind::Float(Float::BF16) => BF16,
        TypeKind::Float(Float::F32) => F32,
        TypeKind::Float(Float::F64) => F64,
        _ => {
            let field =
                |field: crate::Field| Field { name: field.name.into(), offset: field.offset, ty: data_type(field.ty) };
            let name = ty.struct_name().unwrap_or_default().into_owned();
            return DataType::Struct(name, ty.fields().into_iter().map(field).collect());
        }
    })
}
