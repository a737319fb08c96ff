//! The server's handle on one unpacker process.

use std::process::Stdio;
use std::time::{Duration, Instant};

use bytes::BytesMut;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufWriter};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::Fault;
use super::frames::{self, ReportParser};
use crate::report::{Event, Limits, Wanted};

/// How long the process may take to start, or to accept a block.
const PATIENCE: Duration = Duration::from_secs(30);

/// A walk keeps to its own time limit. One that is this much later is stuck in a parser.
const GRACE: Duration = Duration::from_secs(5);

enum State {
    Empty,
    HasFile,
    Walking { parser: ReportParser, time_left: Duration },
    Broken,
}

/// Serves one file at a time: [`send`](Self::send) it, [`walk`](Self::walk) it as often as needed, taking
/// [`next`](Self::next) up to `Done` each time, then [`forget`](Self::forget) it. Dropping this kills the process.
pub struct Unpacker {
    child: Child,
    input: BufWriter<ChildStdin>,
    output: ChildStdout,
    buffer: BytesMut,
    confinement: Vec<String>,
    state: State,
    file_size: u64,
    _keeps_parent_thread: oneshot::Sender<()>,
}

impl Unpacker {
    /// Starts `command`, which must call [`serve`](crate::serve), and waits until it has confined itself.
    pub async fn start(command: std::process::Command) -> Result<Self, Fault> {
        let mut command = Command::from(command);
        command.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
        // A Ctrl-C in the terminal is for the server, which may still want to finish its scans.
        command.process_group(0);

        // Linux ends the child when the *thread* that started it ends, and the runtime's threads come and go.
        let ((started, child), (keep, kept)) = (oneshot::channel(), oneshot::channel());
        let runtime = tokio::runtime::Handle::current();
        std::thread::Builder::new().name("unpacker-parent".to_owned()).spawn(move || {
            let _ = started.send(runtime.block_on(async { command.spawn() }));
            let _ = kept.blocking_recv();
        })?;
        let mut child = child.await.map_err(std::io::Error::other)??;

        let mut unpacker = Self {
            input: BufWriter::with_capacity(2 * frames::MAX_BODY, child.stdin.take().expect("piped")),
            output: child.stdout.take().expect("piped"),
            child,
            buffer: BytesMut::new(),
            confinement: Vec::new(),
            state: State::Empty,
            file_size: 0,
            _keeps_parent_thread: keep,
        };
        loop {
            if let Some((tag, body)) = frames::split(&mut unpacker.buffer)? {
                unpacker.confinement = frames::parse_ready(tag, &body)?;
                return Ok(unpacker);
            }
            unpacker.receive(PATIENCE).await?;
        }
    }

    /// The mechanisms that confine the process, such as `seccomp` and `landlock`.
    pub fn confinement(&self) -> &[String] {
        &self.confinement
    }

    /// Whether it can take a new file: it is alive, has had no fault, and its last file is forgotten.
    pub fn is_usable(&mut self) -> bool {
        matches!(self.state, State::Empty) && matches!(self.child.try_wait(), Ok(None))
    }

    /// The process id, until the process is known to have ended.
    pub fn id(&self) -> Option<u32> {
        self.child.id()
    }

    /// Sends the next bytes of the file.
    pub async fn send(&mut self, block: &[u8]) -> Result<(), Fault> {
        self.file_size += block.len() as u64;
        self.request(frames::BLOCK, block, false, State::HasFile).await
    }

    /// Gives the walks of this file a password. Traces of it stay in the process, so give that no other file.
    pub async fn send_password(&mut self, password: &str) -> Result<(), Fault> {
        self.request(frames::PASSWORD, password.as_bytes(), false, State::HasFile).await
    }

    /// Starts a walk of all that was sent.
    pub async fn walk(&mut self, limits: Limits, wanted: Wanted) -> Result<(), Fault> {
        let body = serde_json::to_vec(&(limits, wanted)).map_err(std::io::Error::from)?;
        let parser = ReportParser::new(limits, self.file_size);
        self.request(frames::WALK, &body, true, State::Walking { parser, time_left: limits.time.saturating_add(GRACE) })
            .await
    }

    /// The next event of the walk. Safe to cancel.
    pub async fn next(&mut self) -> Result<Event, Fault> {
        let event = self.read_event().await;
        match event {
            Ok(Event::Done(_)) => self.state = State::HasFile,
            Ok(_) => {}
            Err(_) => self.kill(),
        }
        event
    }

    /// Drops the file. In the middle of a walk that is a fault.
    pub async fn forget(&mut self) -> Result<(), Fault> {
        // For a small file the request waits for the next one, which saves waking the process.
        let flush = std::mem::take(&mut self.file_size) > frames::MAX_BODY as u64;
        self.request(frames::FORGET, &[0], flush, State::Empty).await
    }

    async fn read_event(&mut self) -> Result<Event, Fault> {
        loop {
            let State::Walking { parser, time_left } = &mut self.state else { return Err(Fault::Abandoned) };
            if let Some(event) = parser.parse(&mut self.buffer)? {
                return Ok(event);
            }
            let (start, wait) = (Instant::now(), *time_left);
            self.receive(wait).await?;
            if let State::Walking { time_left, .. } = &mut self.state {
                *time_left = wait.checked_sub(start.elapsed()).ok_or(Fault::TimedOut)?;
            }
        }
    }

    async fn receive(&mut self, wait: Duration) -> Result<(), Fault> {
        if self.buffer.capacity() - self.buffer.len() < 4096 {
            self.buffer.reserve(2 * frames::MAX_BODY);
        }
        if timeout(wait, self.output.read_buf(&mut self.buffer)).await.map_err(|_| Fault::TimedOut)?? > 0 {
            return Ok(());
        }
        Err(Fault::Ended(timeout(GRACE, self.child.wait()).await.map_err(|_| Fault::TimedOut)??.to_string()))
    }

    /// The state is `Broken` while this writes, and stays so if the caller gives up in the middle of a frame.
    async fn request(&mut self, tag: u8, body: &[u8], flush: bool, then: State) -> Result<(), Fault> {
        let was_ready = matches!(std::mem::replace(&mut self.state, State::Broken), State::Empty | State::HasFile);
        if !was_ready || !self.buffer.is_empty() {
            self.kill();
            return Err(Fault::Abandoned);
        }
        let write = async {
            for chunk in body.chunks(frames::MAX_BODY) {
                self.input.write_all(&frames::header(tag, chunk)).await?;
                self.input.write_all(chunk).await?;
            }
            if flush { self.input.flush().await } else { Ok(()) }
        };
        let fault = match timeout(PATIENCE, write).await {
            Ok(Ok(())) => {
                self.state = then;
                return Ok(());
            }
            // The process may have said why it stopped reading.
            Ok(Err(error)) => {
                self.receive(GRACE).await.and_then(|()| frames::split(&mut self.buffer)).err().unwrap_or(error.into())
            }
            Err(_) => Fault::TimedOut,
        };
        self.kill();
        Err(fault)
    }

    fn kill(&mut self) {
        self.state = State::Broken;
        // This fails only if the process has already ended.
        let _ = self.child.start_kill();
    }
}
