# Twenty fixes, each printed by one run of release 1ddaf2d for one denial. Its comments are left out.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-14406c6e89
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["pods"]
  verbs: ["list"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-14406c6e89
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-14406c6e89
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-ae39c11586
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["pods"]
  resourceNames: ["web"]
  verbs: ["get"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-ae39c11586
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-ae39c11586
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-06ab19ab3f
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["pods/log"]
  verbs: ["get"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-06ab19ab3f
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-06ab19ab3f
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-d45503001c
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["configmaps"]
  resourceNames: ["settings"]
  verbs: ["get"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-d45503001c
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-d45503001c
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-271cedff93
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["configmaps"]
  resourceNames: ["state"]
  verbs: ["update"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-271cedff93
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-271cedff93
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-87586841a8
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["secrets"]
  resourceNames: ["tls"]
  verbs: ["get"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-87586841a8
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-87586841a8
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-bfdbf725d4
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["secrets"]
  resourceNames: ["old"]
  verbs: ["delete"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-bfdbf725d4
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-bfdbf725d4
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-2c3b07948a
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["events"]
  verbs: ["create"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-2c3b07948a
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-2c3b07948a
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-f556407776
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: ["coordination.k8s.io"]
  resources: ["leases"]
  resourceNames: ["lock"]
  verbs: ["update"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-f556407776
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-f556407776
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-03cafb71a6
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: ["apps"]
  resources: ["deployments"]
  resourceNames: ["web"]
  verbs: ["patch"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-03cafb71a6
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-03cafb71a6
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-8d6617c5c0
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: ["apps"]
  resources: ["deployments/scale"]
  resourceNames: ["web"]
  verbs: ["update"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-8d6617c5c0
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-8d6617c5c0
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-953c66bf81
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["services"]
  verbs: ["list"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-953c66bf81
  namespace: released
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-953c66bf81
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rbactriage-op-007bdf1d94
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["services"]
  verbs: ["list"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rbactriage-op-007bdf1d94
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rbactriage-op-007bdf1d94
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-dc10e4eac7
  namespace: released-depot
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: ["batch"]
  resources: ["jobs"]
  verbs: ["create"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-dc10e4eac7
  namespace: released-depot
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-dc10e4eac7
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-1e281d6730
  namespace: released-depot
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["secrets"]
  resourceNames: ["token"]
  verbs: ["get"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-1e281d6730
  namespace: released-depot
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-1e281d6730
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rbactriage-op-c2632b1e03
  namespace: released-depot
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["configmaps"]
  verbs: ["list"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbactriage-op-c2632b1e03
  namespace: released-depot
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: rbactriage-op-c2632b1e03
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rbactriage-op-eaf2219ce3
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["nodes"]
  verbs: ["list"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rbactriage-op-eaf2219ce3
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rbactriage-op-eaf2219ce3
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rbactriage-op-c71ffdf3c1
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- nonResourceURLs: ["/metrics"]
  verbs: ["get"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rbactriage-op-c71ffdf3c1
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rbactriage-op-c71ffdf3c1
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rbactriage-op-a4acf1431f
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
rules:
- apiGroups: [""]
  resources: ["nodes/proxy"]
  verbs: ["get"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rbactriage-op-a4acf1431f
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: rbactriage-op-a4acf1431f
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rbactriage-op-c4f457229c
  labels:
    app.kubernetes.io/managed-by: rbactriage
    rbactriage/subject: released.op
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "system:auth-delegator"
subjects:
- kind: ServiceAccount
  name: op
  namespace: released
