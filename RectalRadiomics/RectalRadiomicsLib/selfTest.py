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
        from RectalRadiomicsLib.scene.cohort.loading import SAMPLE_MODEL
        from RectalRadiomicsLib.scene.contours.regions import regionVolumes, segmentFor

        logic = slicer.util.getModuleLogic("RectalRadiomics")
        logic.loadSyntheticPatient()
        visit = logic.state.pre
        result = logic.predict(SAMPLE_MODEL)
        self.assertEqual(result.prediction.obstacles, ())
        self.assertAlmostEqual(float(result.row["pre_tumour_volume_ml"]), regionVolumes(visit)["tumour"])
        self.assertEqual(logic.prediction, result.prediction)

        visit.segmentation.GetSegmentation().ClearSegment(segmentFor(visit, "tumour"))
        self.assertIsNone(logic.prediction, "The result outlived its contour.")
        self.delayDisplay("Test passed")
