"""Where a study's outputs may be written: never over its own files, nor over anyone else's."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from kwspot.errors import InputError
from kwspot.files.paths import replacing
from kwspot.files.tables import read_table
from kwspot.study.store import DATABASE, Study
from kwspot.study.tasks import CLIPS, read_recordings
from kwspot.study.workers import PSEUDONYM
from kwspot.terms import SUBTITLE_SUFFIXES

# What our own tables and the platforms' result files call these two columns.
_HEADINGS = {
    **dict.fromkeys(["task id", "HITId", "_unit_id", "ASSIGNMENT:assignment_id"], "task"),
    **dict.fromkeys(["worker id", "ASSIGNMENT:worker_id"], "worker"),
}


def check_destination(study: Study, path: Path) -> None:
    """Refuse the study's database, its clips, its recordings, subtitles and files of answers."""
    target, home = path.resolve(), study.folder.resolve()
    sources = (Path(file) for file in read_recordings(study)["path"])
    if (
        target.is_relative_to(home / CLIPS)
        or (target.parent == home and target.name.startswith(DATABASE))
        or (target.is_file() and any(file.exists() and file.samefile(target) for file in sources))
    ):
        raise InputError(path, "the study needs this for itself. Name another place to write to.")
    if target.is_file() and target.suffix.lower() in SUBTITLE_SUFFIXES:
        raise InputError(path, "this file holds subtitles. Name another file to write.")
    check_holds_no_answers(path)


def check_holds_no_answers(path: Path) -> None:
    """Refuse a table of collected answers. One that names only pseudonyms is a study's export."""
    if not path.is_file():
        return
    try:
        table = read_table(path, required=["task", "worker"], aliases=_HEADINGS, categorical=True)
    except InputError:
        return
    if not all(map(PSEUDONYM.fullmatch, table["worker"].unique())):
        raise InputError(path, "this file holds collected answers. Name another file to write.")


@contextmanager
def output_folder(study: Study, folder: Path, kind: str) -> Iterator[Path]:
    """Yield an empty draft folder. If the block finishes, its files move into `folder`.

    They replace all that the last output of this `kind` put there, so nothing stale remains. A
    hidden list of checksums tells those files from the user's, which are never touched.
    """
    check_destination(study, folder)
    if folder.is_file():
        raise InputError(folder, f"this is a file, and {kind} output is a folder. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    listing = folder / f".kwspot-{kind}"
    with TemporaryDirectory(prefix=".draft-", dir=folder) as name:
        draft = Path(name)
        yield draft
        files = (file for file in draft.rglob("*") if file.is_file())
        new = {file.relative_to(draft).as_posix(): _checksum(file) for file in files}
        old = _read_listing(listing)
        present = [name for name in sorted(old | new) if (folder / name).exists()]
        for name in present:
            if name not in old or _checksum(folder / name) != old[name]:
                cause = "was edited after kwspot wrote it" if name in old else "is in the way"
                raise InputError(folder / name, f"this {cause}. Move it, or name another folder.")
        # In this order, the list covers every file of ours wherever the work is interrupted.
        for name in present:
            (folder / name).unlink()
        with replacing(listing) as partial:
            partial.write_text(json.dumps(new))
        for inner in {Path(name).parent for name in old} - {Path()}:
            with suppress(OSError):  # it holds something else too
                (folder / inner).rmdir()
        for inner in {Path(name).parent for name in new}:
            (folder / inner).mkdir(exist_ok=True)
        for name in new:
            (draft / name).replace(folder / name)


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _read_listing(listing: Path) -> dict[str, int]:
    try:
        listed = json.loads(listing.read_text())
    except (FileNotFoundError, ValueError):
        return {}
    return {
        name: listed[name]
        for name in listed
        if not Path(name).anchor and ".." not in Path(name).parts
    }
