apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  edition: {{ .Values.edition }}
---
apiVersion: v1
kind: Service
metadata:
  name: shop
  labels: {edition: {{ .Values.edition }}}
spec:
  selector: {app: shop}
  ports: [{port: 80, protocol: TCP}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop, edition: {{ .Values.edition }}}
    spec:
      serviceAccountName: shop
      containers: [{name: main, image: shop}]
