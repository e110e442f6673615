apiVersion: presync.dev/v1
kind: Config
metadata:
  name: platform
spec:
  rules: {persona.missing: error}
