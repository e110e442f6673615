apiVersion: batch/v1
kind: Job
metadata:
  name: uninstall
  annotations:
    helm.sh/hook: pre-delete
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: registry.example.com/uninstall:1
