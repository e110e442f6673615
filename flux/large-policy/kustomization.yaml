# Mounts a second ConfigMap, presync-policy-2, into the policy's folder. Add more in the same way.
# None is optional: a missing one would leave its policy unenforced.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: presync-controller
        namespace: flux-system
      spec:
        template:
          spec:
            containers:
              - name: manager
                volumeMounts:
                  - {name: large-policy, mountPath: /etc/presync/policy}
            # Under a new name, since an apply cannot change the type of a volume that exists.
            volumes:
              - {name: policy, $patch: delete}
              - name: large-policy
                projected:
                  sources:
                    - configMap: {name: presync-policy}
                    - configMap: {name: presync-policy-2}
