//! A loopback relay to a server of ours, as a network that can fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Up,
    /// Every connection is dropped, old or new.
    Cut,
    /// Nothing gets through and nobody is told. What was sent arrives afterwards, as TCP would have it.
    BlackHole,
}

pub struct Relay {
    pub address: String,
    pub link: watch::Sender<Link>,
    swallowed: AtomicUsize,
}

impl Relay {
    pub async fn to(server: String) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let relay = Arc::new(Self { address, link: watch::Sender::new(Link::Up), swallowed: AtomicUsize::new(0) });
        let shared = relay.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (relay, server) = (shared.clone(), server.clone());
                tokio::spawn(async move {
                    let mut link = relay.link.subscribe();
                    tokio::select! {
                        biased;
                        _ = link.wait_for(|link| *link == Link::Cut) => {}
                        _ = relay.connect(client, &server) => {}
                    }
                });
            }
        });
        relay
    }

    /// How many bytes have had to wait in a black hole.
    pub fn swallowed(&self) -> usize {
        self.swallowed.load(Ordering::Relaxed)
    }

    async fn connect(&self, mut client: TcpStream, server: &str) -> std::io::Result<()> {
        let mut server = TcpStream::connect(server).await?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
        tokio::try_join!(self.carry(from_client, to_server), self.carry(from_server, to_client)).map(drop)
    }

    async fn carry(&self, mut from: ReadHalf<'_>, mut to: WriteHalf<'_>) -> std::io::Result<()> {
        let (mut link, mut buffer) = (self.link.subscribe(), vec![0; 1 << 16]);
        loop {
            let length = from.read(&mut buffer).await?;
            if *link.borrow() == Link::BlackHole {
                self.swallowed.fetch_add(length, Ordering::Relaxed);
            }
            link.wait_for(|link| *link == Link::Up).await.map_err(std::io::Error::other)?;
            if length == 0 {
                return to.shutdown().await;
            }
            to.write_all(&buffer[..length]).await?;
        }
    }
}
