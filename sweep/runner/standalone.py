"""The operations that need no store: one clustering, and scoring a file of modules."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from algorithms.arrays import Labels
from sweep.config.network import NetworkSettings
from sweep.config.study import Study
from sweep.errors import InputError
from sweep.execution.compilation import monitor_compilation
from sweep.execution.resources import ResourceRequest, measure_free_memory
from sweep.execution.worker import Worker
from sweep.inputs.references import load_modules
from sweep.methods.invocation import reject_unconverged
from sweep.methods.method import Method
from sweep.methods.parameters import Values
from sweep.methods.registry import find_method
from sweep.runner.loading import load_scorer, load_study_network, log_group_summaries
from sweep.search.plan import TrialPlan
from sweep.search.space import ParameterSpace


def cluster_network(
    source: Any, method: str | Method, settings: Values
) -> tuple[list[str], Labels]:
    """Return the proteins, and the labels that the same trial has in a study.

    Args:
        source: A path or a graph object.
        method: A method or its name.
        settings: The method's parameters, keys of `[network]`, and `seed`.

    Raises:
        InputError: The settings or the network are invalid, or the method cannot cluster it.
    """
    method, values = find_method(method), dict(settings)
    keys = (NetworkSettings.model_fields.keys() & values.keys()) - method.parameter_types.keys()
    study, source = _build_study(
        source, {key: values.pop(key) for key in keys}, values.pop("seed", 0)
    )
    if (space := ParameterSpace.from_entry(method, values)).grid_size > 1:
        raise InputError("one clustering takes one value a parameter. Run a study to try several.")
    network = load_study_network(study, source)
    (trial,) = plan = TrialPlan([space], network, study.seed)
    request, free_bytes = ResourceRequest(1, plan.worker_bytes, None), measure_free_memory()
    if not request.count_admitted_workers(1, free_bytes):
        raise request.make_memory_error(free_bytes)
    worker = Worker(network.graph, plan.methods)
    with threadpool_limits(1), monitor_compilation(), reject_unconverged():
        prepared, _ = worker.compute_prepared_value(trial.preparation)
        return network.names, worker.compute_labels(trial, prepared)


def score_module_file(
    source: Any, modules_file: Path, reference_files: Iterable[Path], settings: Values
) -> dict[str, float | None]:
    """Return the scores of the modules in a file, which may overlap.

    Args:
        source: A path or a graph object.
        modules_file: In any format of a reference.
        reference_files: References to score against.
        settings: Keys of `[network]`, and `module_columns` and `module_format`, which are a
            reference's `columns` and `format` for modules_file.

    Raises:
        InputError: The settings or a file are invalid.
    """
    network_settings = dict(settings)
    layout = {key: network_settings.pop(f"module_{key}", None) for key in ("columns", "format")}
    study, source = _build_study(source, network_settings)
    study = study.with_references(reference_files)
    network = load_study_network(study, source)
    groups, summary = load_modules(modules_file, network.names, study.network.aliases, **layout)
    log_group_summaries({modules_file.name: summary})
    return load_scorer(study, network).score_groups(network.graph, groups)


def _build_study(source: Any, network_settings: Values, seed: int = 0) -> tuple[Study, Any]:
    """Return a study without methods, and source unless it is a path, which the study then has."""
    if isinstance(source, str | os.PathLike):
        network_settings, source = {**network_settings, "path": source}, None
    return Study.parse({"seed": seed, "network": network_settings}), source
