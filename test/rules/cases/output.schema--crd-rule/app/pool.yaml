apiVersion: example.com/v1
kind: Pool
metadata:
  name: workers
spec:
  min: 9
  max: 3
