"""The search of one parameter space: propose a batch of trials, then take their scores.

A search keeps no state on disk. It is a pure function of its settings and the scores, so a resumed
run replays it from the start, with the stored trials' scores.
"""

from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Protocol

from sweep.config.search import SearchSettings
from sweep.methods.parameters import Values
from sweep.objective import Objective, ScoreValues
from sweep.search.plan import TrialPlan
from sweep.search.space import ParameterSpace
from sweep.trial import Proposal, Trial


class Proposer(Protocol):
    """Chooses values for a space's proposed parameters."""

    def propose_values(self) -> Values | None:
        """Return values that were not proposed before, or None if there are none."""

    def record_scores(self, scores: Sequence[ScoreValues | None]) -> None:
        """Take the scores of the proposals since the last call. A failed one has None."""


class Search:
    """Spends a budget of distinct proposals, in batches of the size that the study sets.

    Attributes:
        id: A hash of everything that decides the proposals.
        space: The searched space.

    Raises:
        InputError: The sampler cannot search the space, or has an invalid option.
    """

    def __init__(
        self, plan: TrialPlan, space: ParameterSpace, settings: SearchSettings, objective: Objective
    ) -> None:
        self._plan, self.space, self._settings, self._objective = plan, space, settings, objective
        self._proposer = _create_proposer(plan, space, settings, objective)
        self._batch: list[list[Trial]] = []
        self._pareto_front: list[ScoreValues | None] = [None]
        self._proposal_count = self._count_since_improvement = 0
        # The stopping rules are left out: a longer search is the same search.
        settings_json = settings.model_dump_json(exclude={"trials", "timeout", "patience"})
        name = space.method.name
        key = (
            name,
            plan.get_method_version(name),
            space.axes,
            space.ranges,
            settings_json,
            plan.seed,
        )
        self.id = blake2b(repr(key).encode(), digest_size=6).hexdigest()

    def propose_batch(self) -> list[Trial]:
        """Return the trials of the next batch, or none if the search is over."""
        settings = self._settings
        has_stalled = settings.patience and self._count_since_improvement >= settings.patience
        size = 0 if has_stalled else min(settings.batch, settings.trials - self._proposal_count)
        self._batch = []
        while len(self._batch) < size and (values := self._proposer.propose_values()) is not None:
            self._batch.append(list(self._plan.iterate_trials(self.space, values)))
        return [trial for grid in self._batch for trial in grid]

    def record_batch(self, scores: Mapping[str, ScoreValues | None]) -> list[Proposal]:
        """Give each proposal of the batch its best trial's scores, from scores by trial id."""
        best_ids = [
            max(grid, key=lambda trial: self._objective.compute_sort_key(scores.get(trial.id))).id
            for grid in self._batch
        ]
        self._proposer.record_scores([scores.get(trial_id) for trial_id in best_ids])
        return [self._record_proposal(trial_id, scores.get(trial_id)) for trial_id in best_ids]

    def _record_proposal(self, trial_id: str, scores: ScoreValues | None) -> Proposal:
        objective, front = self._objective, self._pareto_front
        self._proposal_count += 1
        self._count_since_improvement += 1
        if all(objective.improves_on(scores, other) for other in front):
            self._pareto_front = [scores, *(o for o in front if objective.improves_on(o, scores))]
            self._count_since_improvement = 0
        return Proposal(
            search_id=self.id,
            method=self.space.method.name,
            sampler=self._settings.sampler,
            number=self._proposal_count - 1,
            trial_id=trial_id,
            objectives=list(objective.signs),
            values=None if scores is None else [float(scores[name]) for name in objective.signs],
            feasible=scores is not None and not objective.compute_violation(scores),
        )


def _create_proposer(
    plan: TrialPlan, space: ParameterSpace, settings: SearchSettings, objective: Objective
) -> Proposer:
    # The imports are here because Optuna is slow to import, and a grid needs neither.
    if settings.sampler == "ladder" and space.proposed:
        from sweep.search.ladder import LadderProposer

        return LadderProposer(plan, space, settings)
    from sweep.search.samplers import OptunaProposer

    return OptunaProposer(space, settings, objective, plan.seed)
