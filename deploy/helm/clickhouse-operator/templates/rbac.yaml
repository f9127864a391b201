apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "operator.labels" . | nindent 4 }}

{{- $name := .Release.Name }}
{{- $served := include "operator.rules.served" . }}
{{- include "operator.grant" (dict "root" . "name" (print $name "-own") "namespace" .Release.Namespace "rules" (include "operator.rules.own" .)) }}

{{- range .Values.watchNamespaces }}
{{- include "operator.grant" (dict "root" $ "name" $name "namespace" . "rules" $served) }}
{{- else }}
{{- include "operator.grant" (dict "root" . "name" $name "rules" (print $served (include "operator.rules.cluster" .))) }}
{{- end }}

{{- if and .Values.cosi.enabled .Values.cosi.readBuckets }}
{{- include "operator.grant" (dict "root" . "name" (print $name "-buckets") "rules" (include "operator.rules.buckets" .)) }}
{{- end }}
