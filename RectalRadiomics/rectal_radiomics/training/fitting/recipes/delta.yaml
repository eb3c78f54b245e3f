# Change in the tumour and mesorectum, doi:10.1038/s41598-024-72916-9.
# With --clinical mrTRG each outcome gets the paper's ten models: mrTRG, its "combine_all" (the signature), and these eight.
name: delta
published: true
moment: after treatment
features: ["pre_*", "delta_*"]
steps:
  - {step: scale, method: z}
  - {step: spearman, above: 0.9, drop: later} # the paper does not say which of a pair went
  - {step: univariate, test: anova, p: 0.05} # SelectKBest's default score
  - {step: lasso, folds: 5, rule: minimum, loss: squared}
  - {step: logistic}
validation: {folds: 5, repeats: 3, split: random, training_share: 0.7}
comparisons:
  - {name: Tumour before, features: ["pre_tumour_*"]}
  - {name: Tumour after, features: ["post_tumour_*"]}
  - {name: Tumour change, features: ["delta_tumour_*"]}
  - {name: Tumour before and change, features: ["pre_tumour_*", "delta_tumour_*"]}
  - {name: Mesorectum before, features: ["pre_mesorectum_*"]}
  - {name: Mesorectum after, features: ["post_mesorectum_*"]}
  - {name: Mesorectum change, features: ["delta_mesorectum_*"]}
  - {name: Mesorectum before and change, features: ["pre_mesorectum_*", "delta_mesorectum_*"]}
