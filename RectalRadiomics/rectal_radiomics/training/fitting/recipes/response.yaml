# Pathological complete response from LoG-filtered T2w. The paper's clinical columns are age, cT and cN.
name: response
steps:
  - {step: scale, method: z}
  - {step: univariate, test: mann_whitney, p: 0.05} # the paper says "significant"
  - {step: lasso, folds: 5, rule: auc}
# The paper passes clinical columns through the same two steps. Here they are screened at the same p and then join the
# signature, so that each has its own axis in the nomogram.
combination: {scores: training, shrink_clinical: false, clinical_p: 0.05}
validation: {folds: 5, repeats: 3, split: random, training_share: 0.75}
comparisons:
  - name: Reference model, refitted
    features:
      - pre_tumour_t2w_moddicom-sigma-0-5-mm-2D_firstorder_Skewness
      - pre_tumour_t2w_moddicom-sigma-0-5-mm-2D_firstorder-bins25_NaturalEntropy
    steps: [{step: scale, method: z}, {step: logistic}]
    stages: [T, N]
