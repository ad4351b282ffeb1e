apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "watcher.fullname" . }}
  namespace: {{ .Release.Namespace }}
