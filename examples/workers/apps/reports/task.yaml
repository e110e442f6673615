apiVersion: platform.example.com/v1
kind: ScheduledTask
metadata:
  name: reports
  namespace: shop
spec:
  image: registry.example.com/shop/reports:1.2.0
  schedule: "30 2 * * *"
  size: medium
---
apiVersion: gap.io/v1
kind: Identity
metadata:
  name: reports
  namespace: shop
