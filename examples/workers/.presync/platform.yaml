apiVersion: presync.dev/v1
kind: Config
metadata:
  name: platform
spec:
  application:
    azure:
      location: westeurope
      oidcIssuer: https://issuer.example.com/aks/
      resourceGroups:
        shop: /subscriptions/0f0f0f0f-0000-4000-8000-000000000002/resourceGroups/shop
---
apiVersion: dorgu.io/v1
kind: ClusterPersona
metadata:
  name: production
spec:
  name: production
  policies:
    security:
      podSecurityStandard: restricted
