# Five-year overall survival, doi:10.3389/fonc.2022.779030.
# The paper's clinical columns are the positive node ratio, the type of surgery and yN.
name: survival
published: true
moment: after surgery
horizon_years: 5
steps:
  - {step: icc, above: 0.6, filter: false} # the paper reports it, and drops no feature for it
  - {step: scale, method: z} # the paper does not say how features were scaled
  - {step: spearman, above: 0.9, drop: later} # nor which of a pair went
  # It once calls its LASSO a Cox model, but chooses lambda by binomial deviance.
  - {step: lasso, folds: 4, repeats: 100, rule: minimum, patients_per_feature: 10}
validation: {folds: 5, repeats: 3, split: date, training_share: 0.69}
comparisons:
  - {name: TNM stage, stages: [T, N]}
