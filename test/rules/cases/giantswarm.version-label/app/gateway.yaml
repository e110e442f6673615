apiVersion: application.giantswarm.io/v1alpha1
kind: App
metadata:
  name: gateway
  namespace: demo1
spec:
  catalog: public
  name: gateway
  namespace: edge
  version: 2.1.0
