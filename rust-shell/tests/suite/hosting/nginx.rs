//! Real nginx, with `infra/nginx/lazaretto.conf`, in front of the real server.

use std::process::Command;
use std::time::{Duration, Instant};

use bytes::Bytes;
use lazaretto_devstack::{Child, find_program, free_port};
use nix::sys::signal::Signal;
use reqwest::multipart::{Form, Part};
use reqwest::{Certificate, Client, RequestBuilder};
use serde_json::json;

use crate::console::token;
use crate::support::api::{Ask, outcome, path};
use crate::support::manual::{adapted, read};
use crate::support::{Backend, MIB, Ran, Stack, eventually, noise, sha256};

/// The time limit stands in for nginx's default of a minute, so that a short wait shows whether the example lifts it.
const AROUND_THE_EXAMPLE: &str = "daemon off; master_process off; pid nginx.pid; events {}
    http {
        access_log off; proxy_read_timeout 1s;
        client_body_temp_path spool; proxy_temp_path spool;
        fastcgi_temp_path spool; uwsgi_temp_path spool; scgi_temp_path spool;
        include lazaretto.conf;
    }";

struct Proxied {
    _nginx: Child,
    stack: Stack,
    url: String,
    http: Client,
}

impl Proxied {
    async fn start(mut stack: Stack, roles: &str) -> Self {
        let port = free_port(0).unwrap();
        let url = format!("https://127.0.0.1:{port}");
        stack.set("PUBLIC_URL", &url);
        stack.serve(&["--role", roles]).await;

        let mut openssl = Command::new("sh");
        openssl.current_dir(stack.path("")).arg("-ec").arg(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=nginx \
                -keyout files.example.org.key -out files.example.org.pem \
                -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        );
        Ran::from(openssl).await.succeeds();
        let changes = [
            ("127.0.0.1:8080", stack.api.url.trim_start_matches("http://")),
            ("listen 443", &format!("listen 127.0.0.1:{port}")),
            ("/etc/ssl/certs/", ""),
            ("/etc/ssl/private/", ""),
            ("/var/log/nginx/", ""),
        ];
        std::fs::write(stack.path("lazaretto.conf"), adapted("infra/nginx/lazaretto.conf", &changes)).unwrap();
        std::fs::write(stack.path("nginx.conf"), AROUND_THE_EXAMPLE).unwrap();

        let mut command = Command::new(find_program("nginx", ["/usr/sbin".into()]).unwrap());
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(stack.path(""));
        let mut nginx = Child::spawn(&mut command, &stack.path("nginx.log"), Signal::SIGKILL).unwrap();
        nginx.wait_until(Duration::from_secs(60), async || stack.path("nginx.pid").exists()).await.unwrap();
        // From here on, a request fails if nginx tries to put its body on disk.
        std::fs::remove_dir(stack.path("spool")).unwrap();
        std::fs::write(stack.path("spool"), "").unwrap();

        let trusted = Certificate::from_pem(&std::fs::read(stack.path("files.example.org.pem")).unwrap()).unwrap();
        let http = Client::builder().tls_certs_only([trusted]).no_proxy().redirect(reqwest::redirect::Policy::none());
        Self { _nginx: nginx, stack, url, http: http.build().unwrap() }
    }

    fn get(&self, path: &str) -> RequestBuilder {
        self.http.get(format!("{}{path}", self.url))
    }

    fn post(&self, path: &str) -> RequestBuilder {
        self.http.post(format!("{}{path}", self.url))
    }

    /// The access log, once it has this text.
    async fn logged(&self, text: &str) -> String {
        let log = || std::fs::read_to_string(self.stack.path("lazaretto.log")).unwrap();
        eventually("nginx has logged the request", async || log().contains(text)).await;
        log()
    }
}

#[tokio::test]
async fn a_large_file_streams_in_and_out_and_its_link_is_not_logged() {
    let mut stack = Stack::prepare(Backend::Folder).await.with_limit("32MiB").await;
    stack.start_clamd().await;
    let site = Proxied::start(stack, "api,scanner").await;
    let key = &site.stack.api.key;

    let bytes = noise(1, MIB).repeat(32);
    let chunks: Vec<_> = bytes.chunks(MIB).map(|chunk| std::io::Result::Ok(Bytes::copy_from_slice(chunk))).collect();
    let body = reqwest::Body::wrap_stream(futures::stream::iter(chunks));
    let file = site.post("/v1/files?name=payslip&wait=60").bearer_auth(key).body(body).ask().await.json(201);
    assert_eq!((outcome(&file), &file["sha256"]), ("clean".into(), &sha256(&bytes).into()));

    let link = site.post(&path(&file, "/links")).bearer_auth(key).json(&json!({})).ask().await.json(201);
    let secret = link["url"].as_str().unwrap().strip_prefix(&format!("{}/v1/links/", site.url)).unwrap();
    assert!(site.get(&format!("/v1/links/{secret}")).ask().await.body == bytes);
    let log = site.logged("GET \"/v1/links/").await;
    assert!(!log.contains(secret) && !log.contains("payslip"), "{log}");
}

#[tokio::test]
async fn a_wait_is_not_cut_short() {
    let site = Proxied::start(Stack::prepare(Backend::Folder).await, "api").await;
    let started = Instant::now();
    let upload = site.post("/v1/files?wait=3").bearer_auth(&site.stack.api.key).body("nobody scans this");
    assert_eq!(upload.ask().await.json(201)["final"], false);
    assert!(started.elapsed() >= Duration::from_secs(3));

    let example = read("infra/nginx/lazaretto.conf");
    let (seconds, _) = example.split_once("proxy_read_timeout ").unwrap().1.split_once("s;").unwrap();
    assert!(seconds.parse::<u32>().unwrap() > 60, "the longest wait must fit");
}

#[tokio::test]
async fn the_console_works_and_the_monitoring_routes_are_hidden() {
    let site = Proxied::start(Stack::prepare(Backend::Folder).await, "api").await;
    let token = token(&site.stack, "caseworker", json!({}));
    // As a browser that sends Origin and no Sec-Fetch-Site, so that the server needs the right Host.
    let signed_in = site.post("/console/sign-in").header("origin", &site.url).form(&[("token", &token)]).ask().await;
    assert!(signed_in.status == 303 && signed_in.header("set-cookie").ends_with("; Secure"), "{signed_in:?}");
    let cookie = signed_in.header("set-cookie").split(';').next().unwrap();

    let form = Form::new().part("file", Part::text("some text").file_name("letter.txt"));
    let upload = site.post("/console/upload").header("origin", &site.url).header("cookie", cookie);
    let uploaded = upload.multipart(form).ask().await;
    assert_eq!(uploaded.status, 303, "{uploaded:?}");
    let page = site.get(uploaded.header("location")).header("cookie", cookie).ask().await;
    assert!(page.status == 200 && page.text().contains("letter.txt"), "{page:?}");

    for route in ["/healthz", "/readyz", "/metrics"] {
        assert_eq!((site.stack.api.get(route).ask().await.status, site.get(route).ask().await.status), (200, 404));
    }
}
