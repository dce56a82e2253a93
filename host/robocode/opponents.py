"""Finding an opponent's files, so that Robocode is given those and need not index the rest."""

import difflib
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from bnnbot.golden.errors import BnnbotError


def copy_opponent(name: str, folders: Sequence[Path], destination: Path) -> None:
    """Copy each jar or loose package in `folders` that holds the robot, in any version."""
    classes = [entry for folder in folders for entry in _classes(folder)]
    wanted = name.partition(" ")[0]
    sources = {source for found, source in classes if found == wanted}
    if not sources:
        names = sorted({found for found, _ in classes})
        close = [found for found in names if found.lower().endswith(f".{wanted.lower()}")]
        close = close or difflib.get_close_matches(wanted, names, 1, 0.8)
        hint = f"did you mean {close[0]}?" if close else "try sample.Walls, or add --robots DIR"
        raise BnnbotError(f"there is no robot named {name!r}: {hint}")
    for source in sources:
        if source.is_dir():
            shutil.copytree(source, destination / source.name, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, destination / source.name)


def _classes(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each class in a folder of robots, with the jar or the top package that it comes in."""
    for source in sorted(folder.iterdir()):
        if source.is_dir():
            files = [path.relative_to(folder).as_posix() for path in source.rglob("*.class")]
        elif source.suffix.lower() == ".jar" and zipfile.is_zipfile(source):
            with zipfile.ZipFile(source) as jar:
                files = jar.namelist()
        else:
            continue
        for file in map(PurePosixPath, files):
            if file.suffix == ".class" and "$" not in file.name:
                yield ".".join(file.with_suffix("").parts), source
