# Scenes, sentences, images and downloads.
channels: [conda-forge]
dependencies:
  - python=3.12
  - filelock=4.2
  - numpy=2.5
  - pandas=3.0
  - pillow=12.3
  - pyarrow=25.0
  - pydantic=2.14
  - huggingface_hub=1.32
  - pyyaml=6.0
