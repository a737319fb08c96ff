//! Makes a connection fail once the database's host has gone silent.
//!
//! A host that dies or is cut off closes nothing, so a call that waits for its answer would wait for ever. sqlx has no
//! setting for TCP keepalive and does not show its sockets, so they are looked for among the process's descriptors.

use std::io;
use std::os::fd::RawFd;
use std::os::unix::fs::FileTypeExt;
use std::time::Duration;

use filedescriptor::FileDescriptor;
use socket2::{SockRef, TcpKeepalive};

const PROBE_EVERY: Duration = Duration::from_secs(5);

/// Covers every open connection to that port. A slow query is not cut off, because its host answers the probes.
pub fn enable(port: u16) {
    for entry in std::fs::read_dir("/dev/fd").into_iter().flatten().flatten() {
        let is_socket = entry.path().metadata().is_ok_and(|metadata| metadata.file_type().is_socket());
        if let (true, Ok(descriptor)) = (is_socket, entry.file_name().to_string_lossy().parse()) {
            // Any descriptor may have been closed since it was listed.
            let _ = enable_on(descriptor, port);
        }
    }
}

fn enable_on(descriptor: RawFd, port: u16) -> io::Result<()> {
    let copy = FileDescriptor::dup(&descriptor).map_err(io::Error::other)?;
    let socket = SockRef::from(&copy);
    if socket.peer_addr()?.as_socket().is_some_and(|peer| peer.port() == port) {
        socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(PROBE_EVERY).with_interval(PROBE_EVERY))?;
        // No probe is sent while data is unacknowledged. This bounds both cases.
        #[cfg(target_os = "linux")]
        socket.set_tcp_user_timeout(Some(Duration::from_secs(30)))?;
    }
    Ok(())
}
