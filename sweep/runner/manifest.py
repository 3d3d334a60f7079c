"""What study.json records about a study."""

import platform
from importlib.metadata import version
from typing import Any

from sweep.runner.resolution import ResolvedStudy
from sweep.search.space import ParameterSpace
from sweep.store.reader import Manifest
from sweep.store.schema import FORMAT_VERSION

_LIBRARIES = ("ppi-sweep", "igraph", "numba", "numpy", "optuna", "pyarrow", "ray", "scipy")


def build_manifest(resolved: ResolvedStudy) -> Manifest:
    """Return the manifest of a study that has not run yet."""
    network, scorer = resolved.network, resolved.scorer
    return {
        "format_version": FORMAT_VERSION,
        "study": resolved.study.model_dump(mode="json", fallback=_convert_to_list),
        "source_files": [str(path.absolute()) for path in resolved.source_files],
        "network": network.summary() | {"checksum": network.checksum, "digest": network.digest},
        "references": {r.name: r.summary() | {"checksum": r.checksum} for r in scorer.references},
        "scores": {n: "more" if s.more_is_better else "less" for n, s in scorer.columns.items()},
        "searches": {search.id: _describe_search(search.space) for search in resolved.searches},
        "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
    }


def _describe_search(space: ParameterSpace) -> dict[str, Any]:
    ranges = {name: value_range.model_dump() for name, value_range in space.ranges.items()}
    return {"method": space.method.name, "proposed": {n: ranges.get(n) for n in space.proposed}}


def _convert_to_list(value: Any) -> Any:
    """Convert the arrays and ranges of a study that was built in code."""
    return value.tolist() if hasattr(value, "tolist") else list(value)
