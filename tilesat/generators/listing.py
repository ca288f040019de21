"""Which files of a folder are instances, and what the files made from them are called."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tilesat.errors import InputError
from tilesat.generators.manifest import EVIDENCE, MANIFEST


def instance_files(folder: Path) -> list[Path]:
    """Return the instances that lie directly in a folder, in order."""
    files = [path for path in sorted(folder.iterdir()) if path.is_file()]
    return [path for path in files if is_instance_name(path.relative_to(folder))]


def is_instance_name(name: Path) -> bool:
    """Say whether a file is to be taken for an instance, by its name within a folder."""
    is_hidden = any(part.startswith(".") for part in name.parts)
    if is_hidden or is_companion(name):
        return False
    uncompressed = name.name.lower().removesuffix(".gz").removesuffix(".xz")
    return uncompressed.endswith((".json", ".txt", ".dlx"))


def is_companion(path: Path) -> bool:
    """Say whether a file is a manifest, a saved tiling or evidence, which lie among instances."""
    return path.name == MANIFEST or path.name.endswith(".tiling.json") or EVIDENCE in path.name


def short_names(files: Iterable[Path]) -> dict[Path, str]:
    """Return a name of its own for each file of a folder: without its ending, where that will do.

    >>> list(short_names(map(Path, ["a.json", "b.json", "b.txt"])).values())
    ['a', 'b.json', 'b.txt']
    """
    paths = list(files)
    taken = Counter(name for path in paths for name in {path.stem, path.name})
    return {path: path.stem if taken[path.stem] == 1 else path.name for path in paths}


def no_instances_in(folder: Path) -> InputError:
    """Return the error for a folder that has no instance."""
    return InputError(f"the folder {folder} holds no .json, .txt or .dlx files")
