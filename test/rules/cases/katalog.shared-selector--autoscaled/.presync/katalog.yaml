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
            - {name: front, image: example.com/front:1, resources: {profile: small}}
            - {name: back, image: example.com/back:1, resources: {profile: small}}
          hpa:
            - {name: front, scaleTargetRef: {name: front}, maxReplicas: 4}
            - {name: back, scaleTargetRef: {name: back}, maxReplicas: 4}
