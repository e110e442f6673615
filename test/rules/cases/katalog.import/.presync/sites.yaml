apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata:
  name: sites
spec:
  crds:
    site:
      apiTypes: {group: example.com, version: v1, kind: Site}
      imports:
        - motif: ./web-server.yaml
      operatorBox:
        onCreate:
          configMaps:
            - data: {host: "{{ .spec.host }}"}
