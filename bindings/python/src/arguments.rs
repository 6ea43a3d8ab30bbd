//! From the arguments of a Python call to those of a launch.

use crate::arrays::{Array, Element};
use crate::devices::{Place, describe};
use crate::errors::{about, to_python};
use crate::values;
use hat::runtime::{Arg, Contract, Device, Formula, Input, Loan, NDRange, ParamKind, RawBuffer, Scalar, Value};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

/// One argument, and its memory if it may be an array.
struct Given<'py> {
    keyword: Option<Bound<'py, PyString>>,
    object: Bound<'py, PyAny>,
    array: Option<PyResult<Array<'py>>>,
}

/// The arguments of a call. Their memory is borrowed while this lives.
pub struct Call<'py> {
    py: Python<'py>,
    given: Vec<Given<'py>>,
    global: Option<[u64; 3]>,
    local: Option<[u64; 3]>,
}

/// A call that fits a kernel.
pub struct Launch<'a> {
    pub range: NDRange,
    pub args: Vec<Arg<'a>>,
    /// The stream that all arrays are used on, if they have one.
    pub stream: Option<usize>,
}

impl<'py> Call<'py> {
    pub fn new(positional: &Bound<'py, PyTuple>, keywords: Option<&Bound<'py, PyDict>>) -> PyResult<Self> {
        let given = |keyword, object: Bound<'py, PyAny>| {
            let is_number = object.is_instance_of::<PyInt>() || object.is_instance_of::<PyFloat>();
            let array = (!is_number && !object.is_none()).then(|| Array::of(&object));
            Given { keyword, object, array }
        };
        let positional_ones = positional.iter().map(|object| given(None, object)).collect();
        let mut this = Self { py: positional.py(), given: positional_ones, global: None, local: None };
        for (keyword, object) in keywords.into_iter().flatten() {
            let keyword = keyword.cast_into::<PyString>()?;
            match keyword.to_str()? {
                name @ "global_size" => this.global = sizes(name, &object)?,
                name @ "local_size" => this.local = sizes(name, &object)?,
                _ => this.given.push(given(Some(keyword), object)),
            }
        }
        Ok(this)
    }

    fn arrays(&self) -> impl Iterator<Item = &Array<'py>> {
        self.given.iter().filter_map(|given| given.array.as_ref()?.as_ref().ok())
    }

    /// The GPU of the first array that is on one.
    pub fn place(&self) -> Place {
        self.arrays().find_map(|array| array.place)
    }

    /// Zeroed buffers for the results of a plain function.
    pub fn results(&self, contract: &Contract) -> PyResult<Vec<RawBuffer>> {
        let types =
            contract.params[contract.params.len() - contract.results..].iter().filter_map(|param| match &param.kind {
                ParamKind::Pointer(ty) => Some(RawBuffer::zeroed(None, ty.clone(), 1)),
                _ => None,
            });
        types.collect::<Result<_, _>>().map_err(|error| to_python(self.py, error))
    }

    /// `gpu` is the device of [`Self::place`].
    pub fn bind<'a>(
        &'a self,
        contract: &Contract,
        gpu: Option<&Device>,
        results: &'a mut [RawBuffer],
    ) -> PyResult<Launch<'a>> {
        let (given, mut args) = (self.in_order(contract)?, Vec::with_capacity(contract.params.len()));
        let array_at = |position: usize| given[position]?.array.as_ref()?.as_ref().ok();
        for (position, (param, own)) in contract.params.iter().zip(&given).enumerate() {
            let is_twin = |&other: &usize| {
                let [ours, theirs] =
                    [position, other].map(|it| array_at(it).map(|it| (it.address, it.size, it.is_writable)));
                ours.is_some_and(|ours| ours.1 > 0) && ours == theirs && contract.params[other].kind == param.kind
            };
            let arg = match (own, &param.kind) {
                (None, _) => Ok(Arg::Null),
                (Some(own), ParamKind::Value(ty)) => {
                    let mut value = Value::zeroed(ty.clone());
                    values::write(&own.object, ty, value.bytes_mut()).map(|()| Arg::Value(value))
                }
                (Some(own), kind) => self
                    .lend(own, (kind, param.access.writes()), gpu)
                    .map(|arg| (0..position).find(is_twin).map_or(arg, Arg::Same)),
            };
            args.push(arg.map_err(|error| about(self.py, (&param.name, &contract.name), error))?);
        }
        for (position, sizes) in &contract.extras.shapes {
            let shape = given.get(*position).and_then(|_| array_at(*position)).map_or(&[][..], |array| &array.shape);
            fit(&sizes.0, shape, &mut args)
                .map_err(|error| about(self.py, (&contract.params[*position].name, &contract.name), error))?;
        }
        args.extend(results.iter_mut().map(Arg::Write));

        let first_length = || (0..given.len()).find_map(|position| Some([Arg::buffer(&args, position)?.len(), 1, 1]));
        let global =
            self.global.or_else(|| contract.bounds(&args)).or(contract.once.then_some([1; 3])).or_else(first_length);
        let missing = || {
            PyTypeError::new_err(format!("`{}` has no array to take its size from; give global_size", contract.name))
        };
        let mut streams = self.arrays().filter(|array| array.place.is_some()).map(|array| array.stream);
        let stream = streams.next().flatten().filter(|&first| streams.all(|other| other == Some(first)));
        Ok(Launch { range: NDRange { global: global.ok_or_else(missing)?, local: self.local }, args, stream })
    }

    /// The argument for each parameter before the results. The sizes of shaped arrays have none.
    fn in_order(&self, contract: &Contract) -> PyResult<Vec<Option<&Given<'py>>>> {
        let params = &contract.params[..contract.params.len() - contract.results];
        let is_size =
            |position| contract.extras.shapes.iter().flat_map(|it| &it.1.0).any(|size| holder(size) == Some(position));
        let visible = || (0..params.len()).filter(|&position| !is_size(position));
        let refuse = |problem: String| {
            let names: Vec<_> = visible().map(|position| params[position].name.as_str()).collect();
            PyTypeError::new_err(format!("{}({}) {problem}", contract.name, names.join(", ")))
        };
        let (mut found, mut free) = (vec![None; params.len()], visible());
        for given in &self.given {
            let position = match &given.keyword {
                None => free.next().ok_or_else(|| refuse("is given too many arguments".to_owned())),
                Some(keyword) => visible()
                    .find(|&position| keyword == params[position].name.as_str())
                    .ok_or_else(|| refuse(format!("has no parameter `{keyword}`"))),
            }?;
            if found[position].replace(given).is_some() {
                return Err(refuse(format!("is given `{}` twice", params[position].name)));
            }
        }
        match visible().find(|&position| found[position].is_none()) {
            Some(position) => Err(refuse(format!("lacks an argument for `{}`", params[position].name))),
            None => Ok(found),
        }
    }

    /// The error completes a sentence about the parameter.
    fn lend(
        &self,
        given: &Given<'py>,
        (kind, is_written): (&ParamKind, bool),
        gpu: Option<&Device>,
    ) -> PyResult<Arg<'_>> {
        let array = match &given.array {
            _ if given.object.is_none() => return Ok(Arg::Null),
            None => return Err(PyTypeError::new_err(format!("is {kind}, but the argument is a number"))),
            Some(array) => array.as_ref().map_err(|error| error.clone_ref(self.py))?,
        };
        let fits = match kind {
            ParamKind::Pointer(element) | ParamKind::Array(element) => array.holds(element),
            _ => array.element == Element::Scalar(Scalar::U8),
        };
        if !fits {
            return Err(PyTypeError::new_err(format!("is {kind}, but the argument is {}", array.describe())));
        }
        let problem = if !array.is_contiguous {
            "needs a contiguous array, but the argument is a strided view".to_owned()
        } else if is_written && !array.is_writable {
            "is written, but the argument is read-only".to_owned()
        } else if array.place != self.place() {
            format!("is on {}, but another array is on {}", describe(array.place), describe(self.place()))
        } else {
            // SAFETY: the array stays while the call does, and its library keeps it for the work on its stream.
            let loan = unsafe { Loan::of_bytes(kind, gpu, (array.address, array.size), array.is_writable) };
            return loan.map(Arg::Lent).map_err(PyValueError::new_err);
        };
        Err(PyValueError::new_err(problem))
    }
}

