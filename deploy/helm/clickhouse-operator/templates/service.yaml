apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "operator.labels" . | nindent 4 }}
spec:
  selector: {{- include "operator.selector" . | nindent 4 }}
  ports:
    - { name: ch-metrics, port: 8888, targetPort: ch-metrics }
    - { name: op-metrics, port: 9999, targetPort: op-metrics }
