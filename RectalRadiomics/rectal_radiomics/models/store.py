"""Reading and writing model files, and the models that ship with the product."""

import json
import re
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Protocol, load_protocol, shipped_protocols
from rectal_radiomics.files import StrPath, write_text
from rectal_radiomics.models.model import FORMAT_VERSION, Model

MAX_BYTES = 50 * 2**20
_SHIPPED = Path(__file__).with_name("shipped")
_STATUS_ORDER = ("ready", "unproven", "demonstration", "needs tuning")


def load_model(name_or_path: StrPath) -> Model:
    """A shipped model by name, a model file, or the folder that ``train`` or ``tune`` wrote."""
    shipped = {path.stem: path for path in sorted(_SHIPPED.glob("*.json"))}
    path = Path(name_or_path)
    if (path / "model.json").is_file():
        if str(name_or_path) in shipped:
            raise InputError(
                f"'{name_or_path}' is both a stored model and a folder here",
                f"write {path / 'model.json'} for the folder's model, or run from another folder for the stored one.",
            )
        path /= "model.json"
    elif not path.is_file():
        if str(name_or_path) not in shipped:
            raise InputError(
                f"There is no model '{name_or_path}'", f"give a model file or one of {', '.join(shipped)}."
            )
        path = shipped[str(name_or_path)]
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the {MAX_BYTES >> 20} MB that a model may be", "choose a model.json.")
    return parse_model(path.read_bytes(), str(path))


def parse_model(content: str | bytes, source: str) -> Model:
    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        merged = dict(pairs)
        if len(merged) < len(pairs):
            keys = [key for key, _ in pairs]
            raise InputError(f"{source} gives '{max(merged, key=keys.count)}' twice in one place", "keep one.")
        return merged

    try:
        document = json.loads(content, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not JSON ({error})", "correct it, or choose a model.json.") from None
    if not isinstance(document, dict) or document.get("format") != "rectal-radiomics-model":
        raise InputError(f'{source} lacks "format": "rectal-radiomics-model"', "add it, or choose a model.json.")
    version = document.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{source} has model format {version}, which is newer than this program", "update RectalRadiomics."
        )
    return Model.parse(document, source)


def save_model(model: Model, path: StrPath) -> None:
    unused = {name for name, value in model if value in ((), {}) and name != "terms"}
    spread = model.model_dump_json(indent=1, exclude_none=True, exclude=unused)
    # Lists of numbers go on one line. JSON text has no raw line break, so no string can match.
    compact = re.sub(
        r"\[\n[\s\d.,eE+\-\[\]]*\](?=,?\n)",
        lambda found: " ".join(found[0].split()).replace("[ ", "[").replace(" ]", "]"),
        spread,
    )
    write_text(Path(path), compact + "\n")


def shipped_models() -> list[Model]:
    found = [load_model(path) for path in _SHIPPED.glob("*.json")]
    return sorted(found, key=lambda model: (_STATUS_ORDER.index(model.status), model.name))


def protocol_of(name_or_path: StrPath) -> Protocol:
    """A protocol, or the one inside a model, so that a new cohort can be extracted as that model's was."""
    path = Path(name_or_path)
    is_model = (_SHIPPED / f"{path.name}.json").is_file() or (path / "model.json").is_file()
    if path.suffix.lower() == ".json" and path.is_file():
        with path.open("rb") as file:
            is_model = b"rectal-radiomics-model" in file.read(MAX_BYTES)
    if str(name_or_path) in shipped_protocols() or not is_model:
        return load_protocol(name_or_path)
    model = load_model(name_or_path)
    if model.extraction is None:
        raise InputError(f"The model '{model.name}' holds no extraction protocol", "give a protocol's name or file.")
    return Protocol(name=model.protocol or model.name, extraction=model.extraction)
