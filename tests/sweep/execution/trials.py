from sweep.methods.parameters import validate_values
from sweep.trial import TrialFactory


def create_trials(method, grid):
    """Lazily yield a trial of method for each mapping of parameter values in grid."""
    factory = TrialFactory(method, "network digest", 0)
    for point in grid:
        values = validate_values(method.parameters, point)
        yield factory.create_trial(values, factory.create_preparation(values))
