//! How much more memory this process can get, by what Linux reports in `/proc` and `/sys`.

use std::fs;
use std::path::Path;

const KIB: u64 = 1024;

/// The memory that one limit leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Headroom {
    pub bytes: u64,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    AddressSpace,
    Data,
    Commit,
    Cgroup,
    Machine,
}

impl Limit {
    pub fn name(self) -> &'static str {
        match self {
            Self::AddressSpace => "the limit on address space (ulimit -v)",
            Self::Data => "the limit on data (ulimit -d)",
            Self::Commit => "the system's commit limit",
            Self::Cgroup => "the limit of the batch job or container",
            Self::Machine => "this machine",
        }
    }
}

fn tightest(all: impl IntoIterator<Item = (Option<u64>, Limit)>) -> Option<Headroom> {
    let known =
        all.into_iter().filter_map(|(bytes, limit)| Some(Headroom { bytes: bytes?, limit }));
    known.min_by_key(|headroom| headroom.bytes)
}

/// The headroom under this process's own limits, past which an allocation fails. With no limits, it reads no file.
#[cfg(target_os = "linux")]
pub fn of_process() -> Option<Headroom> {
    use rustix::process::{Resource, getrlimit};

    let left = |resource, key| {
        let limit = getrlimit(resource).current?;
        let used = field(&read(Path::new("/proc/self/status")), key).unwrap_or(0);
        Some(limit.saturating_sub(used * KIB))
    };
    tightest([
        (left(Resource::As, "VmSize:"), Limit::AddressSpace),
        (left(Resource::Data, "VmData:"), Limit::Data),
    ])
}

#[cfg(not(target_os = "linux"))]
pub fn of_process() -> Option<Headroom> {
    None
}

/// The headroom under the limits that are shared with other processes. File caches and swap count as free. `root` is
/// `/`, except in tests.
pub fn of_system(root: &Path) -> Option<Headroom> {
    let meminfo = read(&root.join("proc/meminfo"));
    let figure = |key| field(&meminfo, key).map(|kibibytes| kibibytes * KIB);
    let swap = figure("SwapFree:").unwrap_or(0);
    // ZFS gives its cache back on demand, but the kernel does not count that as available.
    let zfs = field(&read(&root.join("proc/spl/kstat/zfs/arcstats")), "size").unwrap_or(0);
    let commit = if number(&root.join("proc/sys/vm/overcommit_memory")) == Some(2) {
        let figures = figure("CommitLimit:").zip(figure("Committed_AS:"));
        figures.map(|(limit, used)| limit.saturating_sub(used))
    } else {
        None
    };
    tightest([
        (figure("MemAvailable:").map(|available| available + swap + zfs), Limit::Machine),
        (commit, Limit::Commit),
        (
            of_cgroups(root, [&|group| left_in_v2(group, swap), &|group| left_in_v1(group, swap)]),
            Limit::Cgroup,
        ),
    ])
}

/// The machine's memory, or the limit of a cgroup if that is less.
pub fn total(root: &Path) -> Option<u64> {
    let machine =
        field(&read(&root.join("proc/meminfo")), "MemTotal:").map(|kibibytes| kibibytes * KIB);
    let limit = |file: &'static str| move |group: &Path| number(&group.join(file));
    machine
        .into_iter()
        .chain(of_cgroups(root, [&limit("memory.max"), &limit("memory.limit_in_bytes")]))
        .min()
}

type Figure<'a> = &'a dyn Fn(&Path) -> Option<u64>;

/// The least figure of any group, in version 2 or 1. Any ancestor may hold the limit. In a container, only the top of
/// the path exists.
fn of_cgroups(root: &Path, [in_v2, in_v1]: [Figure; 2]) -> Option<u64> {
    let of_hierarchy = |line: &str| {
        let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, figure) = match controllers {
            "" => ("sys/fs/cgroup", in_v2),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("sys/fs/cgroup/memory", in_v1)
            }
            _ => return None,
        };
        let groups = Path::new(path).ancestors().map(|group| root.join(mount).join(group));
        groups.filter_map(|group| figure(&group)).min()
    };
    read(&root.join("proc/self/cgroup")).lines().filter_map(of_hierarchy).min()
}

