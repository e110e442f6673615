apiVersion: presync.dev/v1
kind: Config
metadata:
  name: platform
spec:
  waivers:
    - rule: persona.replicas-below-min
      name: orders
      owner: team-shop
      expires: 2027-06-01
