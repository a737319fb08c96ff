//! A process of the binary that is started again whenever it ends, as a service manager would.

use std::cell::{Cell, RefCell};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use lazaretto_devstack::Child;
use nix::sys::signal::Signal;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Api,
    Scanner,
    Chain,
    Emitter,
}

pub struct Process {
    pub role: Role,
    pub log: PathBuf,
    pub url: String,
    /// The clients' requests that it has yet to answer, and those that it broke off.
    pub in_flight: Cell<usize>,
    pub broken_off: Cell<usize>,
    /// Held by a fault, so that the next does not strike at the same time.
    pub turn: tokio::sync::Mutex<()>,
    command: RefCell<Command>,
    child: RefCell<Child>,
    /// Where this life begins in the log, until it has said that it is up.
    starting_at: Cell<Option<usize>>,
}

impl Process {
    pub fn start(role: Role, mut command: Command, log: PathBuf) -> Self {
        let address = format!("127.0.0.1:{}", lasting_port());
        let child = Child::spawn(command.env("LAZARETTO_LISTEN", &address), &log, Signal::SIGKILL).unwrap();
        Self {
            role,
            log,
            url: format!("http://{address}"),
            in_flight: Cell::new(0),
            broken_off: Cell::new(0),
            turn: tokio::sync::Mutex::new(()),
            command: command.into(),
            child: child.into(),
            starting_at: Some(0).into(),
        }
    }

    pub fn id(&self) -> u32 {
        self.child.borrow().id()
    }

    pub fn signal(&self, signal: Signal) {
        self.child.borrow_mut().signal(signal);
    }

    pub fn is_up(&self) -> bool {
        if let Some(start) = self.starting_at.get() {
            let log = std::fs::read(&self.log).unwrap();
            let said = String::from_utf8_lossy(&log[start..]);
            self.starting_at.set((!said.contains("listening") && !said.contains("emitting anchors")).then_some(start));
        }
        self.starting_at.get().is_none() && self.child.borrow_mut().exit_status().is_none()
    }

    /// Returns how it ended, unless that was SIGKILL, or exit code 3 for an outage that it met while starting.
    pub fn revive(&self) -> Option<ExitStatus> {
        let status = self.child.borrow_mut().exit_status()?;
        self.is_up();
        let was_starting = self.starting_at.replace(Some(self.log.metadata().unwrap().len() as usize)).is_some();
        self.child.replace(Child::spawn(&mut self.command.borrow_mut(), &self.log, Signal::SIGKILL).unwrap());
        let expected = status.signal() == Some(Signal::SIGKILL as i32) || (was_starting && status.code() == Some(3));
        (!expected).then_some(status)
    }
}

/// A free port below those that the kernel hands out, so that nobody else gets it while its server is down.
pub fn lasting_port() -> u16 {
    static NEXT: std::sync::atomic::AtomicU16 = std::sync::atomic::AtomicU16::new(0);
    let first = 20_000 + (std::process::id() % 100) as u16 * 100;
    let mut ports = std::iter::repeat_with(|| first + NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
    ports.find(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}
