{{- /* With no namespace named, the operator would serve only its own. */ -}}
{{- $config := deepCopy .Values.config }}
{{- $named := dig "watch" "namespaces" dict $config }}
{{- if not (or .Values.watchNamespaces $config.watchNamespaces) }}
{{- if or (empty $named) (and (kindIs "map" $named) (empty $named.include)) }}
{{- $_ := mergeOverwrite $config (dict "watch" (dict "namespaces" (merge (dict "include" (list ".*")) ($named | default dict)))) }}
{{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-config
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "operator.labels" . | nindent 4 }}
data:
  config.yaml: {{ toYaml $config | quote }}
{{- range $folder, $files := .Values.files }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-{{ include "operator.folderName" $folder }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "operator.labels" $ | nindent 4 }}
data: {{- toYaml $files | nindent 2 }}
{{- end }}
