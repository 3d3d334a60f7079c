"""The Ray actor that hosts a `Worker`.

Arguments and results are pickled here and in the driver, and imports are deferred, so that the
proxy process between the two loads neither the scientific libraries nor a user's classes.
"""

import pickle
from pathlib import Path
from typing import Any

import ray


class WorkerActor:
    """Runs a `Worker`'s methods on pickled arguments, and returns pickled results."""

    def __init__(self, graph: Any, serialized_worker: bytes) -> None:
        import numpy as np
        from threadpoolctl import threadpool_limits

        from algorithms.labels import renumber_modules
        from sweep.execution.compilation import lock_compilation
        from sweep.execution.worker import Worker

        lock_compilation(Path(ray.get_runtime_context().get_temp_dir()))
        self._worker = Worker(graph, *pickle.loads(serialized_worker))
        threadpool_limits(1)
        # Numba's first call is slow, and must not count against the first trial's time limit.
        self._worker.scorer.score_labels(
            self._worker.graph, renumber_modules(np.zeros(graph.shape[0], np.int64))
        )

    def get_versions(self) -> bytes:
        """Return the versions of the code that decides results."""
        from sweep.execution.serialization import get_code_versions

        return pickle.dumps(get_code_versions())

    def run_preparation(self, preparation: bytes) -> tuple[bytes, Any]:
        """Return a result, and the prepared value for the object store."""
        result, value = self._worker.run_preparation(pickle.loads(preparation))
        return pickle.dumps(result), value

    def run_trials(self, trials: bytes, prepared: Any) -> bytes:
        """Return the outcome of each trial."""
        return pickle.dumps(self._worker.run_trials(pickle.loads(trials), prepared))
