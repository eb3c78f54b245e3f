format: rectal-radiomics-protocol
version: 1
name: response
title: Complete response, from the whole tumour on T2w under Moddicom's LoG
modelling: response

# "Local tuning of radiomics-based model for predicting pathological response to neoadjuvant chemoradiotherapy in
# locally advanced rectal cancer". Like Moddicom, it neither normalises nor resamples.
extraction:
  visits: [pre]
  sets:
    - sequences: [t2w]
      setting:
        force2D: true
        perSlice: true
        binCount: 100
      imageType:
        ModdicomLoG:
          sigma: [0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0]
      featureClass:
        shape:
        firstorder: [Mean, Variance, Skewness, Kurtosis, Median, Minimum, 10Percentile, 90Percentile, Maximum,
          InterquartileRange, Range, MeanAbsoluteDeviation, RobustMeanAbsoluteDeviation, Energy, RootMeanSquared]
        glcm: [Autocorrelation, ClusterProminence, ClusterShade, ClusterTendency, Contrast, Correlation,
          DifferenceAverage, DifferenceEntropy, DifferenceVariance, Id, Idm, Idmn, Idn, Imc1, Imc2, InverseVariance,
          JointAverage, JointEnergy, JointEntropy, MaximumProbability, SumAverage, SumEntropy, SumSquares, SumVariance]
        glrlm:
        glszm:
      variants:
        merged: # each slice's four angles in one matrix
          setting: {weightingNorm: no_weighting}
          featureClass: {glrlm: []}
        # Moddicom's two binned entropies. The paper does not say which it used; the shipped models take the first.
        bins25:
          setting: {binCount: 25}
          featureClass: {firstorder: [NaturalEntropy]}
        bins500:
          setting: {binCount: 500}
          featureClass: {firstorder: [Entropy, Uniformity]}
