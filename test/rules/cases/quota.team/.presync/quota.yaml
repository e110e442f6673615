apiVersion: presync.dev/v1
kind: Quota
metadata:
  name: shop
spec:
  scope: team
  namespaces: [shop, pay]
  hard: {requests.cpu: "4"}
