//! What happens to the buffers after a launch: `--print`, `--expect` and `--out`.

use super::bindings::{Bindings, read_array};
use super::options::Assignment;
use super::output::{OutputFile, to_stdout};
use super::values::{self, Array, Layout, Tolerance, elements};
use super::{Failure, npy};
use clap::Args;
use hat_runtime::DataType;

#[derive(Args, Clone)]
#[command(next_help_heading = "Results")]
pub(super) struct ResultArgs {
    /// Print a buffer, or NAME.FIELD of its header, on one line
    #[arg(long, value_name = "NAME")]
    print: Vec<String>,
    /// Save a buffer, in the shape it came in
    #[arg(long, value_name = "NAME=FILE.npy", value_parser = Assignment::parser())]
    out: Vec<Assignment>,
    /// Compare a buffer with a file or a list
    #[arg(long, value_name = "NAME=FILE.npy", value_parser = Assignment::parser())]
    expect: Vec<Assignment>,
    #[command(flatten)]
    pub(super) tolerance: Tolerance,
}

/// The requests, checked before the launch so that a mistake costs no time.
pub(super) struct Results<'a> {
    args: &'a ResultArgs,
    expected: Vec<Array>,
}

impl<'a> Results<'a> {
    pub(super) fn plan(args: &'a ResultArgs, bindings: &Bindings) -> Result<Self, Failure> {
        args.print.iter().try_for_each(|name| printed(bindings, name).map(drop))?;
        let expected = args.expect.iter().map(|Assignment { name, value }| {
            let buffer = &array(bindings, name)?.buffer;
            let expected = read_array(Layout { header: None, element: buffer.element() }, value)?;
            match (buffer.len(), expected.buffer.len()) {
                (own, other) if own == other => Ok(expected),
                (own, other) => Err(format!("`{name}` has {own} elements, but {} has {other}", value.display())),
            }
        });
        let expected = expected.collect::<Result<_, String>>()?;
        args.out.iter().try_for_each(|out| array(bindings, &out.name).map(drop))?;
        args.out.iter().try_for_each(|out| OutputFile::check(&out.value))?;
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
            differences.extend(found.map(|how| format!("error: `{name}` does not match {}: {how}", value.display())));
        }
        if !differences.is_empty() {
            return Err(Failure::rendered(differences.join("\n")));
        }

        let mut files = Vec::new();
        for Assignment { name, value } in &self.args.out {
            let Array { buffer, shape } = array(bindings, name)?;
            let (mut file, bytes) = (OutputFile::create(value)?, elements(buffer)?);
            file.write(|out| npy::write(out, buffer.element(), shape, bytes))?;
            files.push(file);
        }
        files.into_iter().try_for_each(OutputFile::commit)
    }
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
