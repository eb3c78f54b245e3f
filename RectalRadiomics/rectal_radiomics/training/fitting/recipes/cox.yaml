# Time to an event: a LASSO-Cox signature, joined to the clinical columns in a Cox model. It needs --time.
name: cox
horizon_years: 5
steps:
  - {step: scale, method: rank}
  - {step: lasso, loss: cox, folds: 5, rule: minimum}
combination: {model: cox}
validation: {folds: 5, repeats: 3}
