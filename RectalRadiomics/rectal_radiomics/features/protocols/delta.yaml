format: rectal-radiomics-protocol
version: 1
name: delta
title: Tumour and mesorectal compartment on T2w, before and after therapy, and their rates of change
modelling: delta

# doi:10.1038/s41598-024-72916-9
extraction:
  visits: [pre, post]
  regions: [tumour, mesorectum]
  changes: true
  sets:
    - sequences: [t2w]
      setting:
        normalize: true
        resampledPixelSpacing: [1, 1, 1]
        interpolator: sitkBSpline
        # The paper gives no scale, bin width or wavelet. These are pyradiomics' usual choices for MRI.
        normalizeScale: 100
        binWidth: 5
      imageType:
        Original: {}
        Wavelet: {wavelet: coif1}
        LoG: {sigma: [0.5, 1.0, 2.0, 4.0]}
      featureClass:
        shape:
        firstorder:
        glcm:
        glrlm:
        glszm:
        gldm:
        ngtdm:
