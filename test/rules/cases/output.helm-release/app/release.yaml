apiVersion: v1
kind: ConfigMap
metadata:
  name: web-values
data:
  values.yml: "replicas: 3"
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
spec:
  interval: 1h
  chartRef: {kind: OCIRepository, name: web}
  valuesFrom:
    - kind: ConfigMap
      name: web-values
