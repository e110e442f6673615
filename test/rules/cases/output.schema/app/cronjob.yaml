apiVersion: batch/v1
kind: CronJob
metadata:
  name: sweep
spec:
  schedule: "0 3 * * 7"
  timeZone: europe/oslo
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: main
              image: registry.example.com/sweep:1.0
              volumeMounts:
                - name: scrach
                  mountPath: /tmp
          volumes:
            - name: scratch
              emptyDir: {}
