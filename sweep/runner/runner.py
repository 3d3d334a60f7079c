"""Running a resolved study into a store."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Never

import pandas as pd
from tqdm import tqdm

from sweep.config.consensus import ConsensusSettings
from sweep.config.robustness import RobustnessSettings
from sweep.execution.scheduler import Scheduler
from sweep.frames import convert_to_frame, convert_to_records
from sweep.methods.invocation import is_randomized
from sweep.objective import ScoreValues
from sweep.ranking import rank_trials, select_candidates
from sweep.runner.consensus import ConsensusOutcome, compute_consensus, plan_null_graphs
from sweep.runner.manifest import build_manifest
from sweep.runner.pool import TrialPool
from sweep.runner.progress import create_progress_bar
from sweep.runner.rescoring import rescore_trials
from sweep.runner.resolution import ResolvedStudy
from sweep.runner.signals import defer_signals
from sweep.store.parquet import read_table
from sweep.store.reader import StoreContents
from sweep.store.schema import build_consensus_table, build_trials_schema, get_trial_sort_columns
from sweep.store.writer import StoreWriter, open_store
from sweep.trial import Trial
from sweep.variant import GraphVariant, iterate_perturbed_variants

logger = logging.getLogger(__name__)


def run_study(resolved: ResolvedStudy, directory: Path, *, show_progress: bool) -> StoreContents:
    """Run the trials that the store in directory lacks, and return the store's contents.

    Raises:
        InputError: The store cannot be used or written, or Ray failed.
        Interrupted: A signal stopped the run. The finished trials are stored.
    """
    plan = resolved.plan
    schema = build_trials_schema(plan.methods.values(), resolved.scorer)
    trial_count = plan.max_trial_count * (1 + len(resolved.average_variants))
    with (
        defer_signals(directory) as raise_if_signaled,
        resolved.executor_factory,
        open_store(directory, resolved.network, build_manifest(resolved), schema) as writer,
        create_progress_bar(trial_count, enabled=show_progress) as progress_bar,
    ):
        StudyRunner(resolved, writer, progress_bar, raise_if_signaled).run()
        return writer.store.read_contents()  # under the lock, so that they are this study's


class StudyRunner:
    """Takes a study through its stages. Each stage computes only the trials that are not stored."""

    def __init__(
        self,
        resolved: ResolvedStudy,
        writer: StoreWriter,
        progress_bar: tqdm[Never],
        raise_if_signaled: Callable[[], None],
    ) -> None:
        self._resolved, self._study, self._plan = resolved, resolved.study, resolved.plan
        self._writer, self._progress_bar = writer, progress_bar
        self._raise_if_signaled = raise_if_signaled
        self._scheduler = Scheduler(
            resolved.executor_factory.start_executor,
            resolved.plan.methods,
            resolved.study.limits.trial_seconds,
        )
        self._counts = {"computed": 0, "already_stored": 0, "failed": 0}
        self._remaining_count = int(progress_bar.total or 0)
        self._start_time = time.monotonic()

    def run(self) -> None:
        """Run all stages, and commit the study."""
        study = self._study
        self._update_stored_trials()
        self._writer.begin_study(self._resolved.scorer.references)
        if self._resolved.searches:
            self._run_searches()
        else:
            self._run_grid()
        if study.robustness:
            self._run_robustness(study.robustness)
        consensus = self._run_consensus(study.consensus) if study.consensus else None
        self._set_remaining_count(0)
        self._commit_study(consensus)

    def _update_stored_trials(self) -> None:
        """Add the study's columns, and score the stored trials again if a score has changed."""
        writer, scorer = self._writer, self._resolved.scorer
        schema = build_trials_schema(self._plan.methods.values(), scorer, writer.trials_schema)
        if schema.metadata != writer.trials_schema.metadata:
            logger.info("Scoring the stored trials again.")
            graph = self._resolved.network.graph
            writer.replace_trials(rescore_trials(writer.store, graph, scorer, schema), schema)
        elif schema.names != writer.trials_schema.names:
            writer.replace_trials(map(read_table, writer.store.trials.list_parts()), schema)

    def _run_grid(self) -> None:
        self._evaluate_trials(self._plan)
        self._repeat_trials(self._plan, self._resolved.average_variants)

    def _run_searches(self) -> None:
        """Advance all searches together, a batch at a time, so that they share the workers."""
        searches, variants = self._resolved.searches, self._resolved.average_variants
        columns = [*self._resolved.objective.columns, "n_modules"]  # the ladder stops by the last
        scores, seconds = self._writer.read_scores(columns), 0.0
        while seconds < (self._study.search.timeout or math.inf):
            self._raise_if_signaled()
            start_time, computed_count = time.monotonic(), self._counts["computed"]
            if not (trials := [trial for search in searches for trial in search.propose_batch()]):
                break
            self._evaluate_trials(trials, scores)
            self._repeat_trials(trials, variants, scores)
            batch_scores = {t.id: self._average_scores(t, scores, columns) for t in trials}
            for search in searches:
                for proposal in search.record_batch(batch_scores):
                    self._writer.add_proposal(proposal)
            if self._counts["computed"] > computed_count:  # replaying does not count
                seconds += time.monotonic() - start_time

    def _average_scores(
        self, trial: Trial, scores: dict[str, ScoreValues], columns: list[str]
    ) -> ScoreValues | None:
        """Return a trial's own or, with `average`, its mean scores; None if any trial failed."""
        if not (variants := self._resolved.average_variants):
            return scores.get(trial.id)
        trial_ids = [self._plan.move_trials([trial], variant)[0].id for variant in variants]
        if not all(trial_id in scores for trial_id in trial_ids):
            return None
        return {name: fmean(scores[trial_id][name] for trial_id in trial_ids) for name in columns}

    def _run_robustness(self, settings: RobustnessSettings) -> None:
        """Repeat the selected trials on perturbed graphs and, with `null`, on null graphs."""
        table = self._read_trials()
        if settings.count_per_method:
            table = rank_trials(table, self._resolved.objective, self._study.search.average)
            table = table.groupby("method").head(settings.count_per_method)
        groups: dict[bool, list[Trial]] = {False: [], True: []}
        for trial in map(self._plan.restore_trial, convert_to_records(select_candidates(table))):
            method = self._plan.methods[trial.method]
            groups[is_randomized(method, self._resolved.network.graph, trial.values)].append(trial)
        self._set_remaining_count(
            sum(len(t) * settings.count_graphs(is_randomized=r) for r, t in groups.items())
        )
        components = self._study.network.components
        for randomized, trials in groups.items():
            noise = settings.with_baseline() if randomized else settings
            variants = list(iterate_perturbed_variants(noise, components))
            if settings.null:
                nulls = list(iterate_perturbed_variants(noise, components, null=True))
                self._repeat_trials(trials, list(dict.fromkeys(v.unperturbed for v in nulls)))
                variants += nulls
            self._repeat_trials(trials, variants)

    def _run_consensus(self, settings: ConsensusSettings) -> ConsensusOutcome:
        """Complete the pooled trials, repeat them on the null graphs, and select the modules."""
        pool = TrialPool.from_trials(self._read_trials(), self._plan, self._study, settings)
        null_plan = plan_null_graphs(self._resolved, settings)
        graphs = [pool.list_variants(n) for n in (None, *null_plan.null_graphs)]
        self._set_remaining_count(len(pool.trials) * (sum(map(len, graphs)) - 1))
        self._repeat_trials(pool.trials, [variants[0] for variants in graphs[1:]])
        self._repeat_trials(pool.trials, [copy for variants in graphs for copy in variants[1:]])
        succeeded_ids = list(self._read_trials().query("status == 'ok'")["trial_id"])
        return compute_consensus(
            self._resolved, settings, pool, null_plan, succeeded_ids, self._writer.read_labels
        )

    def _commit_study(self, consensus: ConsensusOutcome | None) -> None:
        entries: dict[str, Any] = {}
        network, table = self._resolved.network, None
        if consensus:
            modules, entries["significance"] = consensus
            entries["consensus"] = self._resolved.scorer.score_groups(network.graph, modules.groups)
            table = build_consensus_table(modules, network.names)
        seconds = time.monotonic() - self._start_time
        entries["last_run"] = self._counts | self._scheduler.get_statistics() | {"seconds": seconds}
        self._raise_if_signaled()
        self._writer.finish_study(entries, table)

    def _evaluate_trials(
        self, trials: Iterable[Trial], scores: dict[str, ScoreValues] | None = None
    ) -> None:
        """Compute and store those of trials that are not stored, and add their scores to scores."""
        scheduler, factory = self._scheduler, self._resolved.executor_factory
        for finished in scheduler.run_trials(self._select_new_trials(trials)):
            self._writer.add_trials(finished)
            if scores is not None:
                scores |= {t.id: outcome.scores for t, outcome in finished if not outcome.error}
            self._counts["computed"] += len(finished)
            self._counts["failed"] += sum(bool(outcome.error) for _, outcome in finished)
            self._remaining_count -= len(finished)
            self._progress_bar.update(len(finished))
            self._raise_if_signaled()
            if factory.should_start_ray(scheduler.executor, len(finished), self._remaining_count):
                scheduler.switch_executor(factory.start_ray_executor)

    def _repeat_trials(
        self,
        trials: Iterable[Trial],
        variants: Sequence[GraphVariant],
        scores: dict[str, ScoreValues] | None = None,
    ) -> None:
        """Evaluate trials on other graphs. The twins of perturbed ones must be stored already."""
        if variants:
            repeats = self._plan.iterate_repeats(trials, variants, self._writer.read_labels)
            self._evaluate_trials(repeats, scores)

    def _select_new_trials(self, trials: Iterable[Trial]) -> Iterator[Trial]:
        for trial in trials:
            if trial.id not in self._writer.study_ids:
                self._writer.include_trial(trial.id)
                if trial.id not in self._writer.stored_ids:
                    yield trial
                    continue
                self._counts["already_stored"] += 1
            # Counted as progress, it would skew the rate.
            self._set_remaining_count(self._remaining_count - 1)

    def _set_remaining_count(self, count: int) -> None:
        self._remaining_count, self._progress_bar.total = count, self._progress_bar.n + count

    def _read_trials(self) -> pd.DataFrame:
        """Return the study's trials so far, in the order that `Results` has."""
        sort_by = get_trial_sort_columns(self._writer.trials_schema.names)
        return convert_to_frame(self._writer.read_study_trials(), sort_by)
