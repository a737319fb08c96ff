//! Packs bytes, in memory or with the archivers that people really use.

use std::fs;
use std::io::{Cursor, Write};
use std::process::{Command, Stdio};

use flate2::Compression;
use flate2::write::GzEncoder;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::documents;

/// Each program that a script may call, and its Debian package.
const TOOLS: &[(&str, &str)] = &[
    ("7z", "p7zip-full"),
    ("bsdtar", "libarchive-tools"),
    ("bzip2", "bzip2"),
    ("lz4", "lz4"),
    ("openssl", "openssl"),
    ("qpdf", "qpdf"),
    ("xz", "xz-utils"),
    ("zip", "zip"),
    ("zstd", "zstd"),
];

pub struct Workshop {
    inputs: [(&'static str, Vec<u8>); 3],
}

impl Workshop {
    pub fn new() -> Self {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let installed = |program: &str| std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
        let missing: Vec<_> = TOOLS.iter().filter(|(program, _)| !installed(program)).map(|tool| tool.1).collect();
        assert!(missing.is_empty(), "the corpus needs more tools: apt-get install {}", missing.join(" "));

        let text: String = (0..500).map(|line| format!("This is line {line} of the first member.\n")).collect();
        Self { inputs: [("first", text.into_bytes()), ("noise", noise(70_000)), ("page.pdf", documents::pdf())] }
    }

    /// Runs `script` in a new folder that holds the inputs and `last`, and returns what it wrote to `$OUT`.
    pub fn pack(&self, name: &str, script: &str, last: &[u8]) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        for (input, bytes) in &self.inputs {
            fs::write(folder.path().join(input), bytes).unwrap();
        }
        fs::write(folder.path().join("last"), last).unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).env("OUT", name).current_dir(&folder).stdin(Stdio::null());
        let output = shell.output().unwrap();
        assert!(output.status.success(), "`{script}` failed: {}", String::from_utf8_lossy(&output.stderr));
        fs::read(folder.path().join(name)).unwrap()
    }
}

pub fn zipped<N: AsRef<str>>(members: impl IntoIterator<Item = (N, Vec<u8>)>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(name.as_ref(), SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    StdRng::seed_from_u64(1).fill_bytes(&mut bytes);
    bytes
}
