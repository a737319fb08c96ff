//! What `/proc` says of CPU time and memory.

use std::fs;
use std::ops::AddAssign;

/// Linux reports in these, whatever the kernel's own tick.
const TICKS_A_SECOND: f64 = 100.0;

/// Seconds of PostgreSQL, the server and emitter, clamd, MinIO, and the load generator with the commands that it ran.
#[derive(Clone, Copy, Default)]
pub struct Cpu(pub [f64; 5]);

impl Cpu {
    /// Each of `servers` is the process ids of one column. A process counts with its children.
    pub fn read(servers: [&[u32]; 4]) -> Self {
        // A child that ends during a reading is missed, both as itself and in its parent.
        let [first, second] = [(); 2].map(|()| Self::read_once(servers));
        Self(std::array::from_fn(|column| first.0[column].max(second.0[column])))
    }

    fn read_once(servers: [&[u32]; 4]) -> Self {
        let all = Stat::all();
        let sum = |counts: &dyn Fn(&Stat) -> bool| all.iter().filter(|stat| counts(stat)).map(|it| it.seconds).sum();
        let [postgres, server, clamd, minio] =
            servers.map(|ids| sum(&|stat| ids.contains(&stat.id) || ids.contains(&stat.parent)));
        Self([postgres, server, clamd, minio, sum(&|stat| stat.id == std::process::id())])
    }

    pub fn since(self, earlier: Self) -> Self {
        Self(std::array::from_fn(|column| (self.0[column] - earlier.0[column]).max(0.0)))
    }

    pub fn per(self, items: usize) -> Self {
        Self(self.0.map(|seconds| seconds / items as f64))
    }

    pub fn of_servers(self) -> f64 {
        self.0[..4].iter().sum()
    }
}

impl AddAssign for Cpu {
    fn add_assign(&mut self, other: Self) {
        self.0 = std::array::from_fn(|column| self.0[column] + other.0[column]);
    }
}

struct Stat {
    id: u32,
    parent: u32,
    /// Its own, and those of its children that have ended.
    seconds: f64,
}

impl Stat {
    fn all() -> Vec<Self> {
        let names = fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.filter_map(|name| Self::read(name.to_str()?.parse().ok()?)).collect()
    }

    fn read(id: u32) -> Option<Self> {
        let text = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let fields: Vec<&str> = text.rsplit_once(") ")?.1.split(' ').collect();
        let ticks: f64 = fields.get(11..15)?.iter().filter_map(|field| field.parse::<f64>().ok()).sum();
        Some(Self { id, parent: fields[1].parse().ok()?, seconds: ticks / TICKS_A_SECOND })
    }
}

pub fn children(parent: u32) -> Vec<u32> {
    Stat::all().iter().filter(|stat| stat.parent == parent).map(|stat| stat.id).collect()
}

/// In KiB.
pub fn peak_resident(id: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
