apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cmd-params-cm
data:
  # Policy and the time are not in Argo CD's cache key, so a change of them reaches an app when its entry expires.
  reposerver.repo.cache.expiration: 1h
