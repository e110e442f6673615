apiVersion: presync.dev/v1
kind: Snapshot
metadata:
  name: prod
spec:
  listed:
    - kinds: [ServiceAccount]
  objects: []
