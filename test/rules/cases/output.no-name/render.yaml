apiVersion: presync.dev/v1
kind: Render
metadata:
  name: orders
  namespace: shop
spec:
  sourceRef: {kind: GitRepository, name: main}
  path: ./app
