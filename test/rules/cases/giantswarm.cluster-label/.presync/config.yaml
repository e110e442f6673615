apiVersion: presync.dev/v1
kind: Config
metadata:
  name: platform
spec:
  giantswarm: {provider: aws, appOperatorVersion: 3.0.0}
