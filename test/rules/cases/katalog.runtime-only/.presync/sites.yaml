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
          secrets:
            - data: {key: "{{ randomAlphanumeric 32 }}"}
