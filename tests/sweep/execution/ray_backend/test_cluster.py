"""Real Ray nodes, in a network namespace that has only loopback.

The nodes have an empty directory mounted over the driver's, so none can read the driver's files.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import sweep
from sweep.execution.ray_backend.connection import PRIVATE_RAY_ENVIRONMENT
from tests.sweep.fault_injection import TRIAL_COUNT, read_trial_rows, write_faulty_study
from tests.sweep.processes import wait_for_exit, wait_until
from tests.sweep.studies import get_run_counts, read_all_labels

SERVER_SCRIPT = Path(__file__).with_name("cluster_server.py")
UNSHARE_COMMAND = ["unshare", "--map-root-user", "--net", "--mount", "sh", "-ec"]
ISOLATION_SCRIPT = 'ip link set lo up; mount -t tmpfs none "$0"; exec "$@"'
ADMSC_ENTRY = '[[methods]]\nname = "admsc"\nbeta = [1, 1.4]\nk = { low = 2, high = 12 }\n'
FAKE_RAY_VERSION = """
from sweep.execution.ray_backend import proxy
proxy.BOOTSTRAP = "import ray; ray.__version__ = '2.0.0';" + proxy.BOOTSTRAP
"""


class ClusterClient:
    """Controls a process that runs cluster_server.py."""

    def __init__(self, server, hidden_directory, environment):
        self.server, self.hidden_directory, self.environment = server, hidden_directory, environment
        self.address = self._read_reply()

    def add_node(self):
        """Return the process id of the new node's raylet."""
        return int(self._send_command("add"))

    def kill_node(self, raylet_pid):
        self._send_command(f"kill {raylet_pid}")

    def _send_command(self, command):
        print(command, file=self.server.stdin, flush=True)
        return self._read_reply()

    def _read_reply(self):
        return next(line for line in self.server.stdout if line.startswith("done")).split()[-1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    hidden_directory = tmp_path_factory.mktemp("driver")
    prefix = [*UNSHARE_COMMAND, ISOLATION_SCRIPT, hidden_directory]
    if not shutil.which("unshare") or subprocess.run([*prefix, "nsenter", "-V"]).returncode:
        pytest.skip("needs network and mount namespaces")
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = PRIVATE_RAY_ENVIRONMENT | {"HOME": home, "RAY_TMPDIR": home}
        with subprocess.Popen(
            [*prefix, sys.executable, "-P", SERVER_SCRIPT],
            env=os.environ | environment,
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            yield ClusterClient(server, hidden_directory, environment)


@pytest.fixture
def start_run(cluster, start_driver):
    """Start a driver that shares only the nodes' network. A variable that is None is unset."""

    def start_run(study_file, *options, setup_code="", **variables):
        prefix = ["nsenter", f"--target={cluster.server.pid}", "-U", "-n", "--preserve-credentials"]
        environment = os.environ | cluster.environment | variables
        return start_driver(
            *("run", study_file, "--address", cluster.address, *options),
            setup_code=setup_code,
            command_prefix=prefix,
            env={name: value for name, value in environment.items() if value is not None},
        )

    return start_run


def get_raylet_pids(calls):
    return {call.parent_pid for call in calls}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"RAY_AUTH_TOKEN": "wrong"}, "token is missing or incorrect"),
        ({"RAY_AUTH_TOKEN": None, "RAY_AUTH_MODE": None}, "no token"),
        ({"setup_code": FAKE_RAY_VERSION}, "Ray: 2.0.0"),
    ],
    ids=["wrong token", "no token", "other Ray version"],
)
def test_run_explains_why_it_cannot_join_the_cluster(cluster, start_run, options, expected):
    driver = start_run(write_faulty_study(cluster.hidden_directory), **options)
    assert expected in wait_for_exit(driver, 2).partition("error: ")[2]


def test_run_equals_a_local_run_after_one_node_is_killed_and_one_added(cluster, start_run, faults):
    study_file = write_faulty_study(cluster.hidden_directory, ADMSC_ENTRY)
    output_directory = cluster.hidden_directory / "out"
    killed_pid, _ = cluster.add_node(), cluster.add_node()
    faults.inject(prepare="hang", stripes1="hang")
    driver = start_run(study_file, "--out", output_directory)
    # Each node prepares one value, of which it has the only copy, and hangs in its first trial.
    wait_until(lambda: len(faults.read_calls("prepare")) == 3, driver)
    faults.clear("prepare")
    wait_until(lambda: len(faults.read_calls("stripes1")) == 3, driver)
    cluster.kill_node(killed_pid)
    added_pid = cluster.add_node()
    wait_until(lambda: added_pid in get_raylet_pids(faults.read_calls()), driver)
    faults.clear("stripes1")
    wait_for_exit(driver, 0)
    assert not any(call.has_source_file for call in faults.read_calls())
    assert len(get_raylet_pids(faults.read_calls())) == 4

    results = sweep.load(output_directory)
    assert get_run_counts(results) == (82, 0, 0)
    assert results.manifest["last_run"]["decompositions"] == 3 + 2 + 1  # offsets, betas, lost value
    local_results = sweep.run(study_file, "local", backend="local", progress=False)
    assert read_trial_rows(output_directory) == read_trial_rows("local")
    assert read_all_labels(results) == read_all_labels(local_results)


def test_two_runs_use_different_nodes_and_a_signal_stops_only_one(cluster, start_run, faults):
    study_file = write_faulty_study(cluster.hidden_directory)
    cluster.add_node()
    faults.inject(stripes2="hang")
    first = start_run(study_file, "--out", "first", "--workers", "1")
    wait_until(lambda: faults.read_calls("stripes2"), first)
    second = start_run(study_file, "--out", "second", "--workers", "1")
    wait_until(lambda: len(get_raylet_pids(faults.read_calls("stripes2"))) == 2, second)
    os.killpg(first.pid, signal.SIGTERM)
    wait_for_exit(first, 143)
    assert len(read_trial_rows("first")) == 1
    faults.clear("stripes2")
    wait_for_exit(second, 0)
    assert len(read_trial_rows("second")) == TRIAL_COUNT
