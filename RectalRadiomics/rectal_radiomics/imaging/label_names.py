"""The names that Slicer and MITK store for the labels of a segmentation file."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from xml.etree import ElementTree

_MITK_GROUPS = "org.mitk.multilabel.segmentation.labelgroups"
_MITK_DEFAULT_NAME = re.compile(r"(new )?label ?\d*", re.IGNORECASE)


@dataclass(frozen=True)
class Label:
    """Which voxels a name stands for."""

    name: str
    layer: int
    value: int


def stored_labels(fields: dict[str, str], layers: int) -> list[Label]:
    """The labels that a header names; none for a plain label map. A header that cannot be read raises ValueError."""
    try:
        mitk = _mitk_labels(fields) or _early_mitk_labels(fields)
    except (LookupError, TypeError, AttributeError, ElementTree.ParseError) as error:
        raise ValueError from error
    if layers == 1 and all(_MITK_DEFAULT_NAME.fullmatch(label.name) for label in mitk):
        mitk = []  # "Label 1" says no more than its number
    return _slicer_labels(fields, layers) or mitk


def _slicer_labels(fields: dict[str, str], layers: int) -> list[Label]:
    described = defaultdict(set)
    for key in fields:
        match = re.fullmatch(r"Segment(\d+)_(ID|Name|Layer|LabelValue)", key)
        if match:
            described[int(match[1])].add(match[2])
    if len(set(map(frozenset, described.values()))) > 1:  # One segment has lost a field that the others have.
        raise ValueError
    labels = []
    for number in sorted(described):
        # Before Slicer 4.11 each segment had a layer to itself, and the header gave neither field.
        if layers > 1:
            layer, value = number, 1
        else:
            layer, value = 0, number + 1
        layer = int(fields.get(f"Segment{number}_Layer", layer))
        value = int(fields.get(f"Segment{number}_LabelValue", value))
        labels.append(Label(fields.get(f"Segment{number}_Name", ""), layer, value))
    return labels


def _mitk_labels(fields: dict[str, str]) -> list[Label]:
    """Since 2023, MITK writes a JSON list with a group for each layer."""
    labels = []
    for layer, group in enumerate(json.loads(fields.get(_MITK_GROUPS, "[]"))):
        for label in group.get("labels") or ():
            labels.append(Label(str(label["name"]), layer, int(label["value"])))
    return [label for label in labels if label.value]


def _early_mitk_labels(fields: dict[str, str]) -> list[Label]:
    """Before that it wrote a piece of XML for each label, the background included."""
    labels = []
    for key, text in fields.items():
        match = re.fullmatch(r"org\.mitk\.label_(\d+)_\d+", key)
        if match:
            properties = {each.attrib["key"]: each[0] for each in ElementTree.fromstring(text).iter("property")}
            name, value = properties["name"].attrib["value"], properties["value"].attrib["value"]
            labels.append(Label(name, int(match[1]), int(value)))
    return [label for label in labels if label.value]
