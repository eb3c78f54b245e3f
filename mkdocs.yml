site_name: RectalRadiomics
site_dir: build/site
strict: true
use_directory_urls: false # The built site then opens from a folder, without a server.
watch: [README.md, CHANGELOG.md, RectalRadiomics]
hooks: [scripts/site_pages.py]

theme:
  name: readthedocs
  highlightjs: false # Nothing is fetched from another host.

extra_css: [site.css]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [RectalRadiomics]
          options:
            heading_level: 3
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorials:
      - install.md
      - tutorial.md
      - shell-tutorial.md
      - terms.md
  - How to:
      - how-to/import-dicom.md
      - how-to/segment.md
      - how-to/nnunet.md
      - how-to/check.md
      - how-to/extract.md
      - how-to/second-reader.md
      - how-to/train.md
      - how-to/tune.md
      - how-to/enter-a-model.md
      - how-to/predict.md
      - how-to/feature-maps.md
      - how-to/export-dicom.md
  - Reference:
      - slicer-module.md
      - slicer-batch.md
      - command-line.md
      - python.md
      - reference.md
      - tables.md
      - images.md
      - dicom.md
      - findings.md
      - protocols.md
      - recipes.md
      - synthetic-patients.md
      - measurements.md
      - report.md
      - manuscript.md
      - model-file.md
      - outputs.md
  - Background:
      - The five studies:
          - Overview: studies.md
          - Node metastasis: studies/nodes.md
          - Survival: studies/survival.md
          - Complete response: studies/response.md
          - Perineural invasion: studies/perineural.md
          - Delta radiomics: studies/delta.md
      - segmentation.md
      - modelling.md
      - statistics.md
      - conformance.md
      - Benchmarks:
          - Overview: benchmarks.md
          - Features: benchmarks/features.md
          - Cohorts: benchmarks/cohorts.md
          - DICOM: benchmarks/dicom.md
          - Segmentation: benchmarks/segmentation.md
          - Training: benchmarks/models.md
          - Verdicts: benchmarks/validation.md
          - Slicer: benchmarks/slicer.md
  - Development:
      - architecture.md
      - extending.md
      - test-data.md
      - changelog.md
