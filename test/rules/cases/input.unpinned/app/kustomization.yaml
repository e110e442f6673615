resources:
  - https://git.example.com/platform/bases//web?ref=main
