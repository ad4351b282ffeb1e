{{- if .Values.seed }}
apiVersion: v1
kind: LimitRange
metadata:
  name: seed
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
{{- end }}
