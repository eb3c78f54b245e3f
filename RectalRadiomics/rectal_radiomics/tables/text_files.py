"""The cells of CSV files, and text that a spreadsheet cannot mistake for a formula."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rectal_radiomics.errors import InputError

_HEAD_LINES = 30
_LONGEST_HEAD_LINE = 2**22
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")
_POINT_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?([eE][+-]?\d+)?")


def text_rows(path: Path, max_bytes: int) -> Iterator[list[str]]:
    try:
        with _opened(path) as file:
            separator = _separator(file)
            file.seek(0)
            lines = _limited(file, path, max_bytes)
            for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
                if "'" in "".join(row):
                    row = list(map(_unguarded, row))
                yield row
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text", "save it as 'CSV UTF-8' or as xlsx.", file=path) from None
    except (csv.Error, gzip.BadGzipFile, EOFError, zlib.error) as error:
        cause = f"{path} cannot be read as a table ({error})"
        raise InputError(cause, "save it again as CSV or xlsx.", file=path) from None


def _opened(path: Path) -> io.TextIOWrapper:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig", newline="")
    return path.open(encoding="utf-8-sig", newline="")


def _separator(file: io.TextIOWrapper) -> str:
    """The separator is in every line; decimal commas and lists within cells are not in the header."""
    head = [file.readline(_LONGEST_HEAD_LINE) for _ in range(_HEAD_LINES)]
    return max("\t;,|", key=lambda mark: sum(mark in line for line in head))


def _limited(file: io.TextIOWrapper, path: Path, max_bytes: int) -> Iterator[str]:
    room = max_bytes
    for line in iter(lambda: file.readline(max_bytes + 1), ""):
        room -= len(line)
        if room < 0:
            raise InputError(f"{path} is past the limit of {max_bytes >> 20} MB", "split the table.", file=path)
        yield line.rstrip(" \r\n") + "\n"


def write_text_rows(path: Path, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_guarded, headers))
        for row in rows:
            writer.writerow(map(_guarded, row))


def _guarded(cell: object) -> object:
    if isinstance(cell, str) and _could_be_formula(cell) and not _POINT_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _unguarded(cell: str) -> str:
    if cell[:1] == "'" and _could_be_formula(cell):
        return cell[1:]
    return cell


def _could_be_formula(text: str) -> bool:
    return text.lstrip("'").startswith(_FORMULA_START)
