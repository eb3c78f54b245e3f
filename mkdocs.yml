site_name: RectalRadiomics
site_dir: build/site
strict: true
use_directory_urls: false # The built site then opens from a folder, without a server.
watch: [README.md, CHANGELOG.md, RectalRadiomics]
hooks: [scripts/site_pages.py]

theme:
  name: readthedocs
  highlightjs: false # Nothing is fetched from another host.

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
  - index.md
  - Start:
      - install.md
      - tutorial.md
      - shell-tutorial.md
  - How to:
      - how-to/import-dicom.md
      - how-to/check.md
      - how-to/segment.md
      - how-to/nnunet.md
      - how-to/extract.md
      - how-to/second-reader.md
      - how-to/train.md
      - how-to/tune.md
      - how-to/predict.md
      - how-to/feature-maps.md
      - how-to/export-dicom.md
      - how-to/enter-a-model.md
  - Interfaces:
      - slicer-module.md
      - slicer-batch.md
      - command-line.md
      - python.md
      - reference.md
  - Files:
      - tables.md
      - protocols.md
      - model-file.md
      - images.md
      - dicom.md
      - outputs.md
  - Methods:
      - measurements.md
      - modelling.md
      - report.md
      - manuscript.md
      - synthetic-patients.md
  - The five studies:
      - studies/nodes.md
      - studies/survival.md
      - studies/response.md
      - studies/perineural.md
      - studies/delta.md
  - Evidence:
      - conformance.md
      - benchmarks.md
      - benchmarks/features.md
      - benchmarks/cohorts.md
      - benchmarks/dicom.md
      - benchmarks/segmentation.md
      - benchmarks/nnunet.md
      - benchmarks/models.md
      - benchmarks/validation.md
      - benchmarks/tables.md
      - benchmarks/slicer.md
  - Contributing:
      - architecture.md
      - extending.md
      - test-data.md
      - changelog.md
