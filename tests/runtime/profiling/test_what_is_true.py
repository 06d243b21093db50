"""Free memory in a container, peaks that are compared, and slow compilations."""

import pytest

from tf_leak_lint._runtime.profiling.comparison import compare
from tf_leak_lint._runtime.profiling.free_memory import free_bytes
from tf_leak_lint._runtime.profiling.report import Memory, Report
from tf_leak_lint._runtime.profiling.sites import all_sites, keeps_growing

VERSION_2 = {
    "memory.max": "1000\n",
    "memory.current": "990\n",
    "memory.stat": "anon 200\ninactive_file 700\nactive_file 90\n",
}
VERSION_1 = {
    "memory.limit_in_bytes": "1000\n",
    "memory.usage_in_bytes": "990\n",
    "memory.stat": "inactive_file 1\ntotal_inactive_file 700\n",
}


@pytest.mark.parametrize(
    ("groups", "folder", "files"),
    [
        ("0::/\n", "", VERSION_2),
        ("0::/pods/one/main\n", "pods/one", VERSION_2),
        ("5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n", "memory", VERSION_1),
        ("4:memory:/slurm/job\n", "memory/slurm/job", VERSION_1),
    ],
)
def test_the_page_cache_of_a_container_counts_as_free(workspace, groups, folder, files):
    workspace.write("proc/self/cgroup", groups)
    for name, text in files.items():
        workspace.write(f"sys/fs/cgroup/{folder}/{name}", text)
    workspace.write("sys/fs/cgroup/pods/one/main/memory.max", "max\n")
    assert free_bytes(workspace.folder) == 710


def test_without_a_container_the_machine_decides(tmp_path):
    assert free_bytes(tmp_path) > 2**20


def test_peaks_are_compared_like_with_like():
    def report(signal, mib, **peaks):
        memory = Memory(signal, [(0, mib * 1024)], False, None, None, **peaks)
        return Report([], None, None, "", 1, [], memory, [], [])

    new = report("heap", 100, peak_heap_kib=100 * 1024, peak_resident_kib=300 * 1024)
    peaks = [row for row in compare(report("resident", 370), new) if "peak" in row.subject]
    assert peaks == [("peak resident memory", "370 MiB", "300 MiB")]


@pytest.mark.parametrize(
    ("events", "until", "grows"), [(25, 68, True), (25, 20, False), (3, 68, False)]
)
def test_a_jax_loop_whose_compilations_are_slow_is_growth(events, until, grows):
    raw = {"kind": "jax", "stack": [], "most_in_one_test": events, "last_time": until}
    (site,) = all_sites({"sites": [{**raw, "warm_up": [(0, 2)]}]})
    assert keeps_growing(site, 69) == grows
