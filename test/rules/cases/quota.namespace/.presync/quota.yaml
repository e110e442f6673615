apiVersion: presync.dev/v1
kind: Quota
metadata:
  name: shop
spec:
  scope: namespace
  namespaces: [shop]
  hard: {requests.cpu: "4"}
