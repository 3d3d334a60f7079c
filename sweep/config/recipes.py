"""The commented study files that ship with the package."""

from pathlib import Path

from sweep.errors import InputError, describe_unknown


def list_recipes() -> dict[str, Path]:
    """Return the files of configs/ by stem. A wheel has it in the package, a checkout beside it."""
    package = Path(__file__).parents[1]
    directory = next(p for p in (package / "configs", package.parent / "configs") if p.exists())
    return {path.stem: path for path in sorted(directory.iterdir())}


def find_recipe(name: str) -> Path:
    """Return a recipe's file. Raises InputError for an unknown name."""
    recipes = list_recipes()
    if (stem := Path(name).stem) not in recipes:
        raise InputError(describe_unknown("recipe", name, recipes))
    return recipes[stem]