fn left_in_v2(group: &Path, swap: u64) -> Option<u64> {
    // A file that says `max` has no number.
    let limit = number(&group.join("memory.max"))?;
    let cache = sum(group, &["active_file", "inactive_file", "slab_reclaimable"]);
    let used = number(&group.join("memory.current"))?.saturating_sub(cache);
    let swapped = number(&group.join("memory.swap.current")).unwrap_or(0);
    let swap_limit = number(&group.join("memory.swap.max")).unwrap_or(u64::MAX);
    Some(limit.saturating_sub(used).saturating_add(swap.min(swap_limit.saturating_sub(swapped))))
}

fn left_in_v1(group: &Path, swap: u64) -> Option<u64> {
    let left = |counter: &str| {
        // With no limit, the file holds nearly 2^63.
        let limit = number(&group.join(format!("{counter}.limit_in_bytes")));
        let limit = limit.filter(|&bytes| bytes < 1 << 62)?;
        let used = number(&group.join(format!("{counter}.usage_in_bytes")))?;
        let cache = sum(group, &["total_active_file", "total_inactive_file"]);
        Some(limit.saturating_sub(used.saturating_sub(cache)))
    };
    Some((left("memory")? + swap).min(left("memory.memsw").unwrap_or(u64::MAX)))
}

fn sum(group: &Path, keys: &[&str]) -> u64 {
    let statistics = read(&group.join("memory.stat"));
    keys.iter().filter_map(|key| field(&statistics, key)).sum()
}

/// The last number of the line that starts with `key`.
fn field(text: &str, key: &str) -> Option<u64> {
    let line = text.lines().find(|line| line.split_whitespace().next() == Some(key))?;
    line.split_whitespace().rev().find_map(|word| word.parse().ok())
}

fn number(path: &Path) -> Option<u64> {
    read(path).trim().parse().ok()
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MEMINFO: (&str, &str) = (
        "proc/meminfo",
        "MemTotal: 900 kB\nMemAvailable: 500 kB\nSwapFree: 100 kB\nCommitLimit: 400 kB\n\
         Committed_AS: 150 kB\n",
    );

    fn root_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        root
    }

    fn headroom(files: &[(&str, &str)]) -> Option<(u64, Limit)> {
        of_system(root_with(files).path()).map(|headroom| (headroom.bytes, headroom.limit))
    }

    #[test]
    fn the_machine_has_its_available_memory_its_swap_and_the_cache_of_zfs() {
        assert_eq!(headroom(&[]), None);
        assert_eq!(headroom(&[MEMINFO]), Some((600 * KIB, Limit::Machine)));
        let zfs = ("proc/spl/kstat/zfs/arcstats", "name type data\nhdr_size 4 7\nsize 4 1024\n");
        assert_eq!(headroom(&[MEMINFO, zfs]), Some((601 * KIB, Limit::Machine)));
        let strict = ("proc/sys/vm/overcommit_memory", "2\n");
        assert_eq!(headroom(&[MEMINFO, strict]), Some((250 * KIB, Limit::Commit)));
    }

    #[test]
    fn a_parent_cgroup_limits_its_children_and_its_cache_is_free() {
        let files = [
            MEMINFO,
            ("proc/self/cgroup", "0::/job/step\n"),
            ("sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("sys/fs/cgroup/job/memory.max", "9000\n"),
            ("sys/fs/cgroup/job/memory.current", "8000\n"),
            ("sys/fs/cgroup/job/memory.stat", "file 7000\nactive_file 2000\ninactive_file 3000\n"),
            ("sys/fs/cgroup/job/memory.swap.max", "0\n"),
        ];
        assert_eq!(headroom(&files), Some((6000, Limit::Cgroup)));
        assert_eq!(
            [1, 7].map(|count| total(root_with(&files[..count]).path())),
            [Some(900 * KIB), Some(9000)]
        );
        assert_eq!(headroom(&files[..6]), Some((6000 + 100 * KIB, Limit::Cgroup)));
    }

    #[test]
    fn a_container_of_version_1_sees_its_group_at_the_top() {
        let files = [
            MEMINFO,
            ("proc/self/cgroup", "5:cpu,cpuacct:/\n4:memory:/docker/abc\n0::/\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "8000\n"),
            ("sys/fs/cgroup/memory/memory.memsw.limit_in_bytes", "9500\n"),
            ("sys/fs/cgroup/memory/memory.memsw.usage_in_bytes", "8000\n"),
            ("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 3000\n"),
        ];
        assert_eq!(headroom(&files), Some((4500, Limit::Cgroup)));
    }
}
