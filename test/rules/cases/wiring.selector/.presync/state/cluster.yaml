apiVersion: v1
kind: Pod
metadata:
  name: other
  namespace: shop
spec:
  containers:
    - { name: other, image: example.com/other:1.0 }
