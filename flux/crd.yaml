apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: renders.presync.dev
spec:
  group: presync.dev
  names:
    kind: Render
    listKind: RenderList
    plural: renders
    singular: render
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - { name: Source, type: string, jsonPath: .spec.sourceRef.name }
        - { name: Path, type: string, jsonPath: .spec.path, priority: 1 }
        - { name: Suspended, type: boolean, jsonPath: .spec.suspend }
        - { name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status' }
        - { name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason' }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
        - { name: Status, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1 }
      schema:
        openAPIV3Schema:
          description: >-
            A Render expands and checks one app from a Flux source, and publishes the result as an ExternalArtifact
            of the same name for a Kustomization to apply.
          type: object
          required: [spec]
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object }
            spec:
              description: What to render.
              type: object
              required: [sourceRef]
              properties:
                sourceRef:
                  description: The Flux source that holds the app.
                  type: object
                  required: [kind, name]
                  properties:
                    apiVersion:
                      description: Accepted as in a Kustomization, and not used.
                      type: string
                    kind:
                      description: The kind of the source.
                      type: string
                      enum: [GitRepository, OCIRepository, Bucket, ExternalArtifact]
                    name:
                      description: The name of the source.
                      type: string
                      maxLength: 253
                      pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                    namespace:
                      description: >-
                        The namespace of the source; by default the Render's. Any other is refused unless the
                        controller runs with --allow-cross-namespace-refs.
                      type: string
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                path:
                  description: The app's folder or file, from the root of the source.
                  type: string
                  default: .
                  maxLength: 1024
                  x-kubernetes-validations:
                    - rule: "!('/' + self + '/').contains('/../')"
                      message: must not contain ".."
                targetNamespace:
                  description: The namespace for objects that name none; by default the Render's.
                  type: string
                  maxLength: 63
                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                helm:
                  description: How to render the app's chart.
                  type: object
                  properties:
                    valuesFiles:
                      description: Files of values, from the chart's folder. Later ones win.
                      type: array
                      maxItems: 64
                      items: { type: string, maxLength: 1024 }
                    values:
                      description: Values that win over the files.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    releaseName:
                      description: The name that templates see; by default the Render's.
                      type: string
                      maxLength: 53
                      pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                kustomize:
                  description: Changes to what the path holds, made before variables, expansion and the rules.
                  type: object
                  properties:
                    namespace:
                      description: The namespace of every object, also of those that name another.
                      type: string
                      maxLength: 63
                      pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
                    namePrefix:
                      description: Goes before each name. It replaces that of the path's kustomization.
                      type: string
                    nameSuffix:
                      description: Goes after each name. It replaces that of the path's kustomization.
                      type: string
                    images:
                      description: Images to replace.
                      type: array
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: { description: The image without its tag., type: string }
                          newName: { description: Replaces the name., type: string }
                          newTag: { description: Replaces the tag., type: string }
                          digest: { description: Replaces the tag with a digest., type: string }
                    patches:
                      description: Strategic merge patches and JSON patches.
                      type: array
                      items:
                        type: object
                        required: [patch]
                        properties:
                          patch: { description: The patch as YAML or JSON., type: string }
                          target:
                            description: The objects to patch; by default the one that a merge patch names.
                            type: object
                            properties:
                              group: { description: The API group., type: string }
                              version: { description: The API version., type: string }
                              kind: { description: The kind., type: string }
                              name: { description: A name or a regular expression., type: string }
                              namespace: { description: The namespace., type: string }
                              labelSelector: { description: A selector of labels., type: string }
                              annotationSelector: { description: A selector of annotations., type: string }
                    components:
                      description: Folders of kustomize components, from the path.
                      type: array
                      items: { type: string }
                    ignoreMissingComponents:
                      description: Pass over components that are not there.
                      type: boolean
                    commonMetadata:
                      description: Set on each object as it was written, and on no template or selector.
                      type: object
                      properties:
                        labels: { description: Labels., type: object, additionalProperties: { type: string } }
                        annotations: { description: Annotations., type: object, additionalProperties: { type: string } }
                postBuild:
                  description: Variables to substitute after the kustomize build, before expansion and the rules.
                  type: object
                  properties:
                    substitute:
                      description: Variables by name. They win over those from substituteFrom.
                      type: object
                      additionalProperties: { type: string }
                    substituteFrom:
                      description: Objects in the Render's namespace whose data are variables. Later ones win.
                      type: array
                      maxItems: 64
                      items:
                        type: object
                        required: [kind, name]
                        properties:
                          kind:
                            description: A Secret is refused unless the controller runs with --allow-secret-variables.
                            type: string
                            enum: [ConfigMap, Secret]
                          name:
                            description: The name of the object.
                            type: string
                            maxLength: 253
                            pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                          optional:
                            description: Go on without the object if it does not exist.
                            type: boolean
                            default: false
                dependsOn:
                  description: >-
                    Renders to wait for. A new revision is published only once each has published the same revision, if it
                    has the same source, and its Kustomization has applied that and is Ready. A name that no applied
                    Render has is taken for a Kustomization's.
                  type: array
                  maxItems: 64
                  items:
                    type: object
                    required: [name]
                    properties:
                      name:
                        description: The name of the Render or Kustomization.
                        type: string
                        maxLength: 253
                        pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                      namespace:
                        description: Its namespace; by default this Render's.
                        type: string
                        maxLength: 63
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                allowEmpty:
                  description: Publish a render of no objects, which has a pruning Kustomization delete the app.
                  type: boolean
                  default: false
                interval:
                  description: How often to render again when no input has changed.
                  type: string
                  default: 10m
                  maxLength: 32
                  pattern: '^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$'
                  x-kubernetes-validations:
                    - rule: duration(self) >= duration('1s')
                      message: must be at least 1s
                suspend:
                  description: Stop rendering. The last artifact is still served.
                  type: boolean
                  default: false
            status:
              description: The outcome of the last attempt, and the last good artifact.
              type: object
              # So that a health check does not take a new Render for a finished one.
              default: { observedGeneration: -1 }
              properties:
                observedGeneration:
                  description: The generation of the spec that this status is about.
                  type: integer
                  format: int64
                lastAttemptedRevision:
                  description: The revision of the source that was last tried, whatever the outcome.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the reconcile.fluxcd.io/requestedAt annotation that was acted on.
                  type: string
                artifact:
                  description: The last good artifact, as in the ExternalArtifact.
                  type: object
                  required: [digest, lastUpdateTime, path, revision, url]
                  properties:
                    digest: { type: string }
                    lastUpdateTime: { type: string, format: date-time }
                    metadata: { type: object, additionalProperties: { type: string } }
                    path: { type: string }
                    revision: { type: string }
                    size: { type: integer, format: int64 }
                    url: { type: string }
                conditions:
                  description: Ready; after a failure also Reconciling if it is being retried, else Stalled.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [lastTransitionTime, message, reason, status, type]
                    properties:
                      lastTransitionTime: { type: string, format: date-time }
                      message: { type: string, maxLength: 32768 }
                      observedGeneration: { type: integer, format: int64 }
                      reason: { type: string }
                      status: { type: string, enum: ["True", "False", Unknown] }
                      type: { type: string }
