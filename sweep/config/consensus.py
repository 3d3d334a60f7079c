"""The [consensus] table."""

from pydantic import Field, PositiveFloat

from sweep.config.model import Model, OneOrMore
from sweep.config.robustness import Fraction, Noise


class ConsensusSettings(Model):
    """Which trials to pool, and which of their modules to keep. The defaults suit any size."""

    methods: OneOrMore[str] | None = None
    """The names of the pooled methods. None pools all."""
    replicates: int = Field(default=0, ge=0, le=100)
    fraction: Fraction = 0.2
    trim_size: int | None = Field(default=None, ge=3)
    min_size: int = Field(default=3, ge=2)
    min_support: float = Field(default=0.2, ge=0, le=1)
    min_score: float = Field(default=0.0, ge=0)
    max_overlap: float = Field(default=0.7, ge=0, le=1)
    max_fdr: float = Field(default=0.05, gt=0, le=1)
    null_graph_count: int = Field(default=3, ge=1, le=100)
    max_modules_per_protein: PositiveFloat | None = None

    @property
    def noise(self) -> Noise | None:
        """The perturbed graphs that the consensus itself adds to the study, if any."""
        if not self.replicates:
            return None
        return Noise(
            perturbation=("remove",), fraction=(self.fraction,), replicates=self.replicates
        )

    @property
    def requested_null_graph_count(self) -> int:
        """The number of null graphs to run: none if every module is kept anyway."""
        return self.null_graph_count if self.max_fdr < 1 else 0

    def includes_method(self, name: str) -> bool:
        """Return whether a method's trials are pooled."""
        return self.methods is None or name in self.methods
