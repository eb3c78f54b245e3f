"""What a loaded volume probably is, from its name and its place. The user sees every guess, and can change it."""

import re

from RectalRadiomicsLib.scene.frames import holder
from RectalRadiomicsLib.scene.origin import VISIT, dateOf, fileOf
from RectalRadiomicsLib.scene.volumes import Node

_KINDS = (
    # The first that fits decides, so look-alikes come first.
    ("", r"loc|locali[sz]er|scout|survey|mip|mpr|sub|subtr\w*|eadc|exp|exponential|calc|\w*bval\w*|hbv|mask|label|seg"),
    ("", r"sag\w*|cor|coronal|haste|ssfse|stir|tirm|flair|pdw?|ktrans"),
    ("adc", r"\w*adc|apparent diffusion"),
    ("dwi", r"\w*dwi|\w*diff\w*|resolve"),
    ("dce", r"dce|dyn\w*|twist|phase"),
    ("t2w", r"t2w?i?"),
    ("", r"c\+|\+c|gd|gad\w*|ce|contrast"),  # An enhanced T1w, of a phase that only the user knows.
    ("t1w", r"t1w?i?|vibe|lava|e?thrive"),
)
_VISITS = {"post": "post|after|restaging", "mid": "mid|during", "pre": "pre|before|baseline"}


def _words(text: str) -> str:
    return " ".join(re.findall(r"t[12](?!\d)w?i?|c\+|\+c|(?:(?!t[12](?!\d))[^\W\d_])+", text.lower()))


def _says(text: str, pattern: str) -> bool:
    return re.search(rf"(?<!\S)(?:{pattern})(?!\S)", _words(text)) is not None


def kindOf(node: Node) -> str:
    """t2w, t1w, adc, dwi or dce; empty for anything else."""
    name = holder(node).GetName()
    kind = next((kind for kind, pattern in _KINDS if _says(name, pattern)), "")
    if kind == "t1w" and (holder(node) is not node or node.IsA("vtkMRMLMultiVolumeNode")):
        return "dce"
    # "T1 post" is as likely after contrast as after treatment.
    return "" if kind == "t1w" and _says(name, "post(?! treatment)") else kind


def visitsOf(nodes: list[Node]) -> list[str]:
    """By the study dates where there are two or three, and otherwise by a word in the name or the folder."""
    dates = sorted({dateOf(node) for node in nodes} - {""})
    order = {2: ("pre", "post"), 3: ("pre", "mid", "post")}.get(len(dates), ("pre",) * len(dates))
    byDate = dict(zip(dates, order, strict=True))
    return [holder(node).GetAttribute(VISIT) or byDate.get(dateOf(node)) or _namedVisit(node) for node in nodes]


def _namedVisit(node: Node) -> str:
    path = fileOf(node)
    # In a DCE phase's name, "pre" and "post" are about the contrast.
    texts = [holder(node).GetName()] * (kindOf(node) != "dce") + ([path.parent.name] if path else [])
    return next((visit for text in texts for visit, words in _VISITS.items() if _says(text, words)), "pre")


def folderOf(node: Node) -> str:
    """The folder that a node was loaded from, without any part that only names a visit."""
    path = fileOf(node)
    visit = rf"({'|'.join(_VISITS.values())})([ _-]?treatment)?"
    return "/".join(part for part in path.parent.parts if not re.fullmatch(visit, part.lower())) if path else ""
