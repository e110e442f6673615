apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata:
  name: sites
spec:
  imports:
    - motif: ./sizes.yaml
  crds:
    site:
      apiTypes: {group: example.com, version: v1, kind: Site}
      operatorBox:
        onCreate:
          configMaps:
            - data: {host: "{{ .spec.host }}"}
profiles:
  resources:
    - name: lean
      requests: {cpu: 100m}
