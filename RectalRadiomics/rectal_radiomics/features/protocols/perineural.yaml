format: rectal-radiomics-protocol
version: 1
name: perineural
title: Perineural invasion, from the largest tumour slice on T2w
modelling: perineural
retest_patients: 30

# doi:10.1186/s40644-021-00408-4
# 42 histogram, 9 shape, 11 size-zone, 10 Haralick, 144 co-occurrence and 180 run-length features.
# The paper mentions no normalisation or resampling, and gives no grey-level count.
extraction:
  visits: [pre]
  sets:
    - sequences: [t2w]
      setting:
        largestSlice: true
        force2D: true
        binCount: 32
      featureClass:
        shape: [Compactness1, Compactness2, Maximum3DDiameter, MeshVolume, SphericalDisproportion, Sphericity,
          SurfaceArea, SurfaceVolumeRatio, VoxelVolume]
        firstorder: [Minimum, Maximum, Median, Mean, StandardDeviation, Variance, VoxelCount, Sum, Range,
          RootMeanSquared, MeanAbsoluteDeviation, CoefficientOfVariation, Skewness, Kurtosis, Uniformity, Energy,
          Entropy, InterquartileRange,
          5Percentile, 10Percentile, 15Percentile, 20Percentile, 25Percentile, 30Percentile, 35Percentile,
          40Percentile, 45Percentile, 50Percentile, 55Percentile, 60Percentile, 65Percentile, 70Percentile,
          75Percentile, 80Percentile, 85Percentile, 90Percentile, 95Percentile,
          Quantile0-025, Quantile0-25, Quantile0-5, Quantile0-75, Quantile0-975]
        glszm: [GrayLevelNonUniformity, SizeZoneNonUniformity, ZonePercentage, SmallAreaEmphasis, LargeAreaEmphasis,
          LowGrayLevelZoneEmphasis, HighGrayLevelZoneEmphasis, SmallAreaLowGrayLevelEmphasis,
          SmallAreaHighGrayLevelEmphasis, LargeAreaLowGrayLevelEmphasis, LargeAreaHighGrayLevelEmphasis]
      variants:
        haralick:
          setting: {weightingNorm: no_weighting}
          featureClass:
            glcm: [JointEntropy, JointEnergy, Contrast, SumSquares, SumAverage, SumVariance, SumEntropy,
              DifferenceVariance, DifferenceEntropy, Idm]
        offset1:
          setting: {step: 1, perAngle: true}
          featureClass: &directional
            glcm: [JointEnergy, JointEntropy, Contrast, ItkCorrelation, Idm, ClusterShade, ClusterProminence,
              ItkHaralickCorrelation]
            glrlm: [ShortRunEmphasis, LongRunEmphasis, GrayLevelNonUniformity, RunLengthNonUniformity,
              LowGrayLevelRunEmphasis, HighGrayLevelRunEmphasis, ShortRunLowGrayLevelEmphasis,
              ShortRunHighGrayLevelEmphasis, LongRunLowGrayLevelEmphasis, LongRunHighGrayLevelEmphasis]
        offset4:
          setting: {step: 4, perAngle: true}
          featureClass: *directional
        offset7:
          setting: {step: 7, perAngle: true}
          featureClass: *directional
