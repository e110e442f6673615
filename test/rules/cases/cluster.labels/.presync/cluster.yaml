apiVersion: dorgu.io/v1
kind: ClusterPersona
metadata:
  name: prod
spec:
  name: prod
  environment: production
  conventions:
    requiredLabels: [team]
