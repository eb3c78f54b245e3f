"""Running a command on the patient on screen, and keeping what the gate finds."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding, Refusal
from rectal_radiomics.models.model import Model
from RectalRadiomicsLib.scene.contours.findings import noteFindings
from RectalRadiomicsLib.scene.images.fingerprint import fingerprint
from RectalRadiomicsLib.scene.nodes.volumes import forget
from RectalRadiomicsLib.scene.prediction.needs import obstacles
from RectalRadiomicsLib.scene.state.patient import State
from RectalRadiomicsLib.scene.work.jobs import Steps


def require(state: State, model: Model | None) -> None:
    forget()
    found = obstacles(state, model)
    if found:
        raise InputError(" ".join(found))


def gated(state: State, command: list[object], folder: Path) -> Steps[Done]:
    """Run a command on the exported patient, and keep what the gate found, also if that stops it."""
    inputs = fingerprint(state)

    def keep(findings: Iterable[Finding]) -> None:
        if fingerprint(state) != inputs:
            raise InputError(
                "The images or contours changed while this ran, so its result was dropped", "run it again."
            )
        # A finding about no visit and no image is the model's, and is made afresh whenever the result is shown.
        ofImages = [each for each in findings if each.visit or each.kind == "visit-order"]
        plain = [replace(each, cause=each.cause.replace(f"{folder}{os.sep}", ""), file=None) for each in ofImages]
        for visit in state.imaged:
            noteFindings(visit, plain)

    try:
        done = yield command
    except Refusal as refusal:
        keep(refusal.findings)
        raise
    keep(done.findings)
    return done
