{{- define "sublet.labels" -}}
app.kubernetes.io/name: sublet
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .part }}
{{- end }}

{{- define "sublet.metadata" -}}
name: {{ .root.Release.Name }}-{{ .part }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "sublet.labels" . | nindent 2 }}
  {{- with .labels }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end }}

{{/* An account that may only read pods, slices, and the kinds in .gets. */}}
{{- define "sublet.account" -}}
{{- $name := printf "%s-%s" .root.Release.Name .part -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "sublet.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .root.Release.Namespace }}-{{ $name }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [list]}
  {{- with .gets }}
  - {apiGroups: [""], resources: {{ toJson . }}, verbs: [get]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .root.Release.Namespace }}-{{ $name }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .root.Release.Namespace }}-{{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .root.Release.Namespace | quote }}}
{{- end }}

{{- define "sublet.pod" -}}
serviceAccountName: {{ .root.Release.Name }}-{{ .part }}
# NVML names processes by their ids on the host.
hostPID: true
nodeSelector: {{ .root.Values.nodeSelector | default (dict "nvidia.com/gpu.deploy.dcgm-exporter" "true") | toJson }}
tolerations: {{ toJson .root.Values.tolerations }}
imagePullSecrets: {{ toJson .root.Values.image.pullSecrets }}
priorityClassName: {{ .root.Values.priorityClassName | quote }}
{{- end }}

{{- define "sublet.image" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}
