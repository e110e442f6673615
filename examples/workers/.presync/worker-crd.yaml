# Read by presync and by editors. It is never installed.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workers.platform.example.com
spec:
  group: platform.example.com
  scope: Namespaced
  names: {kind: Worker, plural: workers}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [image]
              properties:
                image: {type: string, description: The container image.}
                replicas: {type: integer, minimum: 0, default: 2}
                size: {type: string, enum: [tiny, small, medium, large], default: small}
                args: {type: array, items: {type: string}}
                env: {type: object, additionalProperties: {type: string}}
                tolerations:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
