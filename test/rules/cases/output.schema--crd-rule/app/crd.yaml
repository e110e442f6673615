apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pools.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Pool, plural: pools }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - rule: self.min <= self.max
                  message: max may not be below min
              properties:
                min: { type: integer }
                max: { type: integer }
                zones:
                  type: array
                  items: { type: string }
                  x-kubernetes-validations:
                    - rule: self.all(a, self.exists_one(b, a == b))
