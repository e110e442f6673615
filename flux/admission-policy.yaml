# Closes the ways around presync in namespaces labelled presync.dev/enforce=true. Not part of the default install.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: presync-kustomizations
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [kustomize.toolkit.fluxcd.io]
        apiVersions: ["*"]
        resources: [kustomizations]
        operations: [CREATE, UPDATE]
  matchConditions:
    # A Kustomization that is older than this policy can still be stopped, told not to prune, and deleted.
    - name: does-more-than-stop-it
      expression: >-
        oldObject == null ||
        !object.spec.all(field,
          field in oldObject.spec && object.spec[field] == oldObject.spec[field] ||
          field == 'suspend' && object.spec.suspend ||
          field == 'prune' && !object.spec.prune ||
          field == 'deletionPolicy' && object.spec.deletionPolicy == 'Orphan') ||
        !oldObject.spec.all(field, field in object.spec)
  variables:
    - name: postBuild
      expression: object.spec.?postBuild.orValue({})
  validations:
    - expression: >-
        object.spec.sourceRef.kind == 'ExternalArtifact' &&
        object.spec.sourceRef.?namespace.orValue(request.namespace) == request.namespace
      message: a Kustomization must apply the ExternalArtifact of a Render in its own namespace
    - expression: >-
        !['targetNamespace', 'namePrefix', 'nameSuffix', 'images', 'patches', 'components', 'commonMetadata']
          .exists(field, field in object.spec)
      message: a Kustomization must not change objects after presync has checked them; use the Render's spec.kustomize
    # With Flux's own rights, an app could put a Kustomization into a namespace that is not guarded.
    - expression: object.spec.?serviceAccountName.orValue('') != ''
      message: a Kustomization must name a serviceAccountName
    # In that folder of an artifact, only Secrets that SOPS has encrypted take variables.
    - expression: "!has(object.spec.postBuild) || object.spec.?path.orValue('') == './sealed'"
      message: a Kustomization may have postBuild only for encrypted Secrets, and with the path ./sealed
    # Flux substitutes in text, so a line break in a value would start a new field.
    - expression: >-
        variables.postBuild.?substitute.orValue({}).all(name,
          !variables.postBuild.substitute[name].matches(r'[\r\x{85}\x{2028}\x{2029}]'))
      message: a variable must not hold a line break
    - expression: >-
        !('substituteFrom' in variables.postBuild) ||
        namespaceObject.metadata.labels[?'presync.dev/trust-variables'].orValue('') == 'true'
      message: substituteFrom on a Kustomization needs the label presync.dev/trust-variables=true on its namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: presync-kustomizations
spec:
  policyName: presync-kustomizations
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels:
        presync.dev/enforce: "true"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: presync-artifacts
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [source.toolkit.fluxcd.io]
        apiVersions: ["*"]
        resources: [externalartifacts/status]
        operations: [UPDATE]
  validations:
    - expression: request.userInfo.username.startsWith('system:serviceaccount:flux-system:presync-controller')
      message: only presync may publish an artifact in this namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: presync-artifacts
spec:
  policyName: presync-artifacts
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels:
        presync.dev/enforce: "true"
