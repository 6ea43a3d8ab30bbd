//! What happens to the buffers after a launch: `--print`, `--expect` and `--out`.

use super::bindings::{Bindings, is_file, read_array};
use super::launch::Run;
use super::options::Assignment;
use super::output::{OutputFile, check_outputs, is_stdout, to_stdout, warn, warn_of_extension};
use super::values::{self, Array, Layout, Tolerance, elements, show_shape};
use super::{Failure, npy};
use crate::printable;
use clap::Args;
use hat_runtime::DataType;
use std::io::{self, IsTerminal};
use std::path::Path;

#[derive(Args, Clone)]
#[command(next_help_heading = "Results")]
pub(super) struct ResultArgs {
    /// Print a buffer, or NAME.FIELD of its header, on one line
    #[arg(long, value_name = "NAME")]
    print: Vec<String>,
    /// Save a buffer, in the shape it came in; - is standard output
    #[arg(long, value_name = "NAME=FILE.npy", value_parser = Assignment::parser())]
    out: Vec<Assignment>,
    /// Compare a buffer with a file or a list
    #[arg(long, value_name = "NAME=FILE.npy", value_parser = Assignment::parser())]
    expect: Vec<Assignment>,
    #[command(flatten)]
    pub(super) tolerance: Tolerance,
}

impl ResultArgs {
    /// Refuses `--out NAME=-` beside something else that writes to standard output.
    pub(super) fn yield_stdout_to(&self, other: &str) -> Result<(), Failure> {
        let Some(Assignment { name, .. }) = self.out.iter().find(|out| is_stdout(&out.value)) else { return Ok(()) };
        Err(Failure::usage(format!("--out {name}=- writes binary data to standard output, {other}; name a file")))
    }

    fn check_out(&self, input: &Path, bindings: &Bindings) -> Result<(), Failure> {
        self.out.iter().try_for_each(|out| array(bindings, &out.name).map(drop))?;
        if !self.print.is_empty() || bindings.results().next().is_some() {
            self.yield_stdout_to("where values are printed too")?;
        } else if io::stdout().is_terminal() {
            self.yield_stdout_to("which is a terminal")?;
        }
        check_outputs(input, self.distinct_out().map(|out| out.value.as_path()))?;
        for Assignment { value, .. } in self.distinct_out() {
            if value.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("npy")) {
                warn_of_extension(value, "NumPy's binary .npy format");
            }
        }
        Ok(())
    }

    fn distinct_out(&self) -> impl Iterator<Item = &Assignment> {
        self.out.iter().enumerate().filter(|&(position, out)| !self.out[..position].contains(out)).map(|(_, out)| out)
    }
}

/// The requests, checked before the launch so that a mistake costs no time.
pub(super) struct Results<'a> {
    args: &'a ResultArgs,
    expected: Vec<Array>,
}

impl<'a> Results<'a> {
    pub(super) fn plan(run: &'a Run, bindings: &Bindings) -> Result<Self, Failure> {
        let args = &run.results;
        args.print.iter().try_for_each(|name| printed(bindings, name).map(drop))?;
        let expected = args.expect.iter().map(|expect| read_expected(bindings, expect)).collect::<Result<_, _>>()?;
        args.check_out(run.kernel.file.path(), bindings)?;
        Ok(Self { args, expected })
    }

    /// Prints, then compares, and saves only if all went well.
    pub(super) fn deliver(self, bindings: &Bindings) -> Result<(), Failure> {
        let lines = self.args.print.iter().map(|name| printed(bindings, name)).collect::<Result<Vec<_>, _>>()?;
        to_stdout(|out| lines.iter().try_for_each(|(ty, bytes)| values::print(out, ty, bytes)))?;

        let mut differences = Vec::new();
        for (Assignment { name, value }, expected) in self.args.expect.iter().zip(&self.expected) {
            let buffer = &array(bindings, name)?.buffer;
            let found =
                self.args.tolerance.difference(buffer.element(), elements(buffer)?, elements(&expected.buffer)?);
            differences.extend(
                found
                    .map(|how| format!("error: `{name}` does not match {}: {how}", value.display()))
                    .map(printable::line),
            );
        }
        if !differences.is_empty() {
            return Err(Failure::rendered(differences.join("\n")));
        }

        let mut files = Vec::new();
        for Assignment { name, value } in self.args.distinct_out() {
            let Array { buffer, shape } = array(bindings, name)?;
            let (mut file, bytes) = (OutputFile::create(value)?, elements(buffer)?);
            file.write(|out| npy::write(out, buffer.element(), shape, bytes))?;
            files.push(file);
        }
        files.into_iter().try_for_each(OutputFile::commit)
    }
}

/// What `--expect` names.
fn read_expected(bindings: &Bindings, Assignment { name, value }: &Assignment) -> Result<Array, String> {
    let Array { buffer, shape } = array(bindings, name)?;
    let expected = read_array(Layout { header: None, element: buffer.element() }, value)?;
    let (own, other, source) = (buffer.len(), expected.buffer.len(), value.display());
    if own != other {
        return Err(format!("`{name}` has {own} elements, but {source} has {other}"));
    }
    // A flat list is the short way to type any shape.
    let is_flat_list = !is_file(value) && expected.shape.len() <= 1 + values::peel(buffer.element()).1.len();
    if expected.shape != *shape && !is_flat_list {
        let (own, other) = (show_shape(shape), show_shape(&expected.shape));
        warn(&format!("`{name}` has the shape {own}, but {source} has {other}; they are compared flat, in C order"));
    }
    Ok(expected)
}

/// Prints what a plain function returned, one result per line.
pub(super) fn print_returned(bindings: &Bindings) -> Result<(), Failure> {
    bindings.results().try_for_each(|buffer| {
        let bytes = elements(buffer)?;
        to_stdout(|out| values::print(out, buffer.element(), bytes))
    })
}

fn array<'a>(bindings: &'a Bindings, name: &str) -> Result<&'a Array, String> {
    match bindings.find(name)? {
        (position, None) => bindings.array(position),
        _ => None,
    }
    .ok_or_else(|| format!("`{name}` is not a buffer"))
}

/// The type and bytes that `--print name` shows.
fn printed<'a>(bindings: &'a Bindings, name: &str) -> Result<(&'a DataType, &'a [u8]), String> {
    let (position, Some(path)) = bindings.find(name)? else {
        let buffer = &array(bindings, name)?.buffer;
        return Ok((buffer.element(), elements(buffer)?));
    };
    let (offset, ty) = bindings.field(position, path)?;
    let bytes = bindings.array(position).map(|array| array.buffer.bytes()).transpose().map_err(|e| e.to_string())?;
    let field = bytes.and_then(|bytes| bytes.get(offset..offset + ty.size() as usize));
    Ok((ty, field.ok_or_else(|| format!("`{name}` is not in a buffer"))?))
}
