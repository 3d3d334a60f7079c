"""The executor whose workers are Ray actors, which share prepared values in the object store."""

import logging
import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from typing import Any

import cloudpickle

from sweep.errors import InputError
from sweep.execution.executor import WorkerSlot
from sweep.execution.ray_backend.proxy import ActorCallError, ArgumentLostError, Handle, RayProxy
from sweep.execution.resources import ResourceRequest
from sweep.execution.serialization import get_code_versions, serialize_worker
from sweep.execution.worker import PreparationResult, Worker
from sweep.trial import Outcome, Preparation, Trial

NODE_POLL_INTERVAL_SECONDS = 1.0
NO_WORKER_NOTICE_SECONDS = 30.0
MAX_STARTUP_FAILURES = 3
"""Consecutive ones, for each actor of a node."""

logger = logging.getLogger(__name__)


class RayExecutor:
    """As many actors on each node as its CPUs and memory admit.

    A value's handle names an object reference. The proxy owns it, so it outlives the actor.
    """

    name = "ray"

    def __init__(self, proxy: RayProxy, worker: Worker, request: ResourceRequest) -> None:
        self._proxy, self._request, self._code_versions = proxy, request, get_code_versions()
        self._actor_arguments = (
            proxy.put_value(worker.graph),
            proxy.put_value(serialize_worker(worker)),
        )
        self.idle_slots: list[WorkerSlot] = []
        self._slots: set[WorkerSlot] = set()
        self._validations: dict[WorkerSlot, Future[dict[str, str]]] = {}
        self._startup_failures: Counter[str] = Counter()
        self._peak_actor_counts: Counter[str] = Counter()
        """By node. If a node dies, all its actors fail their validation at once."""
        self._node_addresses: dict[str, str] = {}
        self._next_poll_time = 0.0
        self._notice_time = time.monotonic() + NO_WORKER_NOTICE_SECONDS

    @property
    def worker_count(self) -> int:
        """The number of actors, started or starting."""
        return len(self._slots)

    def update_pool(self) -> None:
        """Match the actors to the live nodes, and register those that have started.

        Raises:
            InputError: No node has the memory, or a node's actors cannot start or run other code.
        """
        if (now := time.monotonic()) >= self._next_poll_time:
            self._next_poll_time = now + NODE_POLL_INTERVAL_SECONDS
            self._poll_nodes()
        for slot in [slot for slot, future in self._validations.items() if future.done()]:
            self._register_worker(slot, self._validations.pop(slot))
        if len(self._slots) > len(self._validations):
            self._notice_time = now + NO_WORKER_NOTICE_SECONDS
        elif now >= self._notice_time:
            self._notice_time = math.inf
            logger.info("Waiting for the cluster to have a free CPU.")

    def submit_preparation(
        self, slot: WorkerSlot, preparation: Preparation
    ) -> tuple[Future[PreparationResult], Handle]:
        """Start a shared step. Its value never passes through the driver."""
        handle, pickled = self._proxy.create_handle(), cloudpickle.dumps(preparation)
        future = self._proxy.send_request(
            "call_actor", slot.actor, "run_preparation", pickled, key=handle.key
        )
        return future, handle

    def submit_trials(
        self, slot: WorkerSlot, trials: Sequence[Trial], handle: Handle | None
    ) -> Future[list[Outcome]]:
        """Start trials."""
        pickled = cloudpickle.dumps(trials)
        return self._proxy.send_request("call_actor", slot.actor, "run_trials", pickled, handle)

    def adopt_value(self, value: Future[Any]) -> Handle:
        """Copy a value that a thread prepared to the object store."""
        return self._proxy.put_value(value.result())

    def describe_failure(self, error: BaseException) -> str | None:
        """Return how an actor died, or None if only an object was lost."""
        if not isinstance(error, ActorCallError):
            raise error
        return None if isinstance(error, ArgumentLostError) else str(error)

    def replace_worker(self, slot: WorkerSlot) -> None:
        """Kill an actor, and validate its node's idle ones again, which may have died with it."""
        logger.info("A worker died or was stopped. Its trials run again.")
        self._kill_worker(slot)
        for other in [other for other in self.idle_slots if other.node == slot.node]:
            self.idle_slots.remove(other)
            self._validate_worker(other)
        self._next_poll_time = 0.0

    def close(self) -> None:
        """Kill the actors."""
        for slot in list(self._slots):
            self._kill_worker(slot)

    def _poll_nodes(self) -> None:
        all_nodes = self._proxy.send_request("list_nodes").result()
        nodes = {n["NodeID"]: n for n in all_nodes if n["Alive"] and n["Resources"].get("CPU")}
        self._node_addresses = {node: entry["NodeManagerAddress"] for node, entry in nodes.items()}
        for slot in [s for s in (*self.idle_slots, *self._validations) if s.node not in nodes]:
            self._kill_worker(slot)
        actor_counts = Counter(slot.node for slot in self._slots)
        capacities = self._compute_capacities({n: entry["Resources"] for n, entry in nodes.items()})
        if max_count := self._request.max_worker_count:
            # A few workers must not queue on a node that others fill, while another is free.
            free_cpus = self._proxy.send_request("get_free_cpu_counts").result()
            for node, capacity in capacities.items():
                capacities[node] = min(capacity, actor_counts[node] + free_cpus.get(node, 0))
        for node, capacity in capacities.items():
            for _ in range(capacity - actor_counts[node]):
                if not max_count or len(self._slots) < max_count:
                    self._start_worker(node)
        self._peak_actor_counts |= Counter(slot.node for slot in self._slots)

    def _compute_capacities(self, resources: Mapping[str, Mapping[str, float]]) -> dict[str, int]:
        memory = {node: amounts.get("memory", 0) for node, amounts in resources.items()}
        capacities = {
            node: self._request.count_admitted_workers(int(amounts["CPU"]), memory[node])
            for node, amounts in resources.items()
        }
        if capacities and not any(capacities.values()):
            raise self._request.make_memory_error(max(memory.values()))
        return capacities

    def _start_worker(self, node: str) -> None:
        self._slots.add(slot := WorkerSlot(node, self._proxy.create_handle()))
        self._proxy.send_request(
            "start_actor", *self._actor_arguments, node_id=node, key=slot.actor.key
        )
        self._validate_worker(slot)

    def _validate_worker(self, slot: WorkerSlot) -> None:
        self._validations[slot] = self._proxy.send_request("call_actor", slot.actor, "get_versions")

    def _register_worker(self, slot: WorkerSlot, validation: Future[dict[str, str]]) -> None:
        node, address = slot.node, self._node_addresses[slot.node]
        if isinstance(error := validation.exception(), ActorCallError):
            self._kill_worker(slot)
            self._startup_failures[node] += 1
            if self._startup_failures[node] >= MAX_STARTUP_FAILURES * self._peak_actor_counts[node]:
                raise InputError(
                    f"workers cannot start on {address}: {error}. Install the same "
                    "ppi-sweep, and whatever your own methods import, on every node."
                )
            return
        for name, version in validation.result().items():
            if version != self._code_versions.get(name):
                raise InputError(
                    f"the node {address} has {name} {version}, and this one "
                    f"{self._code_versions.get(name)}. Results could differ: "
                    "install the same on every node."
                )
        del self._startup_failures[node]
        self.idle_slots.append(slot)

    def _kill_worker(self, slot: WorkerSlot) -> None:
        self._proxy.send_request("kill_actor", slot.actor)
        self._slots.discard(slot)
        self._validations.pop(slot, None)
        if slot in self.idle_slots:
            self.idle_slots.remove(slot)
