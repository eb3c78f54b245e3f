# Node metastasis after therapy, doi:10.3389/fonc.2020.00604. The paper's clinical columns are ymrT and ymrN.
name: nodes
published: true
moment: after treatment
steps:
  - {step: icc, above: 0.75, filter: false} # the paper reports it, and drops no feature for it
  - {step: scale, method: minmax}
  - {step: univariate, test: mann_whitney, p: 0.1}
  - {step: spearman, above: 0.9, drop: weaker}
  - {step: lasso, folds: 10, rule: one_se}
  - {step: logistic}
combination:
  clinical_p: 0.05 # the paper says "significant"
  subgroup_stage: T
validation: {folds: 5, repeats: 3, split: random, training_share: 0.667}
comparisons:
  - {name: N stage alone, stages: [N]} # the readers' ymrN
