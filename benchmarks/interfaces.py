"""Time each method through the command, Python, threads and Ray, with one and two Ray workers.

The last columns are a small study's trials per second, with Ray and its actors already started.
"""

import argparse
import sys
import time
from contextlib import closing
from pathlib import Path

from harness import measure_command, print_table, time_call

import sweep
from sweep.config.network import NetworkSettings
from sweep.execution.ray_backend.connection import start_private_ray
from sweep.execution.ray_backend.executor import RayExecutor
from sweep.execution.ray_backend.proxy import open_proxy
from sweep.execution.resources import ResourceRequest
from sweep.execution.scheduler import POLL_TIMEOUT_SECONDS, Scheduler
from sweep.execution.threads import ThreadExecutor
from sweep.execution.worker import Worker
from sweep.inputs import load_network
from sweep.methods.registry import find_method
from sweep.search.plan import TrialPlan
from sweep.search.space import ParameterSpace

GRIDS = {
    "admsc": {"beta": [1, 1.2, 1.4, 1.6], "k": range(2, 101, 2)},
    "shc": {"eta": [0.25, 0.5, 0.75, 1], "epsilon": {"low": 0.001, "high": 0.1, "step": 0.001}},
    "bisection": {"threshold": ["zero", "median"], "k": range(2, 100), "refine": True},
    "newman": {"k": range(2, 200), "refine": True},
    "betweenness": {"samples": [8, 9], "k": range(2, 100)},
    "mcl": {"inflation": {"low": 2, "high": 4, "step": 0.05}},
    "leiden": {"resolution": {"low": 0.5, "high": 2.5, "step": 0.025}},
}


def measure_throughput(executor, worker_count, plan):
    """Return the trials per second of plan, with kernels loaded and no preparation cached."""
    trials = list(plan)
    while len(executor.idle_slots) < worker_count:
        executor.update_pool()
        time.sleep(POLL_TIMEOUT_SECONDS)
    for slot in executor.idle_slots:
        future, handle = executor.submit_preparation(slot, trials[0].preparation)
        future.result()
        executor.submit_trials(slot, [trials[0]], handle).result()
    start_time = time.perf_counter()
    trial_count = sum(map(len, Scheduler(lambda: executor, plan.methods).run_trials(trials)))
    return trial_count / (time.perf_counter() - start_time)


def measure_method(path, network, name):
    parameters = {"samples": 8} if name == "betweenness" else {}
    arguments = [path, "--method", name, *(f"{key}={value}" for key, value in parameters.items())]
    python_seconds, _ = time_call(lambda: sweep.cluster(path, name, **parameters), 2)
    command_usage = measure_command(sys.executable, "-m", "sweep", "cluster", *arguments)
    plan = TrialPlan([ParameterSpace.from_entry(find_method(name), GRIDS[name])], network, 0)
    worker, ray_rates = Worker(network.graph, plan.methods), {}
    for worker_count in 1, 2:
        request = ResourceRequest(worker_count, method_bytes=0, memory_limit=None)
        with open_proxy(None, 2) as proxy, closing(RayExecutor(proxy, worker, request)) as executor:
            ray_rates[worker_count] = measure_throughput(executor, worker_count, plan)
    with closing(ThreadExecutor(worker, 2)) as executor:
        thread_rate = measure_throughput(executor, 2, plan)
    return {
        "method": name,
        "command s": command_usage.seconds,
        "Python s": python_seconds,
        "2 threads": thread_rate,
        "Ray 1": ray_rates[1],
        "Ray 2": ray_rates[2],
        "gain": ray_rates[2] / ray_rates[1],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", type=Path)
    parser.add_argument("--methods", nargs="+", default=list(GRIDS))
    args = parser.parse_args()
    network = load_network(NetworkSettings(path=args.network, components="largest"))
    with start_private_ray(2):
        print_table([measure_method(args.network, network, name) for name in args.methods])


if __name__ == "__main__":
    main()
