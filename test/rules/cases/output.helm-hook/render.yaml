apiVersion: presync.dev/v1
kind: Render
metadata: {name: app, namespace: shop}
spec:
  sourceRef: {kind: GitRepository, name: main}
  path: ./app
