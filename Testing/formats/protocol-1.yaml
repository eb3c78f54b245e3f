format: rectal-radiomics-protocol
version: 1
name: stored
title: A protocol as format 1 stores it
retest_patients: 0
modelling: standard
extraction:
  visits: [pre, post]
  regions: [tumour]
  changes: true
  sets:
    - sequences: [t2w]
      setting: {normalize: true, normalizeRadius: 50, normalizeScale: 100, binWidth: 5, force2D: true}
      featureClass: {shape: [VoxelVolume], firstorder: [Mean, Skewness], glcm: [Contrast]}
      variants:
        offset3: {setting: {step: 3}, featureClass: {glcm: [Contrast]}}
