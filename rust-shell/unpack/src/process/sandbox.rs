//! How the unpacker confines itself. No step needs a privilege, and each is left out where the kernel lacks it.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Room for the largest dictionary that a usual compressor asks for, and for the parts that are open around it.
const MAX_MEMORY: u64 = 512 << 20;

/// Twice what clamd can scan.
const MAX_SCRATCH_FILE: u64 = 4 << 30;

/// Closes all but the standard three. Call it before this process opens anything.
pub fn close_inherited_descriptors() {
    let listed = std::fs::read_dir("/dev/fd")
        .map(|entries| entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect());
    let descriptors: Vec<i32> = listed.unwrap_or_else(|_| (0..65_536).collect());
    for descriptor in descriptors.into_iter().filter(|&descriptor| descriptor > 2) {
        // One of them was the listing's own, and is closed already.
        let _ = nix::unistd::close(descriptor);
    }
}

/// Leaves this process only the descriptors that it has, for good, and returns the mechanisms that are in force.
pub fn confine() -> Vec<String> {
    let mechanisms = [
        ("empty_environment", std::env::vars_os().next().is_none()),
        ("rlimits", limit_resources()),
        #[cfg(target_os = "linux")]
        ("dies_with_parent", linux::die_with_parent()),
        #[cfg(target_os = "linux")]
        ("no_new_privs", rustix::thread::set_no_new_privs(true).is_ok()),
        #[cfg(target_os = "linux")]
        ("landlock", linux::landlock().unwrap_or(false)),
        #[cfg(target_os = "linux")]
        ("seccomp", linux::seccomp().is_ok()),
    ];
    mechanisms.into_iter().filter(|&(_, in_force)| in_force).map(|(name, _)| name.to_owned()).collect()
}

fn limit_resources() -> bool {
    let limits =
        [(Resource::Data, MAX_MEMORY), (Resource::Fsize, MAX_SCRATCH_FILE), (Resource::Core, 0), (Resource::Nproc, 0)];
    let set = limits.map(|(resource, limit)| {
        let limit = Some(getrlimit(resource).maximum.map_or(limit, |maximum| maximum.min(limit)));
        setrlimit(resource, Rlimit { current: limit, maximum: limit }).is_ok()
    });
    !set.contains(&false)
}

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::BTreeMap;

    use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetError, RulesetStatus, Scope};
    use rustix::process::{Signal, set_parent_process_death_signal};
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    };

    /// Enough to compute, and to use descriptors that are already open.
    const ALLOWED: [libc::c_long; 23] = [
        libc::SYS_read,
        libc::SYS_readv,
        libc::SYS_pread64,
        libc::SYS_write,
        libc::SYS_writev,
        libc::SYS_pwrite64,
        libc::SYS_ftruncate,
        libc::SYS_close,
        libc::SYS_brk,
        libc::SYS_mremap,
        libc::SYS_munmap,
        libc::SYS_madvise,
        libc::SYS_futex,
        libc::SYS_clock_gettime,
        libc::SYS_getrandom,
        libc::SYS_getpid,
        libc::SYS_gettid,
        libc::SYS_sigaltstack,
        libc::SYS_rt_sigaction,
        libc::SYS_rt_sigprocmask,
        libc::SYS_rt_sigreturn,
        libc::SYS_restart_syscall,
        libc::SYS_exit_group,
    ];

    /// If the parent died before this, the unpacker finds its input closed.
    pub fn die_with_parent() -> bool {
        set_parent_process_death_signal(Some(Signal::KILL)).is_ok()
    }

    /// A ruleset with no rules allows no path, no TCP port and no signal to another process.
    pub fn landlock() -> Result<bool, RulesetError> {
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(ABI::V6))?
            .handle_access(AccessNet::from_all(ABI::V6))?
            .scope(Scope::from_all(ABI::V6))?;
        Ok(ruleset.create()?.restrict_self()?.ruleset != RulesetStatus::NotEnforced)
    }

    /// Every other call fails with EPERM.
    pub fn seccomp() -> Result<(), seccompiler::Error> {
        let only_if = |argument, operator, value| {
            SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, value)?])
                .map(|rule| vec![rule])
        };
        let not_executable = only_if(2, SeccompCmpOp::MaskedEq(libc::PROT_EXEC as u64), 0)?;
        let mut rules = BTreeMap::from(ALLOWED.map(|call| (call, Vec::new())));
        rules.insert(libc::SYS_mmap, not_executable.clone());
        rules.insert(libc::SYS_mprotect, not_executable);
        // `abort` sends the process a signal.
        rules.insert(libc::SYS_tgkill, only_if(0, SeccompCmpOp::Eq, std::process::id().into())?);
        // Builds with debug assertions check a descriptor before they close it.
        rules.insert(libc::SYS_fcntl, only_if(1, SeccompCmpOp::Eq, libc::F_GETFD as u64)?);
        let refuse = SeccompAction::Errno(libc::EPERM as u32);
        let filter = SeccompFilter::new(rules, refuse, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?;
        seccompiler::apply_filter_all_threads(&BpfProgram::try_from(filter)?)
    }
}
