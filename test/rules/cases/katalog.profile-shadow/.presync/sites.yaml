apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata:
  name: sites
spec:
  crds:
    site:
      apiTypes: {group: example.com, version: v1, kind: Site}
      operatorBox:
        onCreate:
          configMaps:
            - data: {host: "{{ .spec.host }}"}
profiles:
  resources:
    - name: small
      requests: {cpu: 100m}
