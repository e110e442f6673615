apiVersion: v1
kind: ServiceAccount
metadata:
  name: migrator
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      serviceAccountName: migrator
      restartPolicy: Never
      containers:
        - { name: migrate, image: example.com/migrate:1.0 }
