"""The functions that users call to run, estimate, cluster and score."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from sweep.config.study import Study
from sweep.errors import InputError, warn
from sweep.execution.backend import Backend, ExecutionOptions
from sweep.facade import Results
from sweep.frames import index_by_protein
from sweep.log import log_to_console
from sweep.methods.method import Method
from sweep.results.consensus import describe_consensus
from sweep.results.snapshot import Snapshot
from sweep.runner.estimate import estimate_study
from sweep.runner.resolution import ResolvedStudy, resolve_study
from sweep.runner.runner import run_study
from sweep.runner.standalone import cluster_network, score_module_file
from sweep.store.reader import Store

type PathLike = str | os.PathLike[str]
type Paths = PathLike | Iterable[PathLike]

logger = logging.getLogger(__name__)


def run(
    study: Study | PathLike,
    out: PathLike | None = None,
    *,
    network: Any = None,
    references: Paths = (),
    backend: Backend = "auto",
    address: str | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Results:
    """Run a study. Running it again resumes it.

    Args:
        study: A Study, a study file, or a network file. Without methods it gets the default ones,
            and ends by writing its report.
        out: The store's directory. By default runs/NAME, named after the files.
        network: A path or a graph object that replaces the study's network.
        references: More files to score against.
        backend: "local" for threads, "ray", or "auto" for threads that move to Ray if it pays.
        address: HOST:PORT of a Ray cluster to join.
        workers: The maximum number of workers. By default one for each CPU.
        progress: Whether to print messages and a progress bar on stderr.

    Returns:
        The study's results. Failed trials are rows, and give a SweepWarning.

    Raises:
        InputError: A setting or an input is invalid, the store cannot be written, or Ray failed.
        KeyboardInterrupt: A signal stopped the run. The finished trials are stored.
    """
    with log_to_console(progress):
        options = ExecutionOptions(backend, address, workers)
        resolved, name = _resolve_arguments(study, network, references, options)
        directory = Path(out or Path("runs", name))
        results = Results(
            Snapshot(directory, run_study(resolved, directory, show_progress=progress))
        )
        if resolved.is_default:
            logger.info(f"Writing the report to {Store(directory).report_file}")
            results.report()
    _warn_if_incomplete(results)
    return results


def estimate(
    study: Study | PathLike,
    *,
    network: Any = None,
    references: Paths = (),
    workers: int | None = None,
) -> dict[str, Any]:
    """Validate a study, and time a few of its trials. Nothing is stored.

    Args:
        study: As for `run`.
        network: As for `run`.
        references: As for `run`.
        workers: As for `run`.

    Returns:
        The counts of trials and decompositions, and the estimated time, memory and store size.

    Raises:
        InputError: A setting or an input is invalid.
    """
    with log_to_console():
        options = ExecutionOptions(workers=workers)
        return estimate_study(_resolve_arguments(study, network, references, options)[0])


def cluster(
    network: Any, method: str | Method = "admsc", *, seed: int = 0, **settings: Any
) -> pd.Series[int]:
    """Cluster a network once.

    Args:
        network: A path, an igraph or NetworkX graph, a SciPy sparse matrix or a DataFrame of edges.
        method: A built-in method's name, `module:object`, or a Method.
        seed: The seed that a study with the same labels would have.
        **settings: The method's parameters, and keys of `[network]` such as `components`.

    Returns:
        Each protein's module; -1 is unassigned.

    Raises:
        InputError: A setting or the network is invalid, or the method cannot cluster it.
    """
    return index_by_protein(*cluster_network(network, method, settings | {"seed": seed}))


def score(
    network: Any, modules: PathLike, references: Paths = (), **settings: Any
) -> dict[str, float | None]:
    """Give any tool's modules the scores that a trial has.

    Args:
        network: As for `cluster`.
        modules: A file of modules, which may overlap, in any format of a reference.
        references: Files to score against.
        **settings: Keys of `[network]`, and for the file of modules `module_columns`, a list of
            its group column and its member column, and `module_format`.

    Returns:
        The scores by name. Modularity is None if modules overlap.

    Raises:
        InputError: A setting or a file is invalid.
    """
    path = _require_path(modules, "the path of a file of modules")
    return score_module_file(network, path, _list_paths(references), settings)


def _resolve_arguments(
    study: Study | PathLike, network: Any, references: Paths, options: ExecutionOptions
) -> tuple[ResolvedStudy, str]:
    """Return the resolved study, and the default name of its store."""
    path, name = None, "study"
    if not isinstance(study, Study):
        expected = "a sweep.Study, or the path of a study or a network. Pass a graph as network="
        path = _require_path(study, expected)
        study = Study.read(path) if path.suffix.lower() == ".toml" else Study().with_network(path)
        name = path.name.partition(".")[0]  # a URL was refused above, as it has no sha256
    if isinstance(network, str | os.PathLike):
        study, network = study.with_network(Path(network)), None
        assert study.network.path  # whose name, unlike a URL's last part, has no query
        name = f"{name}-{study.network.path.name.partition('.')[0]}"
    study = study.with_references(_list_paths(references))
    return resolve_study(study, network, path, options), name


def _warn_if_incomplete(results: Results) -> None:
    if failed_count := results.manifest["last_run"]["failed"]:
        warn(
            f"{failed_count:,} of {len(results.current):,} trials in {results.path} failed, and "
            f"the next run retries them. The commonest error: {results.current['error'].mode()[0]}"
        )
    significance = results.manifest.get("significance")
    if significance and (results.consensus.empty or significance["untested_reason"]):
        warn(describe_consensus(results.snapshot))


def _require_path(value: object, expected: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"got a {type(value).__name__}, but this takes {expected}.")
    return Path(value)


def _list_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
