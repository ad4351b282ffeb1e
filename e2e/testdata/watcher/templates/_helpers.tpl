{{- define "watcher.fullname" -}}
{{ .Release.Name }}-{{ .Chart.Name }}
{{- end }}
