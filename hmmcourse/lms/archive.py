"""Reads zips within limits, under names that cannot leave their folder."""

import io
import re
import stat
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from bs4 import UnicodeDammit

from hmmcourse.errors import CourseError

MOST_MEMBERS = 100_000
LARGEST_DOWNLOAD_MB = 4_000
MOST_FILES_EACH = 2_000
LARGEST_EACH_MB = 100
DEEPEST_ZIP = 2
DEEPEST_FOLDER = 12
LONGEST_NAME_BYTES = 120

UTF8_FLAG = 0x800
ENCRYPTED_FLAG = 0x1
CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "Thumbs.db", "desktop.ini"}
DAMAGED = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class TooLarge(Exception):
    """One student's files are past the limits."""


def open_download(path: Path) -> ZipFile:
    """The zip from the LMS. Its limits are checked on its index, before anything is unpacked."""
    try:
        archive = ZipFile(path)
    except DAMAGED as error:
        raise CourseError(
            f"{path} is not a whole zip file ({error}). Download it again."
        ) from error
    members = archive.infolist()
    megabytes = sum(member.file_size for member in members) / 10**6
    if len(members) > MOST_MEMBERS or megabytes > LARGEST_DOWNLOAD_MB:
        archive.close()
        raise CourseError(
            f"{path} holds {len(members):,} files and {megabytes:,.0f} MB. The limits are "
            f"{MOST_MEMBERS:,} files and {LARGEST_DOWNLOAD_MB:,} MB: download the class in parts."
        )
    return archive


def files_of(archive: ZipFile) -> Iterator[tuple[str, ZipInfo]]:
    """Each file with its name as it was typed, whatever system packed it."""
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & UTF8_FLAG and not name.isascii():
            # A Mac writes UTF-8 without saying so.
            decoded = UnicodeDammit(name.encode("cp437"), user_encodings=["utf-8", "cp850"])
            name = decoded.unicode_markup or name
        name = unicodedata.normalize("NFC", name).replace("\\", "/")
        if not name.endswith("/") and not CLUTTER.intersection(name.split("/")):
            yield name, member


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") and part.strip(".") for part in name.split("/"))


def portable(name: str) -> str:
    """One part of a path, as every file system takes it."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*/\\]', "_", name).strip(" .") or "_"
    if len(name.encode()) > LONGEST_NAME_BYTES:
        start = name.encode()[: LONGEST_NAME_BYTES - 40].decode(errors="ignore")
        name = start + name[-10:]
    return "_" + name if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name) else name


@dataclass
class Unpacked:
    """One student's files, their own zips opened."""

    files: dict[PurePosixPath, bytes] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    """What could not be taken, and why."""
    _taken: dict[str, bool] = field(default_factory=dict)
    _size: int = 0
    _count: int = 0

    def add(
        self, archive: ZipFile, members: Iterable[tuple[str, ZipInfo]], zips: tuple[str, ...] = ()
    ) -> None:
        """Takes these members. Raises TooLarge before it reads more than the limits allow."""
        members = [(name, member) for name, member in members if not is_hidden(name)]
        self._count += len(members)
        self._size += sum(member.file_size for _, member in members)
        if self._count > MOST_FILES_EACH or self._size > LARGEST_EACH_MB * 10**6:
            raise TooLarge(f"over the limit of {MOST_FILES_EACH:,} files or {LARGEST_EACH_MB} MB")
        for name, member in members:
            try:
                self._add_file(name, _read(archive, name, member), zips)
            except DAMAGED as error:
                self.skipped.append(f"{portable(name)} ({error})")

    def _add_file(self, name: str, data: bytes, zips: tuple[str, ...]) -> None:
        path = PurePosixPath(*zips, *(portable(part) for part in PurePosixPath(name).parts))
        # A notebook's name on a zip is a renamed zip.
        if path.suffix.lower() in (".zip", ".ipynb") and data.startswith(b"PK\x03\x04"):
            try:
                if len(zips) >= DEEPEST_ZIP:
                    raise ValueError(f"zips are opened only {DEEPEST_ZIP} deep")
                with ZipFile(io.BytesIO(data)) as inner:
                    self.add(inner, files_of(inner), (*zips, portable(path.stem)))
                return
            except DAMAGED as error:
                self.skipped.append(f"{path.name} ({error})")
        self.keep(path, data)

    def keep(self, path: PurePosixPath, data: bytes) -> None:
        """Stores a file under a name that no other file or folder has, in any letter case."""
        free = PurePosixPath()
        for position, part in enumerate(path.parts, 1):
            is_folder, name, copy = position < len(path.parts), PurePosixPath(part), 1
            while (key := str(free / part).casefold()) in self._taken:
                if is_folder and self._taken[key]:
                    break
                copy += 1
                part = f"{name.stem} ({copy}){name.suffix}"
            self._taken[key] = is_folder
            free /= part
        self.files[free] = data


def _read(archive: ZipFile, name: str, member: ZipInfo) -> bytes:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or stat.S_ISLNK(member.external_attr >> 16):
        raise ValueError("it points outside its folder")
    if not 0 < len(path.parts) <= DEEPEST_FOLDER:
        raise ValueError(f"folders are opened only {DEEPEST_FOLDER} deep")
    if member.flag_bits & ENCRYPTED_FLAG:
        raise ValueError("it needs a password")
    # Python unpacks the other methods without a bound, whatever size the index declares.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("it is not packed by zip's ordinary method")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)
