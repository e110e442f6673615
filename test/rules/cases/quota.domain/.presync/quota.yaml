apiVersion: presync.dev/v1
kind: Quota
metadata:
  name: shop
spec:
  scope: domain
  namespaces: [shop, pay]
  hard: {requests.cpu: "4"}
