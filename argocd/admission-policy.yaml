# Requires the plugin on every source of an Application. Not part of the default install.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: presync-applications
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [argoproj.io]
        apiVersions: ["*"]
        resources: [applications]
        operations: [CREATE, UPDATE]
  variables:
    # A sync can name sources of its own, and a rollback names those of its day.
    - name: sync
      expression: object.?operation.?sync.orValue({})
    # Argo CD must still be able to write the status of an older Application, and to remove its finalizer.
    - name: older
      expression: >-
        oldObject == null ? [] :
        (has(oldObject.spec.source) ? [oldObject.spec.source] : []) + oldObject.spec.?sources.orValue([])
  validations:
    # Among several sources, one from Git with only a ref lends its files to another, and renders nothing.
    - expression: >-
        [object.spec, variables.sync].all(holder,
          ((has(holder.source) ? [holder.source] : []) +
            holder.?sources.orValue([]).filter(source,
              source.?ref.orValue('') == '' || source.?path.orValue('') != '' ||
              source.?chart.orValue('') != '' || source.repoURL.startsWith('oci://'))
          ).all(source, source.?plugin.?name.orValue('') == 'presync' || source in variables.older))
      message: every source of an Application must set plugin.name to presync
    - expression: size(variables.sync.?manifests.orValue([])) == 0
      message: a sync must not bring manifests of its own, as with --local
    - expression: >-
        !has(object.spec.sourceHydrator) ||
        object.spec.sourceHydrator.drySource.?plugin.?name.orValue('') == 'presync' ||
        oldObject != null && oldObject.spec.?sourceHydrator == object.spec.?sourceHydrator
      message: the drySource of a sourceHydrator must set plugin.name to presync
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: presync-applications
spec:
  policyName: presync-applications
  validationActions: [Deny]
  # To exempt the platform's own apps, add matchResources here, by a label or a namespace that teams cannot set.
