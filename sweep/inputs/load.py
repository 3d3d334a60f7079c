"""From settings, or a Python object, to a cleaned network."""

import os
from collections.abc import Callable
from pathlib import Path

from algorithms.graph import list_edges
from algorithms.synthetic import planted_scale_free
from sweep.config.network import NetworkSettings, SyntheticSettings, Url
from sweep.errors import InputError
from sweep.inputs import files, graphfiles
from sweep.inputs.clean import clean_edges
from sweep.inputs.download import download_file
from sweep.inputs.edgelist import read_table_network
from sweep.inputs.network import Network, RawEdges
from sweep.inputs.objects import make_index_names, read_object
from sweep.inputs.presets import PRESETS
from sweep.inputs.sif import read_sif

_READERS: dict[str, Callable[[Path, NetworkSettings], RawEdges]] = {
    **graphfiles.READERS,
    "sif": read_sif,
}
_SUFFIXES = graphfiles.FORMATS_BY_SUFFIX | {".sif": "sif"}
# Several of these are text, and would pass for an edge list with the wrong edges.
_OTHER_SUFFIXES = ".dot .gaf .gmt .json .obo .ods .tar .xls .xml"
# The formats that each key has an effect on.
_FILTERS = {
    "channel": ("string",),
    "physical": tuple(preset.format for preset in PRESETS if preset.exclusions),
    "species": tuple(preset.format for preset in PRESETS if preset.taxon),
    "ids": tuple(preset.format for preset in PRESETS if len(preset.ids) > 1),
}


def load_network(settings: NetworkSettings, source: object = None) -> Network:
    """Read and clean the source if one is given, else the settings' path, else their synthetic."""
    source = settings.path if source is None else source
    if isinstance(source, Url):
        raw = _read_file(download_file(source, settings.sha256 or ""), settings)
    elif isinstance(source, str | os.PathLike):
        raw = _read_file(Path(source).expanduser(), settings)
    elif source is not None:
        raw = read_object(source, settings)
    elif settings.synthetic:
        raw = _generate_edges(settings.synthetic)
    else:
        raise InputError("no network is given. Pass --network FILE, or set path under [network].")
    _reject_inapplicable_filters(raw, settings)
    return clean_edges(raw, settings)


def _read_file(path: Path, settings: NetworkSettings) -> RawEdges:
    if {"http:", "https:"}.intersection(path.parts):
        raise InputError("a URL needs a checksum. Set path and sha256 under [network].")
    raw = _READERS.get(_detect_format(path, settings.format), read_table_network)(path, settings)
    raw.checksum = files.compute_checksum(path)
    if settings.sha256 not in (None, raw.checksum):
        raw.report.warnings.append(f"{path.name} is not the file that the study's sha256 names.")
    return raw


def _detect_format(path: Path, requested: str | None) -> str:
    suffix = files.get_format_suffix(path)
    if not requested and suffix in _OTHER_SUFFIXES.split():
        raise InputError(
            f"{path.name}: {suffix} files are not read as networks. Give an edge list, with two "
            "protein names a row, or set format to what the file holds."
        )
    return requested or _SUFFIXES.get(suffix, "edgelist")


def _reject_inapplicable_filters(raw: RawEdges, settings: NetworkSettings) -> None:
    if settings.sheet is not None and raw.report.sheet is None:
        raise InputError(f"sheet applies to workbooks, and {raw.origin} is none. Remove it.")
    for key, formats in _FILTERS.items():
        if getattr(settings, key) is not None and raw.report.format not in formats:
            raise InputError(
                f"{key} applies to the formats {', '.join(formats)}, and {raw.origin} is in none "
                "of them. Remove that setting."
            )


def _generate_edges(settings: SyntheticSettings) -> RawEdges:
    graph, _ = planted_scale_free(**settings.model_dump())
    source, target, _ = list_edges(graph)
    names = [f"P{name}" for name in make_index_names(settings.nodes)]
    origin = (
        f"synthetic scale-free network with {settings.modules} planted modules "
        f"(seed {settings.seed})"
    )
    return RawEdges(origin, names, source, target)
