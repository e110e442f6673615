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
---
apiVersion: application.giantswarm.io/v1alpha1
kind: App
metadata:
  name: gateway-internal
  namespace: demo1
spec:
  catalog: public
  name: gateway
  namespace: edge
  version: 2.1.0
