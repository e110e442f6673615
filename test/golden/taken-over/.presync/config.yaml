apiVersion: presync.dev/v1
kind: Config
metadata: {name: platform}
spec:
  application:
    azure: false
    gateway: {name: edge, namespace: gateways}
    cilium:
      gateway: true
      nodeLocalDns: {podLabels: {k8s-app: node-local-dns}, ipv4: 169.254.20.10}
    alwaysAllow:
      accessPolicy:
        inbound: {rules: [{application: "*", namespace: monitoring}]}
