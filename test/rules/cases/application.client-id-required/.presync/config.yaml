apiVersion: presync.dev/v1
kind: Config
metadata:
  name: platform
spec:
  application:
    azure:
      location: westeurope
      tenantId: 0f0f0f0f-0000-4000-8000-000000000001
      oidcIssuer: https://issuer.example.com/aks/
      resourceGroups:
        shop: /subscriptions/0f0f0f0f-0000-4000-8000-000000000002/resourceGroups/shop
