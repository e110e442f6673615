apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
  annotations:
    presync.dev/not-before: "2027-03-01T02:00:00+01:00"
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
