//! Glewlwyd, a real OpenID Connect provider, on loopback. It insists on PKCE and on the client's secret.

use std::process::Command;
use std::time::Duration;

use lazaretto_devstack::Child;
use nix::sys::signal::Signal;
use reqwest::{Method, header};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::api::Ask;
use super::browser::Browser;
use super::{Ran, Stack, installed, python_tool};

const PASSWORD: &str = "correct horse";
const CLIENT_SECRET: &str = "the-clients-own-secret";
const MAKE_DATABASE: &str = "import sqlite3, sys; sqlite3.connect('users.db').executescript(open(sys.argv[1]).read())";

pub struct Glewlwyd {
    pub process: Child,
    url: String,
    http: reqwest::Client,
    folder: TempDir,
}

impl Glewlwyd {
    /// With the client `console`, which the stack's tenants of these names may use.
    pub async fn start(stack: &Stack, tenants: &[&str]) -> Self {
        let (folder, home) = (tempfile::tempdir().unwrap(), installed("glewlwyd"));
        let run = async |mut command: Command, arguments: &[&str]| {
            command.args(arguments).current_dir(&folder);
            Ran::from(command).await.succeeds().out
        };
        let schema = home.join("usr/share/dbconfig-common/data/glewlwyd/install/sqlite3");
        run(python_tool("python"), &["-c", MAKE_DATABASE, schema.to_str().unwrap()]).await;
        run(Command::new("openssl"), &["genrsa", "-out", "key.pem", "2048"]).await;
        let public_key = run(Command::new("openssl"), &["pkey", "-pubout", "-in", "key.pem"]).await;

        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        // Another site than the console's 127.0.0.1, so that cookies are as hard to keep as in real life.
        let (url, home) = (format!("http://localhost:{port}"), home.display());
        let settings = format!(
            r#"port={port}; bind_address="127.0.0.1"; external_url="{url}"; login_url="login.html"; api_prefix="api";
            log_mode="console"; log_level="DEBUG"; cookie_secure=0; static_files_path="{home}/webapp/";
            admin_scope="g_admin"; profile_scope="g_profile"; database={{type="sqlite3"; path="users.db";}};
            user_module_path="{home}/usr/lib/glewlwyd/user"; client_module_path="{home}/usr/lib/glewlwyd/client";
            user_auth_scheme_module_path="{home}/usr/lib/glewlwyd/scheme";
            plugin_module_path="{home}/usr/lib/glewlwyd/plugin";
            static_files_mime_types=({{extension=".html"; mime_type="text/html";}},
                {{extension=".json"; mime_type="application/json";}},
                {{extension=".css"; mime_type="text/css";}}, {{extension=".js"; mime_type="text/javascript";}});"#
        );
        std::fs::write(folder.path().join("glewlwyd.conf"), settings).unwrap();
        std::fs::write(folder.path().join("client-secret"), format!("{CLIENT_SECRET}\n")).unwrap();
        let mut command = Command::new(format!("{home}/usr/bin/glewlwyd"));
        command.arg("--config-file=glewlwyd.conf").current_dir(&folder);
        let mut process = Child::spawn(&mut command, &stack.path("glewlwyd.log"), Signal::SIGKILL).unwrap();
        let listens = async || tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_ok();
        process.wait_until(Duration::from_secs(60), listens).await.unwrap();
        let http = reqwest::Client::builder().tls_certs_only([]).no_proxy().build().unwrap();
        let provider = Self { process, url, http, folder };

        let list = json!({"multiple": true, "read": true, "write": true, "profile-read": true});
        let users = json!({"use-glewlwyd-connection": true, "data-format": {"roles": list, "agencies": list}});
        let claims = ["roles", "agencies"].map(|name| json!({"name": name, "user-property": name, "mandatory": true}));
        let oidc = json!({
            "iss": provider.issuer(), "jwt-type": "rsa", "jwt-key-size": "256", "jwks-show": true, "cert": public_key,
            "key": std::fs::read_to_string(provider.folder.path().join("key.pem")).unwrap(),
            "access-token-duration": 60, "refresh-token-duration": 60, "code-duration": 60,
            "auth-type-code-enabled": true, "pkce-allowed": true, "pkce-required": true,
            "name-claim": "mandatory", "claims": claims, "allowed-scope": ["openid"],
        });
        let callbacks = tenants.iter().map(|tenant| format!("{}/console/sign-in/{tenant}", stack.api.url));
        let client = json!({
            "client_id": "console", "name": "Lazaretto", "confidential": true, "client_secret": CLIENT_SECRET,
            "redirect_uri": callbacks.collect::<Vec<_>>(), "authorization_type": ["code"], "scope": [],
            "token_endpoint_auth_method": ["client_secret_basic"], "enabled": true,
        });
        let scope = json!({"display_name": "Open ID", "password_required": true, "password_max_age": 0, "scheme": {}});
        let requests = [
            (Method::PUT, "mod/user/database", json!({"module": "database", "name": "database", "parameters": users})),
            (Method::PUT, "mod/user/database/reset", json!({})),
            (Method::PUT, "scope/openid", scope),
            (Method::POST, "mod/plugin", json!({"module": "oidc", "name": "oidc", "parameters": oidc})),
            (Method::POST, "client", client),
        ];
        provider.send_as("admin", "password", requests).await;
        provider
    }

    fn issuer(&self) -> String {
        format!("{}/api/oidc", self.url)
    }

    async fn send_as<const N: usize>(&self, user: &str, password: &str, requests: [(Method, &str, Value); N]) {
        let login = json!({"username": user, "password": password});
        let signed_in = self.http.post(format!("{}/api/auth", self.url)).json(&login).ask().await;
        let cookie = signed_in.header("set-cookie").split(';').next().unwrap();
        for (method, path, body) in requests {
            let request = self.http.request(method, format!("{}/api/{path}", self.url));
            let answer = request.header(header::COOKIE, cookie).json(&body).ask().await;
            assert_eq!(answer.status, 200, "{path}: {}", answer.text());
        }
    }

    /// Someone who has already agreed to the client.
    pub async fn add_person(&self, user: &str, name: &str, role: &str, agency: &str) {
        let person = json!({
            "username": user, "name": name, "password": PASSWORD, "scope": ["openid", "g_profile"], "enabled": true,
            "roles": [role], "agencies": [agency],
        });
        self.send_as("admin", "password", [(Method::POST, "user", person)]).await;
        self.send_as(user, PASSWORD, [(Method::PUT, "auth/grant/console", json!({"scope": "openid"}))]).await;
    }

    /// As an operator would set it up.
    pub async fn serve(&self, stack: &Stack, tenant: &str) {
        let (issuer, secret) = (self.issuer(), self.folder.path().join("client-secret"));
        let client = ["--issuer", &issuer, "--client-id", "console", "--client-secret-file", secret.to_str().unwrap()];
        let command =
            [&["tenants", "set", tenant, "--tenant-claim", "agencies", "--client-scopes", ""], &client[..]].concat();
        assert!(!stack.cli(&command).await.succeeds().out.contains(CLIENT_SECRET));
    }

    /// Fills in the provider's own pages, once the browser has been sent there.
    pub async fn log_in(&self, browser: &Browser, user: &str) {
        browser.type_into("#username", user).await;
        browser.type_into("#password", &format!("{PASSWORD}\u{e007}")).await;
        self.go_on(browser).await;
    }

    /// For someone who still has a session at the provider.
    pub async fn go_on(&self, browser: &Browser) {
        browser.click("button[title='Continue to client application']").await;
    }
}
