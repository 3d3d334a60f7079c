"""The content of a store at one moment."""

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from algorithms.arrays import Graph, Labels
from sweep.config.robustness import RobustnessSettings
from sweep.config.search import SearchSettings
from sweep.errors import InputError
from sweep.frames import convert_to_frame
from sweep.store.reader import Store, StoreContents
from sweep.store.schema import (
    get_parameter_columns,
    get_trial_sort_columns,
    migrate_consensus_table,
    restore_graph,
)


class Snapshot:
    """A store's tables, converted on first use. Later runs change none of them.

    Only labels are read on demand, which is safe because a trial id determines its labels.

    Attributes:
        path: The store's directory as the user gave it, for messages.
        store: The store, by its absolute path.
        manifest: The content of study.json.
        has_unfinished_run: Whether a run was started after the manifest's study finished.
    """

    def __init__(self, path: Path, contents: StoreContents) -> None:
        self.path, self.store = path, Store(path.absolute())
        self.manifest, self._tables, self.has_unfinished_run = contents

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Every stored trial, sorted by method and parameters."""
        sort_by = get_trial_sort_columns(self._tables["trials"].column_names)
        return convert_to_frame(self._tables.pop("trials"), sort_by)

    @cached_property
    def current(self) -> pd.DataFrame:
        """The trials of the manifest's study."""
        table = self._tables["current"]
        if table.num_columns > 1:  # frozen rows
            return convert_to_frame(table, get_trial_sort_columns(table.column_names))
        trials = self.trials
        is_current = np.asarray(pc.is_in(pa.array(trials["trial_id"], pa.string()), table[0]))
        if is_current.all():
            return trials.copy(deep=False)
        return trials[is_current].reset_index(drop=True)

    @property
    def parameters(self) -> list[str]:
        """The columns of `current` that are parameters."""
        return get_parameter_columns(list(self.current.columns))

    @cached_property
    def names(self) -> list[str]:
        """The proteins, in node order."""
        return list(self._tables["nodes"]["name"].to_pylist())

    @cached_property
    def graph(self) -> Graph:
        """The adjacency matrix of the cleaned network."""
        return restore_graph(self.names, self._tables["edges"])

    @cached_property
    def proposals(self) -> pd.DataFrame:
        """The proposals of the study's searches, in order."""
        table = convert_to_frame(self._tables["search"], ["search_id", "number"])
        is_current = table["search_id"].isin(self.manifest["searches"])
        is_current &= table["trial_id"].isin(self.current["trial_id"])
        return table[is_current].reset_index(drop=True)

    @property
    def references(self) -> pa.Table:
        """The groups of every stored reference."""
        return self._tables["references"]

    @cached_property
    def consensus(self) -> pd.DataFrame:
        """The consensus modules, best first. Raises InputError if the study has no consensus."""
        if "consensus" not in self.manifest:
            raise InputError(
                f"the study in {self.path} has no consensus. Add [consensus] and run it."
            )
        table = migrate_consensus_table(self._tables["consensus"], len(self._tables["nodes"]))
        return convert_to_frame(table, ["module"])

    @cached_property
    def search_settings(self) -> SearchSettings:
        """The study's [search] table."""
        return SearchSettings.parse(self.manifest["study"]["search"])

    @cached_property
    def robustness_settings(self) -> RobustnessSettings | None:
        """The study's [robustness] table, if it has one."""
        table = self.manifest["study"]["robustness"]
        return RobustnessSettings.parse(table) if table else None

    def read_labels(self, trial_id: str) -> Labels:
        """Return a trial's labels in node order. Raises InputError if it has none."""
        if (labels := dict(self.store.iterate_labels([trial_id])).get(trial_id)) is None:
            raise InputError(
                f"{self.path} has no finished trial {trial_id!r}. Take an id from its trials."
            )
        return labels
