# Features, training and evaluation on a CPU.
channels: [conda-forge]
dependencies:
  - python=3.12
  - filelock=4.2
  - numpy=2.5
  - pandas=3.0
  - pillow=12.3
  - pyarrow=25.0
  - pydantic=2.14
  - pytorch-cpu=2.13
  - safetensors=0.8
  - scipy=1.18
  - torchvision=0.28
