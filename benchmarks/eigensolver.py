"""Time the eigensolver on one core against both modes of SciPy's eigsh, as baseline.py runs them.

Each mode runs in its own process. A mode that exceeds TIMEOUT_MARGIN times the other's time is
stopped, and shown as inf. Times are CPU seconds; a short run is repeated, and the minimum is shown.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import multiprocessing
import signal
import time
from functools import partial
from pathlib import Path

import numpy as np
from baseline import compute_eigenvectors
from harness import print_table

from algorithms.spectral import compute_smallest_eigenpairs
from sweep.config.network import NetworkSettings
from sweep.inputs import load_network

SHIFT_INVERT_BY_MODE = {"plain": False, "shift-invert": True}
MIN_TOTAL_SECONDS = 1.0
"""A solver is repeated until its runs add up to this."""
INITIAL_TIMEOUT_FACTOR = 50
"""The first timeout of eigsh, as a multiple of the time of `compute_smallest_eigenpairs`."""
TIMEOUT_MARGIN = 1.2
"""A mode is stopped when it has taken this many times as long as the other."""


def measure_cpu_time(solve):
    """Return the minimum CPU seconds of repeated calls, and the last result."""
    seconds = []
    while sum(seconds) < MIN_TOTAL_SECONDS:
        start_time = time.process_time()
        result = solve()
        seconds.append(time.process_time() - start_time)
    return min(seconds), result


def measure_with_timeout(solve, timeout):
    """Run measure_cpu_time in a child process. Return (inf, None) if it exceeds timeout."""

    def send_measurement():
        # The signal's default action ends the process, even in the middle of a factorisation.
        signal.setitimer(signal.ITIMER_PROF, timeout + 2 * MIN_TOTAL_SECONDS)
        sender.send(measure_cpu_time(solve))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=send_measurement)
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        child.join()
        if child.exitcode != -signal.SIGPROF:
            raise
        return np.inf, None
    finally:
        child.join()


def time_solvers(solvers, timeout):
    """Time the solvers in order, and triple timeout until at least one finishes."""
    while True:
        results = {}
        for name, solve in solvers.items():
            results[name] = measure_with_timeout(solve, timeout)
            timeout = min(timeout, TIMEOUT_MARGIN * results[name][0])
        if any(vectors is not None for _, vectors in results.values()):
            return results
        timeout *= 3


def compare_solvers(graph, beta, count, mode_order):
    """Return a table row. The modes run in mode_order, which should start with the faster one."""
    seconds, eigenpairs = measure_cpu_time(
        partial(compute_smallest_eigenpairs, graph, beta=beta, count=count)
    )
    solvers = {
        name: partial(compute_eigenvectors, graph, beta, count, SHIFT_INVERT_BY_MODE[name])
        for name in mode_order
    }
    results = time_solvers(solvers, timeout=INITIAL_TIMEOUT_FACTOR * seconds)
    peer_seconds, vectors = min(results.values(), key=lambda result: result[0])
    residuals = vectors - eigenpairs.vectors @ (eigenpairs.vectors.T @ vectors)
    return {
        "beta": beta,
        "seconds": seconds,
        **{name: results[name][0] for name in SHIFT_INVERT_BY_MODE},
        "speed-up": peer_seconds / seconds,
        "subspace error": np.linalg.norm(residuals, axis=0).max(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path, nargs="+")
    parser.add_argument("--beta", type=float, nargs="+", default=[1, 1.4, 2])
    parser.add_argument("--count", type=int, default=100, help="number of eigenvectors")
    args = parser.parse_args()
    rows = []
    for path in args.networks:
        graph = load_network(NetworkSettings(components="largest"), path).graph
        graph = graph / graph.data.mean()  # baseline.SHIFT assumes a mean weight of 1
        compute_smallest_eigenpairs(graph, beta=1, count=2)  # loads the kernels
        mode_order = list(SHIFT_INVERT_BY_MODE)
        for beta in args.beta:
            rows.append(
                {"network": path.name, **compare_solvers(graph, beta, args.count, mode_order)}
            )
            mode_order.sort(key=rows[-1].get)
    print_table(rows)
    speed_ups = [row["speed-up"] for row in rows]
    print(f"geometric mean {np.exp(np.log(speed_ups).mean()):.2f}, minimum {min(speed_ups):.2f}")


if __name__ == "__main__":
    main()
