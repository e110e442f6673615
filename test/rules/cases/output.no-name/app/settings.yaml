apiVersion: v1
kind: ConfigMap
metadata:
  generateName: settings-
data:
  region: eu
