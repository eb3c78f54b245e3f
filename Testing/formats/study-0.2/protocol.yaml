format: rectal-radiomics-protocol
version: 1
name: ring
maps: {kernelRadius: 2}
extraction:
  regions: [tumour, peritumoral]
  ring_mm: 3
  sets:
    - sequences: [t2w]
      featureClass: {firstorder: [Mean]}
modelling:
  moment: before treatment
  harmonisation: combat
  most_features: 5
  horizon_years: 5
  steps: [{step: scale}, {step: lasso, loss: cox}]
  combination: {model: cox}
