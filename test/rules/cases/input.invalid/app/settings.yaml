apiVersion: v1
Kind: ConfigMap
metadata:
  name: settings
data:
  region: eu
