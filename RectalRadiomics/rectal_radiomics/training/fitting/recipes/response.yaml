# Pathological complete response from LoG-filtered T2w. The paper's clinical columns are age, cT and cN.
name: response
published: true
moment: before treatment
steps:
  - {step: scale, method: z}
  - {step: univariate, test: mann_whitney, p: 0.05} # the paper says "significant"
  - {step: lasso, folds: 5, rule: auc}
combination: {clinical: with_features} # screened and put in the LASSO like any feature
validation: {folds: 5, repeats: 3, split: random, training_share: 0.75, bootstrap_samples: 1000}
comparisons:
  - name: Reference model, refitted
    features:
      - pre_tumour_t2w_moddicom-sigma-0-5-mm-2D_firstorder_Skewness
      - pre_tumour_t2w_moddicom-sigma-0-5-mm-2D_firstorder-bins25_NaturalEntropy
    steps: [{step: scale, method: z}, {step: logistic}]
    stages: [T, N]
