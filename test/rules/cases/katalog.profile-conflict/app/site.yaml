apiVersion: example.com/v1
kind: Site
metadata:
  name: blog
spec:
  host: blog.example.org
