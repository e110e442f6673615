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
    - apiVersion: application.giantswarm.io/v1alpha1
      kind: Catalog
      metadata:
        name: public
        namespace: default
    - apiVersion: application.giantswarm.io/v1alpha1
      kind: AppCatalogEntry
      metadata:
        name: public-gateway-2.1.0
        namespace: default
      spec:
        appName: gateway
        version: 2.1.0
        catalog: {name: public}
        restrictions: {clusterSingleton: true}
