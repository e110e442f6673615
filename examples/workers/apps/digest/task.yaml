apiVersion: platform.example.com/v1
kind: ScheduledTask
metadata:
  name: digest
  namespace: shop
spec:
  image: registry.example.com/shop/digest:1.2.0
  schedule: "30 2 * * *"
  size: medium
---
apiVersion: gap.io/v1
kind: Identity
metadata:
  name: digest
  namespace: shop
