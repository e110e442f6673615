apiVersion: presync.dev/v1
kind: Snapshot
metadata:
  name: prod
spec:
  listed:
    - kinds:
        - ConfigMap
        - Secret
        - App.application.giantswarm.io
        - AppCatalogEntry.application.giantswarm.io
        - Catalog.application.giantswarm.io
  objects:
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: demo1-cluster-values
        namespace: demo1
    - apiVersion: v1
      kind: Secret
      metadata:
        name: demo1-kubeconfig
        namespace: demo1
