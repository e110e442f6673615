apiVersion: dorgu.io/v1
kind: ClusterPersona
metadata:
  name: prod
spec:
  name: prod
  environment: production
  conventions:
    requiredAnnotations: [example.com/owner]
