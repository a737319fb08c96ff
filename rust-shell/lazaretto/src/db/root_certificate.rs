//! Trusts only the authority that `sslrootcert` names, as libpq does.
//!
//! sqlx adds that authority to the system's, and cannot be given a TLS set-up or a socket of ours. So it connects to a
//! socket in this process, and its bytes are relayed over a TLS connection that is checked here.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use anyhow::{Context, Result};
use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpStream, UnixListener, UnixStream};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use tokio_rustls::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

/// PostgreSQL's `SSLRequest`.
const ASK_FOR_TLS: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];

/// The options to connect with: those given, unless they name an authority.
pub fn route(options: &PgConnectOptions) -> Result<PgConnectOptions> {
    // sqlx shows these settings only in a URL, and panics if the host or the login does not fit in one.
    let url = options.clone().host("host").username("login").to_url_lossy();
    let given: HashMap<String, String> = url.query_pairs().into_owned().collect();
    let is_local = options.get_socket().is_some() || options.get_host().starts_with('/');
    if !given.contains_key("sslrootcert") || is_local || matches!(options.get_ssl_mode(), PgSslMode::Disable) {
        return Ok(options.clone());
    }
    let host = options.get_host().trim_matches(['[', ']']);
    let server = Arc::new(Server {
        address: (given.get("hostaddr").map_or(host, String::as_str).to_owned(), options.get_port()),
        name: ServerName::try_from(host.to_owned())?,
        tls: Arc::new(tls(&given, matches!(options.get_ssl_mode(), PgSslMode::VerifyFull))?).into(),
    });
    // On Linux the socket is abstract, and leaves no file behind.
    let folder = match cfg!(target_os = "linux") {
        true => format!("\0lazaretto-{}", uuid::Uuid::new_v4()).into(),
        false => tempfile::tempdir()?.keep(),
    };
    let mut listener = UnixListener::bind(folder.join(format!(".s.PGSQL.{}", options.get_port())))?;
    tokio::spawn(async move {
        loop {
            let (client, _) = axum::serve::Listener::accept(&mut listener).await;
            // Another process must not borrow our client certificate.
            if client.peer_cred().is_ok_and(|peer| peer.pid() == Some(std::process::id() as i32)) {
                tokio::spawn(server.clone().relay(client));
            }
        }
    });
    Ok(options.clone().socket(folder).ssl_mode(PgSslMode::Disable))
}

fn tls(given: &HashMap<String, String>, check_name: bool) -> Result<ClientConfig> {
    // sqlx shows either a path, with this prefix, or the PEM itself.
    let read = |key: &str| match given.get(key).map(|value| (value, value.strip_prefix("file: "))) {
        Some((_, Some(path))) => std::fs::read(path).map(Some).with_context(|| format!("cannot read {key} {path}")),
        other => Ok(other.map(|(pem, _)| pem.clone().into_bytes())),
    };
    let certificates = |pem: &[u8]| CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
    let (provider, mut roots) = (crypto::aws_lc_rs::default_provider(), RootCertStore::empty());
    roots.add_parsable_certificates(certificates(&read("sslrootcert")?.unwrap_or_default())?);
    anyhow::ensure!(!roots.is_empty(), "sslrootcert holds no certificate");

    let verifier = Verifier { roots, check_name, algorithms: provider.signature_verification_algorithms };
    let config = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
    let config = config.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    Ok(match (read("sslcert")?, read("sslkey")?) {
        (Some(chain), Some(key)) => {
            config.with_client_auth_cert(certificates(&chain)?, PrivateKeyDer::from_pem_slice(&key)?)?
        }
        (None, None) => config.with_no_client_auth(),
        _ => anyhow::bail!("sslcert and sslkey must be given together"),
    })
}

struct Server {
    address: (String, u16),
    name: ServerName<'static>,
    tls: TlsConnector,
}

impl Server {
    async fn relay(self: Arc<Self>, mut client: UnixStream) -> io::Result<()> {
        match tokio::time::timeout(super::CONNECT_TIMEOUT, self.connect()).await? {
            Ok(mut server) => tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop),
            Err(error) => {
                // An `ErrorResponse`, so that the cause reaches whoever is connecting.
                let fields = format!("SFATAL\0VFATAL\0C08001\0M{error}\0\0");
                let length = (fields.len() as u32 + 4).to_be_bytes();
                client.write_all(&[b"E", &length[..], fields.as_bytes()].concat()).await?;
                tokio::io::copy(&mut client, &mut tokio::io::sink()).await.map(drop)
            }
        }
    }

    async fn connect(&self) -> io::Result<TlsStream<TcpStream>> {
        let mut stream = TcpStream::connect(&self.address).await?;
        stream.set_nodelay(true)?;
        stream.write_all(&ASK_FOR_TLS).await?;
        if stream.read_u8().await? != b'S' {
            return Err(io::Error::other("the server does not offer TLS, which sslrootcert asks for"));
        }
        self.tls.connect(self.name.clone(), stream).await
    }
}

/// rustls's own verifier always checks the name, which only `verify-full` asks for.
#[derive(Debug)]
struct Verifier {
    roots: RootCertStore,
    check_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let certificate = ParsedCertificate::try_from(certificate)?;
        verify_server_cert_signed_by_trust_anchor(&certificate, &self.roots, intermediates, now, self.algorithms.all)?;
        if self.check_name {
            verify_server_name(&certificate, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
