apiVersion: platform.example.com/v1
kind: Worker
metadata:
  name: mailer
  namespace: shop
spec:
  image: registry.example.com/shop/mailer:3.1.0
  args: [--queue, outbox]
  env: {LOG_LEVEL: info}
  tolerations:
    - {key: kubernetes.azure.com/scalesetpriority, value: spot, effect: NoSchedule}
---
apiVersion: gap.io/v1
kind: Identity
metadata:
  name: mailer
  namespace: shop
