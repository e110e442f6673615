# Adds the presync sidecar and its policy to a stock Argo CD install. See docs/argocd.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: presync-policy
    files: [policy/config.yaml]
    options:
      # Every render looks whether the mounted folder has changed, so a change needs no restart.
      disableNameSuffixHash: true
patches:
  - path: repo-server.yaml
  - path: argocd-cm.yaml
  - path: cmd-params-cm.yaml
