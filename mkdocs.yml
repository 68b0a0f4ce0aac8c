site_name: opgen
site_description: Generates Ascend C operator projects from a one-page spec, and verifies them without an NPU

theme:
  name: material
  font: false # the site loads nothing from the web
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

plugins:
  - search: {separator: '[\s\-_,:=\[\]()`/]+|\.(?!\d)'}
  - offline
hooks: [docs/hooks/gallery.py, docs/hooks/sources.py, docs/hooks/tables.py]
exclude_docs: /hooks/
watch: [samples]

extra:
  polyfills: [assets/iframe-worker.js]
extra_css: [assets/manual.css]

markdown_extensions:
  - md_in_html
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  absolute_links: warn
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/first-operator.md
      - tutorials/by-hand.md
      - tutorials/course.md
  - How-to guides:
      - Change a project:
          - how-to/regenerate.md
          - how-to/change-layout.md
          - how-to/templates.md
          - how-to/upgrade.md
      - Check it:
          - how-to/write-a-reference.md
          - how-to/debug.md
          - how-to/test-in-ci.md
      - Understand its speed:
          - how-to/explain.md
          - how-to/time-a-launch.md
      - Use it:
          - how-to/build.md
          - how-to/pytorch.md
      - Bring your own code:
          - how-to/from-msopgen.md
          - how-to/run-existing-code.md
      - Work on opgen:
          - how-to/develop.md
          - how-to/extend.md
  - Reference:
      - reference/commands.md
      - reference/python-api.md
      - reference/glossary.md
      - Writing a spec:
          - reference/specs.md
          - reference/formulas.md
          - reference/views.md
          - reference/scan-sort-scatter-matmul.md
          - reference/numerics.md
          - reference/shapes.md
          - reference/opdef.md
          - reference/skeletons.md
          - reference/prototypes.md
      - What is generated:
          - reference/layouts.md
          - reference/library.md
          - reference/callers.md
          - reference/bindings.md
          - reference/merging.md
          - reference/released-templates.md
      - Checks and reports:
          - What verify checks: reference/verify.md
          - Its test cases: reference/test-cases.md
          - reference/accuracy-rule.md
          - reference/failure-reports.md
          - reference/estimates.md
      - The CPU model:
          - reference/model/faults.md
          - reference/model/projects.md
          - reference/model/programs.md
          - reference/model/calls.md
          - reference/model/memory.md
          - reference/model/routines.md
          - reference/model/cube.md
          - reference/model/matmul.md
      - Measurements:
          - reference/measurements/speed.md
          - reference/measurements/kernels.md
          - reference/measurements/vendor-kernels.md
          - reference/measurements/products-and-scans.md
          - reference/measurements/sorts-and-scatters.md
          - reference/measurements/cann-bench.md
          - reference/measurements/mutants.md
          - reference/measurements/calibration.md
          - reference/measurements/other-code.md
          - Builds: reference/measurements/toolchains.md
  - Explanation:
      - explanation/ascend.md
      - explanation/schedules.md
      - explanation/rows-and-columns.md
      - explanation/boxes.md
      - explanation/strided.md
      - explanation/scans.md
      - explanation/sorts.md
      - explanation/scatters.md
      - explanation/matmul.md
      - explanation/cpu-model.md
      - explanation/clock.md
      - explanation/architecture.md
  - Gallery: reference/gallery.md
