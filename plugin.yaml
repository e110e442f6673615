apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: presync
# There is no spec.version: it would become part of the name that every Application has to give.
spec:
  generate:
    command: [plugin-generate]
  parameters:
    dynamic:
      command: [plugin, argocd, parameters]
  # Discovery fails open: while the sidecar is down, an app that does not name the plugin syncs its raw files,
  # unchecked. Read docs/argocd.md before you switch it on.
  # discover:
  #   find:
  #     command: [plugin, argocd, discover]
