apiVersion: gap.io/v1
kind: Application
metadata:
  name: orders
spec:
  image: registry.example.com/orders:1
  port: 8080
