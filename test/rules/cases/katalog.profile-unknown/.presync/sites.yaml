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
          deployments:
            - image: registry.example.com/site:1
              resources: {profile: smal}
