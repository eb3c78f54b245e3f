# The default, made for a few hundred patients and thousands of features.
name: standard
steps:
  - {step: scale, method: rank}
  - {step: blend, most_features: 100, folds: 10}
combination: {scores: out_of_fold, shrink_clinical: true}
validation: {folds: 10, repeats: 3}
