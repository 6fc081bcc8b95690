{{- if and .Values.exporter.enabled .Values.serviceMonitor.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "sublet.metadata" (dict "root" . "part" "exporter" "labels" .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "sublet.labels" (dict "root" . "part" "exporter") | nindent 6 }}
  endpoints:
    # The labels `namespace` and `pod` are the GPU's user's, and not the exporter's.
    - {port: metrics, interval: {{ .Values.serviceMonitor.interval | quote }}, honorLabels: true}
{{- end }}
{{- if and .Values.exporter.enabled .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "sublet.metadata" (dict "root" . "part" "dashboard" "labels" .Values.dashboard.labels) | nindent 2 }}
data:
  sublet-gpus.json: {{ .Files.Get "dashboard.json" | quote }}
{{- end }}
