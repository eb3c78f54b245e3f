"""The module's entry. Slicer looks up its widget, logic and self-test here by name."""

from typing import Any

import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModule

from RectalRadiomicsLib.gui.module import RectalRadiomicsWidget, register
from RectalRadiomicsLib.selfTest import RectalRadiomicsTest

__all__ = ["RectalRadiomics", "RectalRadiomicsTest", "RectalRadiomicsWidget"]

HELP = """
<p>Radiomic features, a model's probability and its nomogram, from rectal MRI.</p>
<p><b>1 Images</b>: say which loaded volume is which. T2w alone is enough to start.<br>
<b>2 Segment</b>: outline the tumour (T) on three slices, and the rectum (R) and mesorectum (M) if the model
reads them. N approves, and goes on.<br>
<b>3 Predict</b>: choose a model and type the clinical values.</p>
<p><b>Cohort</b> is a worklist of many patients, and <b>Models</b> trains, tunes and validates on them.</p>
<p>Research software, not a medical device. Nothing about a patient leaves this computer.</p>
"""


class RectalRadiomics(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = "Rectal Radiomics"
        parent.categories = ["Quantification"]
        parent.dependencies = ["SegmentEditor", "Segmentations", "Sequences", "Tables", "Terminologies"]
        parent.contributors = []
        parent.helpText = HELP
        parent.acknowledgementText = "Features follow the definitions of pyradiomics. Each model names its own source."
        slicer.app.connect("startupCompleted()", register)
