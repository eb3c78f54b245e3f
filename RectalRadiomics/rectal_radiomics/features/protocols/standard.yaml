format: rectal-radiomics-protocol
version: 1
name: standard
title: A compact set for whichever sequences, regions and visits there are
modelling: standard

extraction:
  regions: [tumour, mesorectum]
  changes: true
  sets:
    # Slices are several times thicker than pixels, so texture stays within them.
    # Signal is scaled to the pelvis around the region, which every field of view holds. The offset keeps it
    # positive, so that its rate of change means something.
    - sequences: [t2w, image]
      setting: &relative
        normalize: true
        normalizeRadius: 50
        normalizeScale: 100
        normalizeOffset: 300
        cropMargin: 10
        resampledPixelSpacing: [1, 1, 0]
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

    - sequences: [t1w, enhancement]
      setting: *relative
      featureClass: *intensity

    # ADC keeps its unit, 1e-6 mm2/s. Linear interpolation makes no value that the map did not span.
    - sequences: [adc]
      setting:
        cropMargin: 10
        resampledPixelSpacing: [1.5, 1.5, 0]
        interpolator: sitkLinear
        force2D: true
        binWidth: 25
      featureClass: *intensity
