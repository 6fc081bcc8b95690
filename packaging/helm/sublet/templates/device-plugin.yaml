{{- if .Values.devicePlugin.enabled }}
{{- $it := dict "root" . "part" "device-plugin" }}
{{- $own := .Values.devicePlugin }}
{{ include "sublet.account" $it }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "sublet.metadata" $it | nindent 2 }}
data:
  agent.toml: {{ $own.config | quote }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {{- include "sublet.metadata" $it | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "sublet.labels" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "sublet.labels" $it | nindent 8 }}
      annotations:
        checksum/config: {{ $own.config | sha256sum | quote }}
    spec:
      {{- include "sublet.pod" $it | nindent 6 }}
      containers:
        - name: device-plugin
          {{- include "sublet.image" . | nindent 10 }}
          args:
            - device-plugin
            - --config=/etc/sublet/agent.toml
            - --driver-root=/driver
            - {{ printf "--host-driver-root=%s" $own.driverRoot | quote }}
            - {{ printf "--data=%s" $own.data | quote }}
            - {{ printf "--resource=%s" $own.resource | quote }}
            - {{ printf "--shared=%s," (join "," $own.shared) | quote }}
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          resources: {{ toJson $own.resources }}
          # It opens every card, and ends the processes that go beyond their shares.
          securityContext: {privileged: true, readOnlyRootFilesystem: true}
          volumeMounts:
            - {name: plugins, mountPath: /var/lib/kubelet/device-plugins}
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
            - {name: driver, mountPath: /driver}
            - {name: data, mountPath: {{ $own.data | quote }}}
            - {name: config, mountPath: /etc/sublet, readOnly: true}
      volumes:
        - name: plugins
          hostPath: {path: {{ printf "%s/device-plugins" .Values.kubeletRoot | quote }}, type: Directory}
        - name: pod-resources
          hostPath: {path: {{ printf "%s/pod-resources" .Values.kubeletRoot | quote }}, type: Directory}
        - name: driver
          hostPath: {path: {{ $own.driverRoot | quote }}, type: Directory}
        - name: data
          hostPath: {path: {{ $own.data | quote }}, type: DirectoryOrCreate}
        - name: config
          configMap: {name: {{ .Release.Name }}-device-plugin}
{{- end }}
