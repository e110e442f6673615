apiVersion: dorgu.io/v1
kind: ApplicationPersona
metadata:
  name: orders
  namespace: shop
spec:
  name: orders
  type: api
