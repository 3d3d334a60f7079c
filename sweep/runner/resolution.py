"""From a study to a ResolvedStudy: every check has passed, and every input is loaded."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sweep.config.default import add_default_methods
from sweep.config.robustness import RobustnessSettings
from sweep.config.study import Study
from sweep.errors import InputError, describe_unknown
from sweep.execution.backend import ExecutionOptions, ExecutorFactory
from sweep.execution.worker import Worker
from sweep.inputs import Network
from sweep.methods.registry import find_method
from sweep.objective import Objective
from sweep.runner.loading import load_scorer, load_study_network
from sweep.scores import Scorer
from sweep.search.plan import TrialPlan, validate_trial_count
from sweep.search.search import Search
from sweep.search.space import ParameterSpace
from sweep.variant import GraphVariant, iterate_perturbed_variants


@dataclass(frozen=True)
class ResolvedStudy:
    """A study that is ready to run once. Resolving it writes nothing and starts nothing.

    Attributes:
        study: The settings, with the default methods if it named none.
        network: The cleaned network.
        scorer: The scores, with the loaded references.
        objective: The order of trials.
        plan: The trials on the network itself.
        searches: One for each [[methods]] entry, or none for a grid.
        average_variants: The graphs over which the objective's scores are averaged.
        worker: Runs the trials.
        executor_factory: Starts the workers.
        source_files: The study file and the files of the user's methods.
        is_default: Whether the user named no method.
    """

    study: Study
    network: Network
    scorer: Scorer
    objective: Objective
    plan: TrialPlan
    searches: list[Search]
    average_variants: list[GraphVariant]
    worker: Worker
    executor_factory: ExecutorFactory
    source_files: list[Path]
    is_default: bool


def resolve_study(
    study: Study, source: Any, study_file: Path | None, options: ExecutionOptions
) -> ResolvedStudy:
    """Load a study's inputs and validate it.

    Args:
        study: The settings.
        source: A graph object that replaces the study's network, or None.
        study_file: The study's file. The user's methods may lie beside it.
        options: Where the study is to run.

    Raises:
        InputError: Any setting or input is invalid.
    """
    directory = study_file.parent if study_file else Path()
    spaces = _build_spaces(study, directory)  # first, as a typo should not wait for a large file
    network = load_study_network(study, source)
    if is_default := not spaces:
        study = add_default_methods(study, len(network.names))
        spaces = _build_spaces(study, directory)
    settings, scorer = study.search, load_scorer(study, network)
    objective = Objective.from_settings(settings, scorer.columns)
    plan = TrialPlan(spaces, network, study.seed, settings.trials)
    validate_trial_count(_count_max_trials(study, plan))
    average, components = settings.average, study.network.components
    worker = Worker(network.graph, plan.methods, scorer, study.seed)
    return ResolvedStudy(
        study=study,
        network=network,
        scorer=scorer,
        objective=objective,
        plan=plan,
        searches=[
            Search(plan, s, settings, objective) for s in spaces if settings.sampler != "grid"
        ],
        average_variants=list(iterate_perturbed_variants(average, components)) if average else [],
        worker=worker,
        executor_factory=ExecutorFactory(worker, options, study.limits, plan.worker_bytes),
        source_files=[*filter(None, [study_file]), *_list_method_files(study, directory)],
        is_default=is_default,
    )


def count_robustness_trials(settings: RobustnessSettings, plan: TrialPlan) -> int:
    """Return the maximum number of the plan's trials that the robustness stage repeats."""
    count_per_method = settings.count_per_method or plan.max_trial_count
    return min(count_per_method * len(plan.methods), plan.max_trial_count)


def _count_max_trials(study: Study, plan: TrialPlan) -> int:
    average, robustness = study.search.average, study.robustness
    count = plan.max_trial_count * (1 + (average.perturbed_graph_count if average else 0))
    if robustness:
        graph_count = robustness.count_graphs(is_randomized=True)
        count += count_robustness_trials(robustness, plan) * graph_count
    return count


def _build_spaces(study: Study, directory: Path) -> list[ParameterSpace]:
    entries = [(find_method(e.name, directory), e.model_extra or {}) for e in study.methods]
    parameter_names = {name for method, _ in entries for name in method.parameter_types}
    for name in study.search.over or ():
        if entries and name not in parameter_names:
            raise InputError(f"search.over: {describe_unknown('parameter', name, parameter_names)}")
    method_names = {method.name for method, _ in entries}
    for name in (study.consensus and study.consensus.methods) or ():
        if entries and name not in method_names:
            raise InputError(f"consensus.methods: {describe_unknown('method', name, method_names)}")
    return [ParameterSpace.from_entry(method, entry, study.search) for method, entry in entries]


def _list_method_files(study: Study, directory: Path) -> list[Path]:
    names = (entry.name for entry in study.methods if isinstance(entry.name, str))
    modules = (name.partition(":")[0].replace(".", "/") for name in names if ":" in name)
    return [directory / f"{module}.py" for module in modules]
