apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata:
  name: sites
spec:
  crds:
    site:
      apiTypes: {group: example.com, version: v1, kind: Site}
      validation:
        rules:
          - field: spec.host
            suffix: .example.com
            message: use a host under example.com
            action: warn
      operatorBox:
        onCreate:
          configMaps:
            - data: {host: "{{ .spec.host }}"}
