# Tables, figures and the report.
channels: [conda-forge]
dependencies:
  - python=3.12
  - filelock=4.2
  - numpy=2.5
  - pandas=3.0
  - pillow=12.3
  - pyarrow=25.0
  - pydantic=2.14
  - jinja2=3.1
  - markdown-it-py=4.2
  - matplotlib-base=3.11
  - pyyaml=6.0
  - scipy=1.18
