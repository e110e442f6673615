apiVersion: orkestra.orkspace.io/v1
kind: Motif
metadata:
  name: sizes
profiles:
  resources:
    - name: lean
      requests: {cpu: 100m}
