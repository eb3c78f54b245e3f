format: rectal-radiomics-protocol
version: 1
name: nodes
title: Node metastasis after therapy, from the largest tumour slice on four sequences
modelling: nodes

# doi:10.3389/fonc.2020.00604
# The paper lists its features only in a supplement. All settings but the slice are our choices.
extraction:
  visits: [post]
  phase_times: [60] # the contrast-enhanced T1w is dce2: the phase nearest 60 s, or the second of two
  sets:
    - sequences: [t1w, t2w, dce2]
      setting:
        <<: &slice
          largestSlice: true
          force2D: true
          binCount: 32
        normalize: true
        normalizeRadius: 50
        normalizeScale: 100
      imageType: &images
        Original: {}
        LoG2D: {sigma: [1.0, 2.0, 3.0]}
      featureClass: &classes
        firstorder:
        glcm:
        glrlm:
        glszm:
        ngtdm:

    - sequences: [adc]
      setting: *slice
      imageType: *images
      featureClass: *classes
