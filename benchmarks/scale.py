"""Measure the framework's overhead on many trials, and ADMSC's memory on large networks."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from harness import BENCHMARKS_DIRECTORY, format_toml, measure_command, measure_study, print_table

SYNTHETIC_SOURCES = {
    "100,000 nodes, 1,000,000 edges": "synthetic = { nodes = 100000, mean_degree = 20 }\n"
}


def measure_throughput(directory, trial_count, backend):
    shutil.copy(BENCHMARKS_DIRECTORY / "trivial.py", directory)
    study = (
        "network.synthetic = { nodes = 200, modules = 4 }\n[[methods]]\nname = 'trivial:MODULO'\n"
        f"modulus = {{ low = 1, high = 100 }}\noffset = {{ low = 1, high = {trial_count // 100} }}"
    )
    usages = {
        step: measure_study(directory, backend, study, "--backend", backend)
        for step in ("run", "resume")
    }
    store = Path(directory, backend)
    usages["show"] = measure_command(sys.executable, "-m", "sweep", "show", store)
    print_table(
        {"step": step, **usage._asdict(), "trials per second": trial_count / usage.seconds}
        for step, usage in usages.items()
    )


def measure_driver_cpu(directory, trial_count):
    """Print the CPU time of the driver and of its Ray proxy, including the proxy's start-up.

    The label and batch sizes are those of ADMSC on yeast.
    """
    # Imported here, because the other measurements' children inherit this process's peak memory.
    from trivial import MODULO

    import sweep
    from sweep.execution import scheduler
    from sweep.execution.ray_backend.connection import start_private_ray

    scheduler.MAX_BATCH_SIZE = 10
    entry = {"name": MODULO, "modulus": range(2, 102), "offset": range(trial_count // 100)}
    study = sweep.Study(network={"synthetic": {"nodes": 5000}}, methods=[entry])
    run_study = sweep.run  # imports the runner before the measurement starts
    # A child's CPU time counts once it has been waited for. Ray's servers outlive the measurement
    # and the workers are their children, so the proxy is the only child that counts.
    with start_private_ray(2):
        before = os.times()
        run_study(study, Path(directory, "driver"), progress=False)
        after = os.times()
    user, system, child_user, child_system, _ = (b - a for a, b in zip(before, after, strict=True))
    seconds = {"driver": user + system, "Ray proxy": child_user + child_system}
    seconds["total"] = sum(seconds.values())
    print_table(
        {"process": name, "CPU ms per trial": 1000 * value / trial_count}
        for name, value in seconds.items()
    )


def measure_memory(directory, files):
    sources = {file.name: format_toml(path=str(file.absolute())) for file in files}
    rows = []
    for name, source in (sources | SYNTHETIC_SOURCES).items():
        study = f"[network]\n{source}[[methods]]\nname = 'admsc'\nk = [33, 100]"
        usage = measure_study(directory, f"large{len(rows)}", study, "--workers", 1)
        rows.append({"network": name, **usage._asdict()})
    print_table(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurement", choices=["trials", "driver", "memory"])
    parser.add_argument("networks", type=Path, nargs="*", help="for memory, with a synthetic one")
    parser.add_argument("--count", type=int, help="trials; default: 1,000,000, for driver 30,000")
    parser.add_argument("--backend", default="local", help="for trials")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        match args.measurement:
            case "trials":
                measure_throughput(directory, args.count or 1_000_000, args.backend)
            case "driver":
                measure_driver_cpu(directory, args.count or 30_000)
            case "memory":
                measure_memory(directory, args.networks)


if __name__ == "__main__":
    main()