/// The parameter that holds a size, unless that is static.
fn holder(size: &Formula) -> Option<usize> {
    if let Formula::Input(Input::Integer { position, .. }) = size { Some(*position) } else { None }
}

/// Gives the sizes of an imported memref those of its array.
fn fit(sizes: &[Formula], shape: &[u64], args: &mut [Arg]) -> PyResult<()> {
    let agrees = |(size, &given): (&Formula, &u64)| holder(size).is_some() || *size == Formula::from(given as i64);
    if sizes.len() != shape.len() || !sizes.iter().zip(shape).all(agrees) {
        let wanted: Vec<_> =
            sizes.iter().map(|size| holder(size).map_or_else(|| size.to_string(), |_| "?".into())).collect();
        return Err(PyValueError::new_err(format!(
            "has the shape [{}], but the argument has {shape:?}",
            wanted.join(", ")
        )));
    }
    for (holder, &size) in sizes.iter().zip(shape).filter_map(|(size, given)| Some((holder(size)?, given))) {
        args.get_mut(holder).into_iter().for_each(|arg| *arg = (size as i64).into());
    }
    Ok(())
}

fn sizes(keyword: &str, object: &Bound<PyAny>) -> PyResult<Option<[u64; 3]>> {
    let refuse = || format!("{keyword} is a count or up to three of them, not {object}");
    let count = |object: Bound<PyAny>| {
        let count: i64 = object.extract().map_err(|_| PyTypeError::new_err(refuse()))?;
        u64::try_from(count).map_err(|_| PyValueError::new_err(refuse()))
    };
    if object.is_none() {
        return Ok(None);
    }
    if !object.is_instance_of::<PyTuple>() && !object.is_instance_of::<PyList>() {
        return Ok(Some([count(object.clone())?, 1, 1]));
    }
    let (mut all, len) = ([1; 3], object.len()?);
    for (axis, size) in
        all.get_mut(..len).filter(|_| len > 0).ok_or_else(|| PyValueError::new_err(refuse()))?.iter_mut().enumerate()
    {
        *size = count(object.get_item(axis)?)?;
    }
    Ok(Some(all))
}
