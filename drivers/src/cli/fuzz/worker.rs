//! The processes that try kernels. C++ and generated code can crash or hang, and only a process can be ended then.
//!
//! A worker is this program with the same options. Its standard input is a socket, with one JSON value to a line.

use super::Fuzz;
use super::judge::{Defect, Goal, Kind, Question, Verdict};
use crate::cli::Failure;
use crate::tool;
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// What a worker says.
#[derive(Serialize, Deserialize)]
enum Message {
    Ready,
    /// What runs from now on.
    Entering(String),
    Done(Verdict),
}

/// Answers questions in a process of its own, which it replaces when that is lost.
pub(super) struct Worker {
    time_limit: Duration,
    process: Option<Process>,
}

struct Process {
    child: Child,
    socket: BufReader<UnixStream>,
}

impl Worker {
    pub(super) fn new(time_limit: Duration) -> Self {
        Self { time_limit, process: None }
    }

    /// Has the next question go to a new process. What went wrong in the old one may have damaged its memory.
    pub(super) fn renew(&mut self) {
        self.process = None;
    }

    pub(super) fn ask(&mut self, question: &Question) -> Result<Verdict, Failure> {
        let broken = |error| Failure::from(format!("cannot run a worker process: {error}"));
        let mut process = self.process.take().map_or_else(Process::start, Ok).map_err(broken)?;
        send(process.socket.get_ref(), question).map_err(broken)?;
        let (start, mut culprit) = (Instant::now(), "the front end".to_owned());
        let (kind, text) = loop {
            // A message that has arrived counts, however late this process gets to read it.
            let left = self.time_limit.saturating_sub(start.elapsed()).max(Duration::from_millis(1));
            match process.receive(Some(left)) {
                Ok(Message::Ready) => {}
                Ok(Message::Entering(name)) => culprit = name,
                Ok(Message::Done(verdict)) => {
                    let is_sound = !matches!(verdict, Verdict::Fails(Defect { kind: Kind::Error, .. }));
                    self.process = is_sound.then_some(process);
                    return Ok(verdict);
                }
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    let seconds = self.time_limit.as_secs_f64();
                    break (Kind::Hang, format!("has not ended after the kernel's time limit of {seconds} s"));
                }
                Err(error) if matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset) => {
                    let status = process.child.wait().map_err(broken)?;
                    break (Kind::Crash(culprit.clone()), format!("ends the process with {status}"));
                }
                Err(error) => return Err(broken(error)),
            }
        };
        Ok(Verdict::Fails(Defect { culprit, text, kind, goal: Goal::Target }))
    }
}

impl Process {
    fn start() -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        // In a group of its own it gets no signal from the terminal, which would look like a crash.
        let child = Command::new(tool::program()?)
            .args(["fuzz", "--worker"])
            .args(&tool::words()[2..])
            .stdin(OwnedFd::from(theirs))
            .process_group(0)
            .spawn()?;
        let mut process = Self { child, socket: BufReader::new(ours) };
        process.receive(None).map(|_| process)
    }

    fn receive(&mut self, timeout: Option<Duration>) -> io::Result<Message> {
        self.socket.get_ref().set_read_timeout(timeout)?;
        let mut line = String::new();
        self.socket.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the process is gone already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn send(mut socket: &UnixStream, value: &impl Serialize) -> io::Result<()> {
    socket.write_all((serde_json::to_string(value)? + "\n").as_bytes())
}

/// The worker's side. It ends with the process that started it, even in the middle of a kernel that hangs.
pub(super) fn serve(args: &Fuzz) -> Result<(), Failure> {
    let engine = args.target.engine()?;
    let answer_all = || -> io::Result<()> {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        send(&socket, &Message::Ready)?;
        let (sender, lines) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let _ = io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line));
            signal_hook::low_level::exit(0)
        })?;
        lines.into_iter().try_for_each(|line| {
            let watch = |name: &str| _ = send(&socket, &Message::Entering(name.to_owned()));
            let verdict = serde_json::from_str::<Question>(&line)?.answer(args, &engine, &watch);
            send(&socket, &Message::Done(verdict))
        })
    };
    answer_all().or_else(|error| match error.kind() {
        ErrorKind::BrokenPipe => Ok(()),
        _ => Err(format!("--worker is for `hat fuzz` to give: {error}").into()),
    })
}
