resources:
  - ../../shared/base
