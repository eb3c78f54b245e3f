format: rectal-radiomics-protocol
version: 1
name: survival
title: Five-year overall survival, from the whole tumour on T1w, T2w, ADC and DCE
modelling: survival
retest_patients: 30

# doi:10.3389/fonc.2022.779030
extraction:
  visits: [pre]
  phase_times: [15, 60, 120] # the paper's L2, L3 and L4
  sets:
    - sequences: [t2w]
      setting:
        <<: &region
          resampledPixelSpacing: [1, 1, 1]
          erosion: 1
      featureClass:
        # The paper does not define circularity, compactness, convexity or irregularity.
        shape: [MeshVolume, SurfaceArea, Sphericity, Compactness2, Convexity, Irregularity]

    # The paper names these nine and counts eight.
    - sequences: [t1w, t2w, adc, dce2, dce3, dce4, sub2, sub3, sub4]
      setting:
        <<: *region
        normalize: true
        binCount: 64
      imageType:
        Original: {}
        Wavelet: {wavelet: coif1} # the paper names no wavelet
      featureClass:
        firstorder: [Minimum, Mean, Maximum, 10Percentile, 20Percentile, 30Percentile, 40Percentile, 50Percentile,
          60Percentile, 70Percentile, 80Percentile, 90Percentile, Skewness, Kurtosis]
        glrlm: [ShortRunEmphasis, LongRunEmphasis, GrayLevelNonUniformity, RunPercentage, RunLengthNonUniformity,
          LowGrayLevelRunEmphasis, HighGrayLevelRunEmphasis]
        # The paper does not name its 22. These are pyradiomics' 24 without MCC and SumAverage, twice JointAverage.
        glcm: &glcm [Autocorrelation, ClusterProminence, ClusterShade, ClusterTendency, Contrast, Correlation,
          DifferenceAverage, DifferenceEntropy, DifferenceVariance, Id, Idm, Idmn, Idn, Imc1, Imc2, InverseVariance,
          JointAverage, JointEnergy, JointEntropy, MaximumProbability, SumEntropy, SumSquares]
      variants:
        offset2: # the same 13 directions; pyradiomics' distance 2 would be 49
          setting: {step: 2}
          featureClass: {glcm: *glcm}
