//! Launches CPU code for another instruction set in another process, as under QEMU.
//!
//! `HAT_CPU_RUNNER` names a program that calls [`serve`]. It is started for each launch, and gets a bundle, a
//! `Request` and the bytes of each argument. It answers with an `Outcome` and the bytes of each argument.

use super::features::is_foreign;
use crate::{Arg, Bundle, Device, Error, Executable, Fault, FaultSite, Kernel, NDRange, ParamKind, Program};
use crate::{RawBuffer, Result, Value};
use serde::{Deserialize, Serialize};
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

#[derive(Serialize, Deserialize)]
struct Request {
    global: [u64; 3],
    local: Option<[u64; 3]>,
    args: Vec<Shape>,
}

/// An argument without its bytes.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Shape {
    Value,
    Null,
    Buffer { len: u64 },
    Same(usize),
}

#[derive(Serialize, Deserialize)]
enum Outcome {
    Done,
    Fault { site: FaultSite, work_item: [u64; 3], index: i64, length: u64, assertion: Option<String> },
    Failed(String),
}

/// The runner, if there is one and the code needs it.
pub fn runner_for(program: &Program) -> Option<OsString> {
    std::env::var_os("HAT_CPU_RUNNER").filter(|runner| !runner.is_empty() && is_foreign(program))
}

pub(crate) fn load(runner: OsString, program: Program) -> Executable {
    let (contract, name) = (program.contract.clone(), program.contract.name.clone());
    let bundle = Bundle::new(vec![program]).to_bytes();
    Executable::emulated(contract, move |range, args| match launch(&runner, &bundle, range, args) {
        Ok(Outcome::Done) => Ok(()),
        Ok(Outcome::Fault { site, work_item, index, length, assertion }) => {
            Err(Fault::new(&name, site, work_item, (index, length)).saying(assertion).into())
        }
        Ok(Outcome::Failed(message)) => Err(Error::Device(message)),
        Err(error) => Err(Error::Device(format!("HAT_CPU_RUNNER ({}) failed: {error}", runner.display()))),
    })
}

fn launch(runner: &OsStr, bundle: &[u8], range: &NDRange, args: &mut [Arg]) -> io::Result<Outcome> {
    let describe = |arg: &Arg| match arg {
        Arg::Value(_) => Shape::Value,
        Arg::Null => Shape::Null,
        Arg::Read(buffer) => Shape::Buffer { len: buffer.len() },
        Arg::Write(buffer) => Shape::Buffer { len: buffer.len() },
        Arg::Lent(loan) => Shape::Buffer { len: loan.raw.len() },
        Arg::Same(owner) => Shape::Same(*owner),
    };
    let request = Request { global: range.global, local: range.local, args: args.iter().map(describe).collect() };
    let mut child = Command::new(runner).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = child.stdin.take().expect("it is piped");
    let sent = send(&mut input, bundle).and_then(|()| send_with_bytes(&mut input, &request, args));
    drop(input);
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(output.status.to_string()));
    }
    sent?;
    let answer = &mut &output.stdout[..];
    let outcome = serde_json::from_slice(&receive(answer)?)?;
    receive_bytes(answer, args).map(|()| outcome)
}

/// Runs the launch on standard input.
pub fn serve() -> io::Result<()> {
    let input = &mut io::stdin().lock();
    let bundle = Bundle::from_bytes(&receive(input)?).map_err(io::Error::other)?;
    let mut program = bundle.programs().first().cloned().ok_or_else(|| io::Error::other("the bundle is empty"))?;
    // The other process prints, so here the log is a buffer like any other.
    program.contract = program.contract.with_log().into_owned();
    program.contract.extras.prints.clear();
    let Request { global, local, args: shapes } = serde_json::from_slice(&receive(input)?)?;
    let kinds = || program.contract.params.iter().map(|param| &param.kind).zip(&shapes);
    let buffers: Result<Vec<_>> = kinds().map(|(kind, &shape)| buffer_for(kind, shape)).collect();
    let mut buffers = buffers.map_err(io::Error::other)?;
    let args = kinds().zip(&mut buffers).map(|(kind_and_shape, buffer)| match (kind_and_shape, buffer) {
        (_, Some(buffer)) => Arg::Write(buffer),
        ((ParamKind::Value(ty), _), _) => Arg::Value(Value::zeroed(ty.clone())),
        ((_, Shape::Same(owner)), _) => Arg::Same(*owner),
        _ => Arg::Null,
    });
    let mut args: Vec<_> = args.collect();
    receive_bytes(input, &mut args)?;

    let kernel = Kernel::new(&Device::cpu(None), move |_| Executable::load(&Device::cpu(None), program.clone()));
    let outcome = match kernel.and_then(|kernel| kernel.launch(NDRange { global, local }, &mut args)) {
        Ok(()) => Outcome::Done,
        Err(Error::Fault(fault)) => {
            let Fault { site, work_item, index, length, assertion, .. } = *fault;
            Outcome::Fault { site, work_item, index, length, assertion }
        }
        Err(error) => Outcome::Failed(error.to_string()),
    };
    send_with_bytes(&mut io::stdout().lock(), &outcome, &args)
}

fn buffer_for(kind: &ParamKind, shape: Shape) -> Result<Option<RawBuffer>> {
    let Shape::Buffer { len } = shape else { return Ok(None) };
    match kind.clone() {
        ParamKind::Buffer { header, element } => RawBuffer::zeroed(Some(header), element, len).map(Some),
        ParamKind::Value(ty) | ParamKind::Pointer(ty) | ParamKind::Array(ty) => {
            RawBuffer::zeroed(None, ty, len).map(Some)
        }
    }
}

fn send(to: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    to.write_all(&(bytes.len() as u64).to_le_bytes())?;
    to.write_all(bytes)
}

fn receive(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    from.read_exact(&mut length)?;
    from.take(u64::from_le_bytes(length)).read_to_end(&mut bytes).map(|_| bytes)
}

fn send_with_bytes(to: &mut impl Write, head: &impl Serialize, args: &[Arg]) -> io::Result<()> {
    send(to, &serde_json::to_vec(head)?)?;
    for arg in args {
        let bytes = match arg {
            Arg::Value(value) => Ok(value.bytes()),
            Arg::Read(buffer) => buffer.bytes(),
            Arg::Write(buffer) => buffer.bytes(),
            Arg::Lent(loan) => loan.raw.bytes(),
            Arg::Null | Arg::Same(_) => Ok(&[][..]),
        };
        send(to, bytes.map_err(io::Error::other)?)?;
    }
    to.flush()
}

fn receive_bytes(from: &mut impl Read, args: &mut [Arg]) -> io::Result<()> {
    for arg in args {
        let bytes = receive(from)?;
        let room = match arg {
            Arg::Value(value) => value.bytes_mut(),
            Arg::Write(buffer) => buffer.bytes_mut().map_err(io::Error::other)?,
            _ => continue,
        };
        (&bytes[..]).read_exact(room)?;
    }
    Ok(())
}
