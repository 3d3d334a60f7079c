"""Rendering the templates, and writing the page."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sweep.frames import convert_to_records
from sweep.methods.registry import BUILT_IN
from sweep.report.figures import draw_figures
from sweep.report.formatting import (
    format_count,
    format_exact_percent,
    format_list,
    format_number,
    format_parameter,
    format_percent,
    strip_directories,
)
from sweep.report.provenance import describe_parameter_values, name_references, summarize_failures
from sweep.report.summary import MIN_MODULE_STABILITY, build_summary
from sweep.results.consensus import describe_consensus
from sweep.results.output import validate_output_path, write_output
from sweep.results.selection import get_objective
from sweep.results.snapshot import Snapshot


def write_report(snapshot: Snapshot, path: Path | None) -> Path:
    """Write the study as a self-contained HTML file.

    Args:
        snapshot: The store.
        path: The output file. None selects report.html in the store.

    Returns:
        The file's path. The default is under `snapshot.path`, or absolute if the working
        directory has changed so that `snapshot.path` no longer refers to the store.

    Raises:
        InputError: path is an input of the study or a file of a store, or cannot be written.
    """
    target = path or snapshot.store.report_file
    validate_output_path(target, snapshot.manifest, is_report=True)
    write_output(target, _render_page(snapshot))
    if path is None and snapshot.path.absolute() == snapshot.store.directory:
        return snapshot.path / target.name
    return target


def _render_page(snapshot: Snapshot) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "compute_csp_hash": _compute_csp_hash,
        "format_count": format_count,
        "format_exact_percent": format_exact_percent,
        "format_list": format_list,
        "format_number": format_number,
        "format_parameter": format_parameter,
        "format_percent": format_percent,
        "strip_directories": strip_directories,
    }
    template_directory = files(__package__) / "templates"
    return environment.get_template("report.html").render(
        _build_context(snapshot),
        style=(template_directory / "report.css").read_text("utf-8"),
        script=(template_directory / "report.js").read_text("utf-8"),
    )


def _build_context(snapshot: Snapshot) -> dict[str, Any]:
    """Return the template variables."""
    manifest, trials, summary = snapshot.manifest, snapshot.current, build_summary(snapshot)
    consensus_scores = manifest.get("consensus")
    is_replicate = (trials["perturbation"] != "none") | trials["null_graph"].notna()
    return {
        "study": manifest["study"],
        "network": manifest["network"],
        "references": manifest["references"],
        "reference_names": name_references(manifest["references"]),
        "versions": manifest["versions"],
        "is_finished": "last_run" in manifest,
        "objective": get_objective(snapshot),
        "trial_count": len(trials),
        "replicate_count": int(is_replicate.sum()),
        "success_count": int((trials["status"] == "ok").sum()),
        "failures": summarize_failures(snapshot),
        "parameter_values": describe_parameter_values(snapshot),
        "built_in_methods": list(BUILT_IN),
        "summary": summary,
        "min_module_stability": MIN_MODULE_STABILITY,
        "figures": draw_figures(snapshot) if summary else [],
        "consensus_scores": consensus_scores,
        "consensus_modules": convert_to_records(snapshot.consensus) if consensus_scores else [],
        "consensus_description": describe_consensus(snapshot) if consensus_scores else None,
        "significance": manifest.get("significance"),
    }


def _compute_csp_hash(text: str) -> str:
    """Return the Content-Security-Policy hash that allows an inline script or style sheet."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
