# A JSON patch for the Deployment kustomize-controller. By default a download from a server that is down holds one of
# four workers for 3.5 minutes, so an outage of presync would stall every other app. With this, one of 16 for 5 seconds.
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --http-retry=1
- op: add
  path: /spec/template/spec/containers/0/args/-
  value: --concurrent=16
