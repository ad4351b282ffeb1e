{{- if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "watcher.fullname" . }}
  namespace: {{ .Release.Namespace }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  {{- if .Values.rbac.services }}
  - apiGroups: [""]
    resources: [services]
    verbs: [list]
  {{- end }}
  {{- if .Values.rbac.secrets }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list]
  {{- end }}
  {{- with .Values.rbac.extraRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "watcher.fullname" . }}
  namespace: {{ .Release.Namespace }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "watcher.fullname" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "watcher.fullname" . }}
    namespace: {{ .Release.Namespace }}
{{- end }}
