"""What a trained model folder takes and gives, read without loading its weights."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.lists import split_names
from rectal_radiomics.names import REGIONS
from rectal_radiomics.nnunet.channels import SEQUENCES, chosen_sequences

_CHECKPOINTS = ("checkpoint_final.pth", "checkpoint_best.pth")
_CHANNEL_NAMES = {"t2w": r"t2[ _-]?(wi?|weighted)?", "t1w": r"t1[ _-]?(wi?|weighted)?", "adc": r"adc([ _-]?map)?"}


@dataclass(frozen=True)
class Network:
    """An nnU-Net v2 model folder, with its channels and labels in this product's terms.

    Attributes:
        folder: It holds ``dataset.json``, ``plans.json`` and a folder for each fold.
        checkpoint: The name of the weights' file in each of those.
        folds: The folds that were trained, whose predictions are averaged.
        sequences: The image for each channel.
        regions: The label values of each region.
        unused: The labels that are no region.
    """

    folder: Path
    checkpoint: str
    folds: tuple[str, ...]
    sequences: tuple[str, ...]
    regions: dict[str, tuple[int, ...]]
    unused: tuple[str, ...]


def read_network(folder: Path, channels: str | Sequence[str] = (), labels: str | Sequence[str] = ()) -> Network:
    """``channels`` lists a sequence for each channel, and ``labels`` pairs such as ``lesion=tumour``."""
    folder = _model_folder(folder)
    try:
        description = json.loads((folder / "dataset.json").read_text(encoding="utf-8"))
        numbered = description.get("channel_names") or description["modality"]
        names = [str(numbered[number]) for number in sorted(numbered, key=int)]
        values = _label_values(description["labels"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{folder / 'dataset.json'} does not give channels and labels as nnU-Net v2 does",
            "choose a model that was trained with version 2.",
        ) from None
    regions = _regions(values, split_names(labels))
    used = set().union(*regions.values())
    unused = tuple(name for name, numbers in values.items() if not used >= set(numbers))
    for checkpoint in _CHECKPOINTS:
        folds = sorted(path.parent.name.removeprefix("fold_") for path in folder.glob(f"fold_*/{checkpoint}"))
        if folds:
            return Network(folder, checkpoint, tuple(folds), _sequences(names, channels), regions, unused)
    raise InputError(f"{folder} has no fold with a {_CHECKPOINTS[0]}", "let the training finish, or copy it whole.")


def _model_folder(folder: Path) -> Path:
    """The folder itself, or the one model that an unzipped download holds."""
    for pattern in ("plans.json", "*/plans.json", "*/*/plans.json"):
        found = sorted(path.parent for path in folder.glob(pattern) if path.with_name("dataset.json").is_file())
        if len(found) == 1:
            return found[0].resolve()
        if found:
            raise InputError(f"{folder} holds {len(found)} models", f"choose one, such as {found[0]}.")
    raise InputError(
        f"{folder} is not an nnU-Net v2 model folder", "choose the one that holds dataset.json, plans.json and fold_0."
    )


def _label_values(labels: Mapping[str, Any]) -> dict[str, tuple[int, ...]]:
    """A label is one value, or with region-based training a list of them."""
    values = {}
    for name, numbers in labels.items():
        if name in ("background", "ignore"):
            continue
        if not isinstance(numbers, list):
            numbers = [numbers]
        values[name.strip().casefold()] = tuple(map(int, numbers))
    return values


def _regions(values: Mapping[str, tuple[int, ...]], pairs: Sequence[str]) -> dict[str, tuple[int, ...]]:
    known = ", ".join(values)
    meanings = {name: region_named(name) for name in values}
    for pair in pairs:
        name, _, meaning = map(str.strip, pair.casefold().rpartition("="))
        if name not in values or not (region_named(meaning) or meaning == "none"):
            raise InputError(
                f"'{pair}' does not pair one of the network's labels ({known}) with a region",
                "write LABEL=tumour, LABEL=mesorectum, LABEL=rectum or LABEL=none.",
            )
        meanings[name] = region_named(meaning)
    regions = {}
    for region in REGIONS:
        numbers = [values[name] for name, meaning in meanings.items() if meaning == region]
        if numbers:
            regions[region] = tuple(sorted(set().union(*numbers)))
    if not regions:
        raise InputError(
            f"None of the network's labels ({known}) is named as a tumour, mesorectum or rectum",
            f"say which is which, as in --labels {next(iter(values), 'LABEL')}=tumour.",
            kind="labels",
        )
    return regions


def _sequences(names: Sequence[str], given: str | Sequence[str]) -> tuple[str, ...]:
    if given:
        sequences = chosen_sequences(given)
    else:
        sequences = tuple(filter(None, map(_sequence_named, names)))
    if len(sequences) != len(names):
        raise InputError(
            f"The network's channels are {', '.join(names)}",
            f"give the image for each in that order as --channels, from {', '.join(SEQUENCES)}.",
            kind="channels",
        )
    return sequences


def _sequence_named(name: str) -> str | None:
    for sequence in SEQUENCES:
        if re.fullmatch(_CHANNEL_NAMES.get(sequence, sequence), name.strip().casefold()):
            return sequence
    return None
