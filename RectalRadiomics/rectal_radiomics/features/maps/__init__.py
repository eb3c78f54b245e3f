"""Feature maps: every feature of the small kernel around each voxel, as in pyradiomics' voxel-based extraction."""
