"""The commands. Each imports what it needs, so that `--help` is instant."""

import atexit
import gc
import io
import logging
import os
import sys
import tomllib
import warnings
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import sweep
from sweep.config.recipes import find_recipe, list_recipes
from sweep.errors import InputError, SweepWarning
from sweep.log import log_to_console

logger = logging.getLogger(__name__)

app = typer.Typer(
    help="Find modules in protein interaction networks by sweeping clustering parameters.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

NetworkFile = Annotated[Path, Argument(metavar="NETWORK", help="A network file.")]
StoreDirectory = Annotated[
    Path, Argument(metavar="DIR", help="A directory that `sweep run` wrote.")
]
References = Annotated[
    list[Path] | None,
    Option("--reference", help="Score against this file too. An OBO file follows its GAF."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Settings = Annotated[
    list[str] | None,
    Argument(metavar="[KEY=VALUE]...", help="Settings, such as components=largest."),
]


@app.command()
def run(
    study: Annotated[
        Path, Argument(metavar="STUDY.toml|NETWORK", help="A network gets the default study.")
    ],
    out: Annotated[Path | None, Option(help="The result store.  [default: runs/NAME]")] = None,
    network: Annotated[Path | None, Option(help="Use this file as the study's network.")] = None,
    references: References = None,
    backend: Annotated[
        Literal["auto", "local", "ray"], Option(help="Threads, Ray, or whichever ends first.")
    ] = "auto",
    address: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Join this Ray cluster.")
    ] = None,
    workers: Annotated[int | None, Option(help="How many.  [default: one a core]")] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only estimate the time, memory and store size.")
    ] = False,
) -> None:
    """Run a study. Running again resumes it."""
    from sweep.cli.interrupt import exit_on_interrupt
    from sweep.cli.printing import print_record
    from sweep.cli.summary import print_summary

    options: dict[str, Any] = {
        "network": network,
        "references": references or (),
        "workers": workers,
    }
    with exit_on_interrupt(resumable=not dry_run):
        if dry_run:
            print_record(sweep.estimate(study, **options), as_json=False)
            return
        results = sweep.run(study, out, backend=backend, address=address, **options)
    print_summary(results.snapshot)
    if results.manifest["last_run"]["failed"]:
        raise typer.Exit(1)


@app.command()
def cluster(
    network: NetworkFile,
    settings: Settings = None,
    method: Annotated[str, Option(help="A method's name, or module:object.")] = "admsc",
) -> None:
    """Cluster a network once, and print each protein's module as TSV."""
    from sweep.cli.interrupt import exit_on_interrupt
    from sweep.files import write_tsv
    from sweep.runner.standalone import cluster_network

    with exit_on_interrupt(resumable=False):
        names, labels = cluster_network(network, method, _parse_settings(settings))
    write_tsv(sys.stdout, [("protein", "module"), *zip(names, labels.tolist(), strict=True)])


@app.command()
def inspect(
    network: NetworkFile,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Show what is read from a network file, and what is dropped."""
    from sweep.cli.printing import print_record
    from sweep.config.network import NetworkSettings
    from sweep.inputs import load_network

    summary = load_network(
        NetworkSettings.parse(_parse_settings(settings) | {"path": network})
    ).summary()
    print_record(summary, as_json=as_json)


@app.command()
def score(
    network: NetworkFile,
    modules: Annotated[Path, Argument(help="A module a line, GMT, or protein and module columns.")],
    settings: Settings = None,
    references: References = None,
    as_json: AsJson = False,
) -> None:
    """Score any tool's modules, overlapping or not.

    If their columns are not recognised, name the group's and the members':
    'module_columns=["cluster", "gene"]'.
    """
    from sweep.cli.printing import print_record
    from sweep.runner.standalone import score_module_file

    scores = score_module_file(network, modules, references or (), _parse_settings(settings))
    print_record(scores, as_json=as_json)


@app.command()
def show(store: StoreDirectory) -> None:
    """Show a store's best trials."""
    from sweep.cli.summary import print_summary

    print_summary(sweep.load(store).snapshot)


@app.command()
def report(
    store: StoreDirectory,
    output: Annotated[
        Path | None, Option("--output", "-o", help="[default: DIR/report.html]")
    ] = None,
) -> None:
    """Write a store's results as one HTML file, and print its path."""
    print(sweep.load(store).report(output))


@app.command()
def export(
    store: StoreDirectory,
    file_format: Annotated[
        str, Option("--format", metavar="FORMAT", help="tsv, gmt, or graphml for Cytoscape.")
    ] = "tsv",
    trial: Annotated[str | None, Option(metavar="ID", help="[default: the best trial]")] = None,
    consensus: Annotated[bool, Option("--consensus", help="The pooled modules instead.")] = False,
    output: Annotated[Path | None, Option("--output", "-o", help="[default: stdout]")] = None,
) -> None:
    """Write a trial's modules, or the consensus, for other tools."""
    sweep.load(store).export(output or sys.stdout, file_format, trial, consensus=consensus)


@app.command()
def init(
    name: Annotated[str, Argument(metavar="[RECIPE]", help=", ".join(list_recipes()))] = "grid",
) -> None:
    """Print a commented study file to start from."""
    print(find_recipe(name).read_text("utf-8"), end="")


def _parse_settings(settings: list[str] | None) -> dict[str, Any]:
    """Read each value as the study file would, where a bare word is text."""
    parsed = {}
    for setting in settings or ():
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"{setting!r} is not a setting. Write KEY=VALUE, such as k=33.")
        try:
            parsed[key] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            parsed[key] = text
    return parsed


def main() -> None:
    """Run the command line."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # workers are the parallelism; BLAS needs no threads
    # Looking for cycles among the libraries' objects, on import and at exit, is slow.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        with log_to_console(), warnings.catch_warnings(action="always", category=SweepWarning):
            warnings.showwarning = lambda message, *_, **__: logger.warning(message)
            try:
                app(prog_name="sweep")
            finally:
                sys.stdout.flush()  # so that a full device is reported below
    except (InputError, OSError, MemoryError) as error:
        if isinstance(error, OSError):
            sys.stdout = io.StringIO()  # else the interpreter flushes it again at exit
        print(f"error: {str(error) or 'out of memory.'}", file=sys.stderr)
        sys.exit(2)
