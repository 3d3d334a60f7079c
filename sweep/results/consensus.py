"""Views of a study's consensus. Each function raises InputError if the study has none."""

import pandas as pd

from sweep.results.snapshot import Snapshot


def describe_consensus(snapshot: Snapshot) -> str:
    """Return the answer in a few sentences: the count, the FDR, the sizes and the coverage."""
    modules, manifest = snapshot.consensus, snapshot.manifest
    significance = manifest.get("significance", {})
    max_fdr = manifest["study"]["consensus"].get("max_fdr")
    if modules.empty:
        return _explain_empty_consensus(snapshot)
    sizes, level_count = modules["size"], modules["depth"].max() + 1
    count = f"{len(modules):,} module{'s' * (len(modules) != 1)}"
    if (passed_count := significance.get("passed_count", 0)) > len(modules):
        count += f" (the best of {passed_count:,}, by max_modules_per_protein)"
    if null_count := significance.get("null_graph_count"):
        nulls = f"{null_count} null graph{'s' * (null_count != 1)}"
        headline = f"{count} at a false discovery rate of {max_fdr:g}, against {nulls}."
    else:
        reason = significance.get("untested_reason") or (
            "max_fdr = 1" if max_fdr else "release 0.1.0 wrote them"
        )
        headline = f"{count}, untested and without q-values, because {reason}."
    return (
        f"{headline} Sizes are {sizes.min():,} to {sizes.max():,} (median {sizes.median():g}), "
        f"on {level_count} level{'s' * int(level_count != 1)}, and "
        f"{manifest['consensus']['coverage']:.0%} of the proteins are in a module."
    )


def list_consensus_members(snapshot: Snapshot) -> pd.DataFrame:
    """Return a row for each protein of each module, with the module's columns, by module."""
    members = snapshot.consensus.explode(["proteins", "confidence"], ignore_index=True)
    return members.rename(columns={"proteins": "protein"}).astype({"confidence": float})


def build_membership_table(snapshot: Snapshot) -> pd.DataFrame:
    """Return each protein's modules, from the smallest to the largest."""
    columns = ["protein", "module", "size", "depth", "confidence", "q_value"]
    members = list_consensus_members(snapshot)[columns]
    return members.sort_values(["protein", "size", "module"], ignore_index=True)


def _explain_empty_consensus(snapshot: Snapshot) -> str:
    significance = snapshot.manifest.get("significance", {})
    if significance.get("pooled_trial_count") == 0:
        return "No modules: no pooled trial succeeded."
    if not (candidate_count := significance.get("candidate_count")):
        return (
            "No modules: no trial gave one that reaches min_size, min_support and min_score "
            "under [consensus]."
        )
    return (
        "No modules: this study finds no more structure in the network than in random graphs with "
        f"the same degrees. None of {candidate_count:,} candidates is significant at a false "
        f"discovery rate of {snapshot.manifest['study']['consensus']['max_fdr']:g}."
    )
