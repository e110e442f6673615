apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing
  annotations:
    presync.dev/depends-on: orders
spec:
  selector:
    matchLabels: {app: billing}
  template:
    metadata:
      labels: {app: billing}
    spec:
      containers:
        - name: app
          image: registry.example.com/billing:1
