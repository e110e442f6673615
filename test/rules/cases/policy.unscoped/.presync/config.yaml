apiVersion: presync.dev/v1
kind: Config
metadata:
  name: platform
  annotations:
    presync.dev/for-clusters: prod
spec:
  rules: {persona.missing: error}
