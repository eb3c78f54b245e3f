"""The small file beside a table that keeps what its owner has said about its columns."""

import tomllib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import write_text
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.questions import Answer, answers_path

_LISTS = ("missing", "event")


def read_answers(table: Path) -> dict[str, Declaration]:
    """By column; empty where the table has no answers file."""
    path = answers_path(table)
    return parse_answers(_text(path), str(path))


def parse_answers(text: str, source: str) -> dict[str, Declaration]:
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        remedy = 'write each answer once, as in "length".unit = "mm".'
        raise InputError(f"{source} cannot be read ({error})", remedy) from None
    answers = {}
    for column, fields in content.items():
        if isinstance(fields, dict):
            fields = {key: _as_list(key, value) for key, value in fields.items()}
        answers[column] = Declaration.parse(fields, f"'{column}' in {source}").updated(column=column)
    return answers


def save_answers(table: Path, answers: Iterable[Answer]) -> Path:
    """Add these answers to the table's file, in place of earlier ones to the same questions. Returns that file."""
    path = answers_path(table)
    lines = _text(path).splitlines()
    for answer in _merged(answers):
        start = replace(answer, value="").line.removesuffix('""')
        lines = [line for line in lines if not line.startswith(start)]
        # Below a [section], a line would belong to that section's column.
        sections = [number for number, line in enumerate(lines) if line.startswith("[")]
        lines.insert(min(sections, default=len(lines)), answer.line)
    text = "\n".join(lines) + "\n"
    parse_answers(text, str(path))
    write_text(path, text)
    return path


def _merged(answers: Iterable[Answer]) -> list[Answer]:
    """Several choices for one question make one line."""
    merged: dict[tuple[str, str, str | None], Answer] = {}
    for answer in answers:
        question = (answer.column, answer.key, answer.code)
        earlier = merged.get(question)
        if earlier and isinstance(answer.value, tuple):
            answer = replace(answer, value=(*earlier.value, *answer.value))
        merged[question] = answer
    return list(merged.values())


def _as_list(key: str, value: object) -> object:
    if key in _LISTS and not isinstance(value, list):
        return [value]
    return value


def _text(path: Path) -> str:
    if not path.is_file():
        return ""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text", "save it as UTF-8.", file=path) from None
