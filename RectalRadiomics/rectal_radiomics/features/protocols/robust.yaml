format: rectal-radiomics-protocol
version: 1
name: robust
title: A compact set that changes little between scanners, for whichever sequences, regions and visits there are
modelling: standard

# The features of `standard`, after taking out what the scanner adds.
extraction:
  regions: [tumour, mesorectum]
  changes: true
  sets:
    - sequences: [t2w, image]
      setting: &corrected
        biasCorrection: 50
        <<: &relative
          normalize: true
          normalizeRadius: 50
          normalizeScale: 100
          normalizeOffset: 300
          cropMargin: 10
          commonResolution: 1.5
          resampledPixelSpacing: [1.5, 1.5, 0]
          force2D: true
          binWidth: 5
      featureClass:
        shape: [MeshVolume, SurfaceVolumeRatio, Sphericity, Maximum3DDiameter, Elongation]
        <<: &intensity
          firstorder: [Mean, Median, 10Percentile, 90Percentile, InterquartileRange, Skewness, Kurtosis, Entropy]
          glcm: [Contrast, Correlation, Idm, JointEntropy, ClusterProminence]
          glrlm: [RunPercentage, RunEntropy]
          glszm: [ZonePercentage, SmallAreaEmphasis]
          ngtdm: [Contrast]

    - sequences: [t1w]
      setting: *corrected
      featureClass: *intensity

    # A difference of two images is near 0 in most tissues, which leaves too little to estimate shading from.
    - sequences: [enhancement]
      setting: *relative
      featureClass: *intensity

    # ADC is a ratio of signals, so it has no shading, and it keeps its unit, 1e-6 mm2/s.
    - sequences: [adc]
      setting:
        cropMargin: 10
        commonResolution: 1.5
        resampledPixelSpacing: [1.5, 1.5, 0]
        interpolator: sitkLinear
        force2D: true
        binWidth: 25
      featureClass: *intensity
