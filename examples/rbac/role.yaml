apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: web, namespace: shop}
rules:
- apiGroups: [""]
  resources: ["configmaps"]
  verbs: ["list"]
