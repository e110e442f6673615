resources:
  - https://git.example.com/platform/bases//web?ref=v1.2.0
