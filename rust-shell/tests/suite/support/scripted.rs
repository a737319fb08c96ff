//! Stands in front of a real clamd, and plays faults that the real one will not produce.
//!
//! It insists on the exact wire format. A file that starts with one of the words below gets that treatment, and any
//! other, such as a probe, gets the real clamd's answer.

use std::io::Result;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::Notify;

use super::Stack;

/// The rest of the file is the reply, with `#` for the command's number.
pub const SAY: &[u8] = b"say ";
/// The same, after the first chunk, and then the connection closes. The reply ends at a `|`.
pub const INTERRUPT: &[u8] = b"interrupt ";
pub const STALL: &[u8] = b"stall for good";
/// The real answer, late enough for other scans to be under way.
pub const DAWDLE: &[u8] = b"dawdle ";
/// Drops every connection at once, and rings `crashed`.
pub const CRASH: &[u8] = b"crash clamd";

#[derive(Default)]
pub struct Scripted {
    real: PathBuf,
    spool: PathBuf,
    pub crashed: Notify,
    /// The version to claim in place of the real one.
    pub engine: OnceLock<&'static str>,
    /// The whole streams that began with a script's word.
    pub received: Mutex<Vec<Vec<u8>>>,
    pub wire_faults: Mutex<Vec<String>>,
}

impl Scripted {
    /// Takes the place of the stack's clamd.
    pub fn before(stack: &mut Stack) -> Arc<Self> {
        let socket = stack.path("scripted.sock");
        stack.set("CLAMD_SOCKET", socket.display());
        let listener = UnixListener::bind(socket).unwrap();
        let peer = Arc::new(Self {
            real: stack.clamd.socket.clone(),
            spool: stack.clamd.temporary_folder(),
            ..Self::default()
        });
        let shared = peer.clone();
        tokio::spawn(async move {
            while let Ok((connection, _)) = listener.accept().await {
                let peer = shared.clone();
                tokio::spawn(async move {
                    tokio::select! {
                        _ = peer.crashed.notified() => {}
                        _ = peer.session(BufReader::new(connection)) => {}
                    }
                });
            }
        });
        peer
    }

    async fn session(&self, mut client: BufReader<UnixStream>) -> Result<()> {
        for number in 0.. {
            let mut command = Vec::new();
            client.read_until(0, &mut command).await?;
            let reply = match (number, &command[..]) {
                (_, b"") => break,
                (0, b"zIDSESSION\0") => continue,
                (1.., b"zVERSION\0") => {
                    let real = String::from_utf8(self.ask_real(&command).await?).unwrap();
                    let (engine, rest) = real["ClamAV ".len()..].split_once('/').unwrap();
                    format!("#: ClamAV {}/{rest}", self.engine.get().unwrap_or(&engine)).into_bytes()
                }
                (1.., b"zINSTREAM\0") => match self.instream(&mut client, number).await? {
                    Some(reply) => reply,
                    None => break,
                },
                _ => {
                    self.wire_faults.lock().unwrap().push(format!("command {number}: {}", command.escape_ascii()));
                    break;
                }
            };
            client.write_all(&numbered(&reply, number)).await?;
            if !reply.ends_with(b"\0") {
                break;
            }
        }
        Ok(())
    }

    async fn instream(&self, client: &mut BufReader<UnixStream>, number: u64) -> Result<Option<Vec<u8>>> {
        // A worker checks that its stream turns up in clamd's folder.
        let (mut file, spooled) = (Vec::new(), tempfile::NamedTempFile::new_in(&self.spool)?);
        loop {
            let length = client.read_u32().await?;
            if length == 0 {
                break;
            }
            (&mut *client).take(length.into()).read_to_end(&mut file).await?;
            spooled.as_file().set_len(file.len() as u64)?;
            if let Some(script) = file.strip_prefix(INTERRUPT) {
                client.write_all(&numbered(script.split(|byte| *byte == b'|').next().unwrap(), number)).await?;
                return Ok(None);
            }
        }
        if [SAY, STALL, DAWDLE, CRASH].iter().any(|word| file.starts_with(word)) {
            self.received.lock().unwrap().push(file.clone());
        }
        if let Some(reply) = file.strip_prefix(SAY) {
            return Ok(Some(reply.to_vec()));
        } else if file == STALL {
            std::future::pending::<()>().await;
        } else if file == CRASH {
            tokio::time::sleep(Duration::from_millis(100)).await;
            self.crashed.notify_waiters();
            return Ok(None);
        } else if file.starts_with(DAWDLE) {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        let request = [b"zINSTREAM\0", &(file.len() as u32).to_be_bytes()[..], &file, &[0; 4]].concat();
        Ok(Some([&b"#: "[..], &self.ask_real(&request).await?].concat()))
    }

    async fn ask_real(&self, request: &[u8]) -> Result<Vec<u8>> {
        let (mut real, mut reply) = (UnixStream::connect(&self.real).await?, Vec::new());
        real.write_all(request).await?;
        real.read_to_end(&mut reply).await?;
        Ok(reply)
    }
}

fn numbered(reply: &[u8], number: u64) -> Vec<u8> {
    reply.split(|byte| *byte == b'#').collect::<Vec<_>>().join(number.to_string().as_bytes())
}
