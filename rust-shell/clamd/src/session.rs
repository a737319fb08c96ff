//! One kept connection to clamd, with one command at a time.

use std::path::Path;
use std::time::Duration;

use bytes::Buf;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};

use super::reply::{self, MAX_LINE, Reply, Version};

/// clamd answers VERSION without queueing it behind scans.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("clamd closed the connection without an answer")]
    Closed,
    #[error("clamd's answer is malformed")]
    Malformed,
    #[error("clamd does not tell its version (set `EnableVersionCommand yes` in clamd.conf)")]
    NoVersion,
    #[error("clamd did not answer in time")]
    TimedOut,
}

pub struct Session {
    reader: BufReader<OwnedReadHalf>,
    writer: OwnedWriteHalf,
    commands: u64,
    in_step: bool,
}

impl Session {
    pub async fn connect(socket: &Path) -> Result<Self, Fault> {
        let (reader, mut writer) = UnixStream::connect(socket).await?.into_split();
        writer.write_all(b"zIDSESSION\0").await?;
        Ok(Self { reader: BufReader::with_capacity(2 * MAX_LINE, reader), writer, commands: 0, in_step: true })
    }

    /// False once a command has failed or been abandoned: the next line might then answer the wrong command.
    pub fn is_usable(&self) -> bool {
        self.in_step
    }

    pub async fn version(&mut self) -> Result<Version, Fault> {
        let exchange = async {
            self.command(b"zVERSION\0").await?;
            Version::parse(&self.line().await?).ok_or(Fault::NoVersion)
        };
        let version = tokio::time::timeout(GREETING_TIMEOUT, exchange).await.map_err(|_| Fault::TimedOut)??;
        self.in_step = true;
        Ok(version)
    }

    pub async fn instream(&mut self) -> Instream<'_> {
        let cut_short = self.command(b"zINSTREAM\0").await.is_err();
        Instream { session: self, cut_short }
    }

    async fn command(&mut self, command: &[u8]) -> std::io::Result<()> {
        self.in_step = false;
        self.commands += 1;
        self.writer.write_all(command).await
    }

    async fn line(&mut self) -> Result<String, Fault> {
        let mut line = Vec::new();
        if (&mut self.reader).take(MAX_LINE as u64 + 1).read_until(0, &mut line).await? == 0 {
            return Err(Fault::Closed);
        }
        reply::unframe(&line, self.commands).map(str::to_owned).ok_or(Fault::Malformed)
    }
}

/// A scan in progress. Sending never fails: clamd answers and then closes, so `finish` reads in any case.
pub struct Instream<'s> {
    session: &'s mut Session,
    cut_short: bool,
}

impl Instream<'_> {
    pub async fn send(&mut self, bytes: &[u8]) {
        // An empty chunk would end the stream.
        if !bytes.is_empty() {
            self.chunk(bytes).await;
        }
    }

    pub async fn finish(mut self) -> Result<Reply, Fault> {
        self.chunk(&[]).await;
        let reply = Reply::parse(&self.session.line().await?).ok_or(Fault::Malformed)?;
        if let Reply::Ok | Reply::Found(_) = reply {
            // A verdict counts only for the whole stream, and only if nothing follows it.
            if self.cut_short || !self.session.reader.buffer().is_empty() {
                return Err(Fault::Malformed);
            }
            self.session.in_step = true;
        }
        Ok(reply)
    }

    async fn chunk(&mut self, bytes: &[u8]) {
        if self.cut_short {
            return;
        }
        let length = u32::try_from(bytes.len()).expect("a chunk is at most a block").to_be_bytes();
        let mut frame = Buf::chain(&length[..], bytes);
        self.cut_short = tokio::select! {
            biased;
            _ = self.session.reader.fill_buf() => true,
            written = self.session.writer.write_all_buf(&mut frame) => written.is_err(),
        };
    }
}
