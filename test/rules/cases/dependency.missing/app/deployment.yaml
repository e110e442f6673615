apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
  annotations:
    presync.dev/depends-on: db
spec:
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      containers:
        - name: app
          image: registry.example.com/orders:1
