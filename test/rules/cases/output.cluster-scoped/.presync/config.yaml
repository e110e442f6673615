apiVersion: presync.dev/v1
kind: Config
metadata:
  name: platform
spec:
  rules: {output.cluster-scoped: error}
