//! The confined process and its client. This program is also the unpacker that the tests start.

use std::fs::File;
use std::io::{self, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use lazaretto_unpack::{Event, Fault, Limits, Summary, Unpacker, Unread, Wanted, confine, serve};
use libtest_mimic::{Arguments, Trial};
use rustix::process::{Pid, Signal, kill_process};

const LIMITS: Limits = Limits { parts: 1000, depth: 16, bytes: 64 << 20, time: Duration::from_secs(120) };

macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(Trial::test(stringify!($test), || {
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on($test());
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--serve", scratch] => return serve(Path::new(scratch)),
        ["--confine", folder] => return report_what_is_allowed(Path::new(folder)),
        _ => {}
    }
    let mut trials = trials![
        serves_one_file_after_another,
        walks_a_file_again,
        a_kill_in_the_middle_of_a_walk_is_a_fault,
        a_kill_while_the_file_arrives_is_a_fault,
        a_walk_that_was_left_ends_the_process,
        a_missing_scratch_folder_is_named,
        a_program_that_is_no_unpacker_is_a_fault,
    ];
    if cfg!(target_os = "linux") {
        trials.extend(trials![
            a_confined_process_opens_nothing,
            it_holds_only_its_own_things,
            a_bomb_takes_little_memory
        ]);
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Prints what works before and after `confine`. All of it stays within `folder` and this process's own sockets.
fn report_what_is_allowed(folder: &Path) -> ExitCode {
    let allowed = || {
        let attempts = [
            ("read", File::open(folder.join("present")).is_ok()),
            ("create", File::create(folder.join("new")).is_ok()),
            ("list", std::fs::read_dir(folder).is_ok()),
            ("tcp", TcpListener::bind("127.0.0.1:0").is_ok()),
            ("udp", UdpSocket::bind("127.0.0.1:0").is_ok()),
            ("unix", UnixDatagram::unbound().is_ok()),
            ("run", Command::new("/bin/sh").args(["-c", ":"]).status().is_ok()),
            ("allocate", std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(1 << 30).is_ok()),
        ];
        attempts.iter().filter(|(_, worked)| *worked).map(|(name, _)| *name).collect::<Vec<_>>().join(" ")
    };
    println!("before: {}", allowed());
    confine();
    println!("after: {}", allowed());
    ExitCode::SUCCESS
}

fn this_program(mode: &str, folder: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg(mode).arg(folder);
    command
}

async fn start() -> Unpacker {
    Unpacker::start(this_program("--serve", &std::env::temp_dir())).await.unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The bytes that a walk hands back, why parts were not read, and its summary.
async fn report(unpacker: &mut Unpacker, wanted: Wanted) -> Result<(Vec<u8>, Vec<Unread>, Summary), Fault> {
    unpacker.walk(LIMITS, wanted).await?;
    let (mut bytes, mut unread) = (Vec::new(), Vec::new());
    loop {
        match unpacker.next().await? {
            Event::Bytes(chunk) => bytes.extend_from_slice(&chunk),
            Event::Part(part) => unread.extend(part.unread),
            Event::Done(summary) => return Ok((bytes, unread, summary)),
        }
    }
}

fn kill(unpacker: &Unpacker) {
    kill_process(Pid::from_raw(unpacker.id().unwrap() as i32).unwrap(), Signal::KILL).unwrap();
}

async fn serves_one_file_after_another() {
    let mut unpacker = start().await;
    // The large one needs a scratch file.
    for content in [b"first".to_vec(), vec![7; 3 << 20], b"third".to_vec()] {
        for block in gzipped(&content).chunks(11) {
            unpacker.send(block).await.unwrap();
        }
        let (bytes, unread, summary) = report(&mut unpacker, Wanted::All).await.unwrap();
        assert!(bytes == content);
        assert_eq!((&*unread, &*summary.media_type), (&[][..], "application/gzip"));
        unpacker.forget().await.unwrap();
        assert!(unpacker.is_usable());
    }
}

async fn walks_a_file_again() {
    let mut unpacker = start().await;
    unpacker.send(&gzipped(b"a letter")).await.unwrap();
    assert_eq!(report(&mut unpacker, Wanted::Doubtful).await.unwrap().0, b"");
    assert_eq!(report(&mut unpacker, Wanted::All).await.unwrap().0, b"a letter");
}

async fn a_kill_in_the_middle_of_a_walk_is_a_fault() {
    let mut unpacker = start().await;
    // More than a pipe holds, so the process is still writing when it is killed.
    unpacker.send(&gzipped(&vec![7; 4 << 20])).await.unwrap();
    unpacker.walk(LIMITS, Wanted::All).await.unwrap();
    assert!(matches!(unpacker.next().await, Ok(Event::Bytes(_))));
    kill(&unpacker);
    let last = loop {
        match unpacker.next().await {
            Ok(Event::Bytes(_)) => {}
            last => break last,
        }
    };
    assert!(matches!(last, Err(Fault::Ended(_))), "{last:?}");
    assert!(unpacker.next().await.is_err() && !unpacker.is_usable());
}

async fn a_kill_while_the_file_arrives_is_a_fault() {
    let mut unpacker = start().await;
    unpacker.send(&vec![7; 1 << 20]).await.unwrap();
    kill(&unpacker);
    let outcome = report(&mut unpacker, Wanted::Doubtful).await;
    assert!(matches!(outcome, Err(Fault::Ended(_) | Fault::Io(_))), "{outcome:?}");
}

async fn a_walk_that_was_left_ends_the_process() {
    let mut unpacker = start().await;
    unpacker.send(b"a letter").await.unwrap();
    unpacker.walk(LIMITS, Wanted::All).await.unwrap();
    assert!(matches!(unpacker.forget().await, Err(Fault::Abandoned)));
    assert!(!unpacker.is_usable());
}

async fn a_missing_scratch_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let fault = Unpacker::start(this_program("--serve", &folder.path().join("missing"))).await.err();
    assert!(matches!(&fault, Some(Fault::Failed(why)) if why.contains("missing")), "{fault:?}");
}

async fn a_program_that_is_no_unpacker_is_a_fault() {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", "echo usage: something else"]);
    assert!(matches!(Unpacker::start(command).await, Err(Fault::BadReport(_))));
}

async fn a_confined_process_opens_nothing() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("present"), "text").unwrap();
    let output = this_program("--confine", folder.path()).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "before: read create list tcp udp unix run allocate\nafter: \n"
    );
}

async fn it_holds_only_its_own_things() {
    let scratch = tempfile::tempdir().unwrap();
    let inherited = tempfile::tempfile().unwrap();
    rustix::io::fcntl_setfd(&inherited, rustix::io::FdFlags::empty()).unwrap();
    let mut command = this_program("--serve", scratch.path());
    command.env("SETTING", "of the server");
    let unpacker = Unpacker::start(command).await.unwrap();
    for mechanism in ["empty_environment", "rlimits", "dies_with_parent", "no_new_privs", "seccomp"] {
        assert!(unpacker.confinement().iter().any(|name| name == mechanism), "{mechanism} is not in force");
    }
    let descriptors = std::fs::read_dir(format!("/proc/{}/fd", unpacker.id().unwrap())).unwrap();
    for target in descriptors.map(|entry| std::fs::read_link(entry?.path())).collect::<io::Result<Vec<_>>>().unwrap() {
        let is_pipe = target.to_string_lossy().starts_with("pipe:");
        assert!(is_pipe || target == Path::new("/dev/null") || target.starts_with(scratch.path()), "{target:?}");
    }
    assert_eq!(std::fs::read_dir(scratch.path()).unwrap().count(), 0);
}

async fn a_bomb_takes_little_memory() {
    let mut unpacker = start().await;
    unpacker.send(&gzipped(&vec![0; 1 << 20]).repeat(1024)).await.unwrap();
    let (_, unread, _) = report(&mut unpacker, Wanted::Doubtful).await.unwrap();
    assert_eq!(unread, [Unread::ScanLimitsExceeded]);
    let status = std::fs::read_to_string(format!("/proc/{}/status", unpacker.id().unwrap())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    assert!(peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() < LIMITS.bytes / 1024 / 2, "{peak}");
}
