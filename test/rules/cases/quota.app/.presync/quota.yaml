apiVersion: presync.dev/v1
kind: Quota
metadata:
  name: shop
spec:
  scope: app
  hard: {requests.cpu: "4"}
