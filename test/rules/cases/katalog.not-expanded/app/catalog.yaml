apiVersion: inrun.dev/v1
kind: Catalog
metadata:
  name: sites
spec:
  crds:
    site:
      apiTypes: {group: example.com, version: v1, kind: Site}
      operatorBox:
        reconcile:
          onCreate:
            configMaps:
              - data: {title: "{{ .spec.title }}"}
