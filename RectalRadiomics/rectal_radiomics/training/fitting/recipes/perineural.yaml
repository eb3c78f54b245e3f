# Perineural invasion, doi:10.1186/s40644-021-00408-4. The paper's model kept one clinical column, the MRI T stage.
name: perineural
published: true
moment: before treatment
steps:
  - {step: icc, above: 0.75}
  - {step: scale, method: z}
  - {step: smote, neighbours: 5} # the paper gives no number; 5 is SMOTE's usual one
  - {step: mrmr, keep: 20}
  - {step: lasso, folds: 10, rule: minimum}
  - {step: logistic}
combination: {clinical_p: 0.1}
validation: {folds: 5, repeats: 3, split: random, training_share: 0.707}
