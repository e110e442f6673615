apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata:
  name: orders
spec:
  maxUnavailable: 1
