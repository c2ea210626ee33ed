site_name: polyregions
site_description: Count, list and measure the linear regions of ReLU and maxout networks exactly
strict: true
validation:
  anchors: warn
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
hooks: [tools/docs_explorer.py, tools/tutorial_notebook.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            extensions: [tools/spelled_out.py]
            members_order: source
            filters: ["!^_"]
            inherited_members: true
            show_root_heading: true
            show_source: false
            separate_signature: true
nav:
  - Start:
      - index.md
      - tutorial.md
      - concepts.md
      - recipes.md
      - reach.md
  - Using it:
      - networks.md
      - counts.md
      - regions.md
      - data-points.md
      - outputs.md
      - shapes.md
      - certificates.md
      - models.md
      - pictures.md
      - large-runs.md
      - command.md
      - formats.md
  - Theory:
      - theorems.md
      - records.md
      - conjectures.md
      - initialisation.md
      - piecewise.md
      - polyhedra.md
      - newton.md
      - experiments.md
      - sweeps.md
  - Inside:
      - speed.md
      - methods.md
      - certificate-format.md
      - architecture.md
      - development.md
  - API reference: api.md
