"""A Ray cluster that reads commands on stdin: `add` a node, or `kill PID` of a node's raylet.

Each reply is a line "done VALUE". Run it only in a network namespace of its own, as
test_cluster.py does.
"""

import sys

import psutil
from ray.cluster_utils import Cluster

NODE_RESOURCES = {"num_cpus": 1, "num_gpus": 0, "memory": 2 * 10**9, "object_store_memory": 10**8}
FAST_HEALTH_CHECKS = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_failure_threshold": 3,
}


def serve_commands():
    cluster, nodes_by_pid = Cluster(), {}
    cluster.add_node(**NODE_RESOURCES, include_dashboard=False, _system_config=FAST_HEALTH_CHECKS)
    print("done", cluster.address, flush=True)
    for line in sys.stdin:
        match line.split():
            case ["add"]:
                node = cluster.add_node(**NODE_RESOURCES)
                nodes_by_pid[pid := str(node.all_processes["raylet"][0].process.pid)] = node
            case ["kill", pid]:
                cluster.remove_node(nodes_by_pid.pop(pid), allow_graceful=False)
        print("done", pid, flush=True)
    cluster.shutdown()


if __name__ == "__main__":
    assert [name for name, stats in psutil.net_if_stats().items() if stats.isup] == ["lo"]
    serve_commands()
