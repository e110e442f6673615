apiVersion: presync.dev/v1
kind: Quota
metadata:
  name: shop
spec:
  scope: namespace
  pending:
    hard: {requests.cpu: "4"}
