"""Whether a run may write to a directory. Nothing here changes a file."""

import json
from contextlib import suppress

from algorithms.arrays import Graph
from algorithms.graph import list_edges
from sweep.errors import InputError
from sweep.inputs import Network
from sweep.store.parquet import read_table
from sweep.store.reader import Store
from sweep.store.schema import restore_graph


def validate_directory(store: Store) -> None:
    """Raise InputError unless the directory is missing, empty, or a store that can be written."""
    is_store = store.find_manifest() or (store.has_parts() and not _is_json(store))
    if not is_store and any(store.directory.glob("[!.]*")):
        raise InputError(f"{store.directory} holds files but is not a store. Choose another --out.")
    for table in store.tables:
        if table.directory.is_symlink():
            raise InputError(
                f"{table.directory} is a symbolic link, so it cannot be replaced atomically. "
                "Move its content into the store, and link the whole store instead."
            )


def _is_json(store: Store) -> bool:
    """Tell another program's study.json from a missing or truncated one."""
    with suppress(FileNotFoundError, ValueError):
        json.loads(store.manifest_file.read_bytes())
        return True
    return False


def validate_network(store: Store, network: Network) -> None:
    """Raise InputError unless the store is new or holds results for network."""
    manifest = store.find_manifest()
    if manifest["network"]["digest"] == network.digest if manifest else not store.has_parts():
        return
    try:
        names = read_table(store.nodes_file)["name"].to_pylist()
        graph = restore_graph(names, read_table(store.edges_file))
    except FileNotFoundError, InputError:
        if not manifest:
            raise InputError(
                f"{store.directory} lacks both a valid study.json and its network's files, so its "
                "trials cannot be matched to a network. Restore either, or choose another --out."
            ) from None
        differences = manifest["network"]["origin"]
    else:
        if not (differences := _describe_differences(names, graph, network)):
            return
    raise InputError(
        f"{store.directory} holds results for another network ({differences}). "
        "Choose another --out, or restore the file."
    )


def _describe_differences(names: list[str], graph: Graph, network: Network) -> str:
    """Count each kind of difference between a stored graph and network, with an example."""
    old, new = _name_edges(names, graph), _name_edges(network.names, network.graph)
    changes = {
        "edges added": new.keys() - old.keys(),
        "edges removed": old.keys() - new.keys(),
        "weights changed": {edge for edge in old.keys() & new.keys() if old[edge] != new[edge]},
        "proteins added": set(network.names) - set(names),
        "proteins removed": set(names) - set(network.names),
    }
    return "; ".join(
        f"{kind}: {len(items):,}, such as {min(items)}" for kind, items in changes.items() if items
    )


def _name_edges(names: list[str], graph: Graph) -> dict[str, float]:
    rows = zip(*(column.tolist() for column in list_edges(graph)), strict=True)
    return {f"{names[source]} - {names[target]}": weight for source, target, weight in rows}
