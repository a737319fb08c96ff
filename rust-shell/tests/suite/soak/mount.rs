//! File systems of a test's own, to fill and to unmount.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

const ROOMY: &str = "size=4g";

/// Dropping it unmounts it.
pub struct Mount {
    pub path: PathBuf,
    /// Waits on a pipe from us, so that a killed test leaves nothing mounted either.
    unmounter: Child,
}

impl Mount {
    pub fn tmpfs(path: &Path) -> Self {
        Self::new(&["-t", "tmpfs", "-o", ROOMY, "lazaretto-test"], path)
    }

    /// The same files at a second place, where they can come and go like a volume.
    pub fn show_at(&self, path: &Path) -> Self {
        Self::new(&["--bind", self.path.to_str().unwrap()], path)
    }

    /// Shrinks a tmpfs to what it holds now and `spare` bytes more.
    pub fn fill(&self, spare: u64) {
        let shrink = || {
            let disk = nix::sys::statvfs::statvfs(&self.path).unwrap();
            let used = (disk.blocks() - disk.blocks_free()) * disk.fragment_size();
            // A size of 0 would mean no limit.
            mount(&["-o", &format!("remount,size={}", (used + spare).max(1))], &self.path).status.success()
        };
        assert!((0..100).any(|_| shrink()), "{} keeps growing", self.path.display());
    }

    pub fn make_room(&self) {
        assert!(mount(&["-o", &format!("remount,{ROOMY}")], &self.path).status.success());
    }

    fn new(arguments: &[&str], path: &Path) -> Self {
        std::fs::create_dir_all(path).unwrap();
        let mounted = mount(arguments, path);
        assert!(
            mounted.status.success(),
            "The soak fills and unmounts a tmpfs, and cannot mount one. Run it as root, and in a container with \
             CAP_SYS_ADMIN.\n{}",
            String::from_utf8_lossy(&mounted.stderr)
        );
        let mut unmounter = Command::new("sh");
        unmounter.args(["-c", r#"read _; umount --lazy "$0""#]).arg(path).process_group(0).stdin(Stdio::piped());
        Self { path: path.to_owned(), unmounter: unmounter.spawn().unwrap() }
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        let unmounted = self.unmounter.wait().is_ok_and(|status| status.success());
        assert!(unmounted || std::thread::panicking(), "{} is still mounted", self.path.display());
    }
}

fn mount(arguments: &[&str], path: &Path) -> Output {
    Command::new("mount").args(arguments).arg(path).output().expect("`mount` is installed")
}
