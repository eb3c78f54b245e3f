"""The self-test behind "Reload and Test"."""

import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleTest

from RectalRadiomicsLib.packages import installPackages, missingPackages


class RectalRadiomicsTest(ScriptedLoadableModuleTest):
    def setUp(self) -> None:
        slicer.mrmlScene.Clear()
        installPackages()
        if missingPackages():
            self.skipTest("The extra Python packages are not installed.")

    def test_syntheticPatient(self) -> None:
        from RectalRadiomicsLib.scene.contours import readySegmentation, regionVolumes, segmentFor
        from RectalRadiomicsLib.scene.loading import SAMPLE_MODEL
        from RectalRadiomicsLib.scene.logic import RectalRadiomicsLogic

        logic = RectalRadiomicsLogic()
        logic.loadSyntheticPatient()
        result = logic.predict(SAMPLE_MODEL)
        self.assertEqual(result.prediction.obstacles, ())
        self.assertAlmostEqual(float(result.row["pre_tumour_volume_ml"]), regionVolumes(logic.state, "pre")["tumour"])
        self.assertEqual(logic.prediction, result.prediction)

        readySegmentation(logic.state, "pre").GetSegmentation().ClearSegment(segmentFor(logic.state, "pre", "tumour"))
        self.assertIsNone(logic.prediction, "The result outlived its contour.")
        self.delayDisplay("Test passed")
