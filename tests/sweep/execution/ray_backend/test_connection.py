"""Addresses that are not Ray's, and the isolation and cleanup of a private Ray."""

import ipaddress
import os
import signal
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest

from sweep.execution.ray_backend import watchdog
from tests.sweep.fault_injection import assert_study_resumes, read_trial_rows, write_faulty_study
from tests.sweep.processes import EXIT_TIMEOUT_SECONDS, select_running, wait_for_exit, wait_until


@pytest.fixture
def reject_address(run_command, barbell_file):
    """Check that `sweep run` rejects an address, and return the error message."""

    def reject_address(address):
        status, _, stderr = run_command("run", barbell_file, "--address", address)
        assert status == 2
        return stderr.partition("error: ")[2]

    return reject_address


@pytest.fixture
def closed_address():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def test_run_rejects_an_address_without_a_listener(reject_address, closed_address):
    assert f"cannot reach Ray at {closed_address}" in reject_address(closed_address)


def test_run_rejects_a_url_as_the_address(reject_address, closed_address):
    assert "should be HOST:PORT" in reject_address(f"ray://{closed_address}")


def test_run_rejects_the_address_of_an_http_server(reject_address):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        assert "does not answer as Ray" in reject_address(f"127.0.0.1:{server.server_port}")


def list_sockets(processes):
    pids = {process.pid for process in processes}
    # One call takes a fifth of the CPU time of a call for each process.
    return [item for item in psutil.net_connections() if item.pid in pids]


def is_loopback(address):
    ip = ipaddress.ip_address(address.ip)
    return (getattr(ip, "ipv4_mapped", None) or ip).is_loopback


@pytest.mark.parametrize(
    ("setup_code", "send_signal", "signal_number"),
    [
        ("", os.killpg, signal.SIGINT),
        ("import ray", os.killpg, signal.SIGTERM),
        ("", os.kill, signal.SIGKILL),
    ],
    ids=["SIGINT", "SIGTERM", "SIGKILL"],
)
def test_private_ray_stays_on_loopback_and_leaves_nothing_after_a_signal(
    tmp_path, faults, start_driver, setup_code, send_signal, signal_number
):
    home, long_temp_directory = tmp_path / "home", tmp_path / ("t" * 120)
    home.mkdir(), long_temp_directory.mkdir()
    environment = os.environ | {"HOME": str(home), "TMPDIR": str(long_temp_directory)}
    study_file = write_faulty_study(tmp_path)
    faults.inject(stripes2="hang")
    options = "--out", "out", "--backend", "ray", "--workers", "1"
    driver = start_driver("run", study_file, *options, setup_code=setup_code, env=environment)
    descendants, sockets = set(), set()

    def record_sockets_and_check_hang():
        descendants.update(driver.children(recursive=True))
        sockets.update(list_sockets([driver, *descendants]))
        return faults.read_calls("stripes2")

    wait_until(record_sockets_and_check_hang, driver)
    command_lines = (process.cmdline() for process in select_running(descendants))
    (ray_directory,) = (line[-1] for line in command_lines if watchdog.__file__ in line)
    if signal_number == signal.SIGKILL:
        wait_until(lambda: read_trial_rows("out"), driver)
        send_signal(driver.pid, signal_number)
        driver.communicate(timeout=EXIT_TIMEOUT_SECONDS)
    else:
        send_signal(driver.pid, signal_number)
        stderr = wait_for_exit(driver, 128 + signal_number, EXIT_TIMEOUT_SECONDS)
        assert f"run the same again to resume.\n    sweep run {study_file} --out out" in stderr
    wait_until(lambda: not select_running(descendants), timeout=EXIT_TIMEOUT_SECONDS)
    assert not Path(ray_directory).exists()
    assert list(home.rglob("*ray*")) == []
    listening = [item.laddr for item in sockets if item.status == psutil.CONN_LISTEN]
    remote = [item.raddr for item in sockets if item.raddr]
    assert len(listening) >= 3
    assert [address for address in listening + remote if not is_loopback(address)] == []
    faults.clear("stripes2")
    assert_study_resumes(study_file, stored_count=1)
