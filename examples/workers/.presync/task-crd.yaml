# Read by presync and by editors. It is never installed.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scheduledtasks.platform.example.com
spec:
  group: platform.example.com
  scope: Namespaced
  names: {kind: ScheduledTask, plural: scheduledtasks}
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
              required: [image, schedule]
              properties:
                image: {type: string, description: The container image.}
                schedule: {type: string, description: Five cron fields.}
                size: {type: string, enum: [tiny, small, medium, large], default: small}
                args: {type: array, items: {type: string}}
                env: {type: object, additionalProperties: {type: string}}
                tolerations:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
