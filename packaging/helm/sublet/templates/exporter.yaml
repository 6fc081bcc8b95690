{{- if .Values.exporter.enabled }}
{{- $it := dict "root" . "part" "exporter" }}
{{- $own := .Values.exporter }}
{{ include "sublet.account" (merge (dict "gets" (list "namespaces" "nodes")) $it) }}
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
    spec:
      {{- include "sublet.pod" $it | nindent 6 }}
      {{- if and $own.runtimeClassName (not $own.driverRoot) }}
      runtimeClassName: {{ $own.runtimeClassName | quote }}
      {{- end }}
      containers:
        - name: exporter
          {{- include "sublet.image" . | nindent 10 }}
          args:
            - exporter
            - {{ printf "--every=%s" $own.every | quote }}
            - {{ printf "--team-label=%s," (join "," $own.teamLabels) | quote }}
            - {{ printf "--system-namespace=%s" (append $own.systemNamespaces .Release.Namespace | join ",") | quote }}
            {{- with $own.nodeLabels }}
            - {{ printf "--node-label=%s" (join "," .) | quote }}
            {{- end }}
            {{- if $own.driverRoot }}
            - --driver-root=/driver
            {{- end }}
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            {{- if not $own.driverRoot }}
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9470}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 30
          resources: {{ toJson $own.resources }}
          securityContext:
            # Only root may open the kubelet's socket.
            runAsUser: 0
            readOnlyRootFilesystem: true
            {{- if $own.privileged }}
            privileged: true
            {{- else }}
            allowPrivilegeEscalation: false
            seccompProfile: {type: RuntimeDefault}
            capabilities: {drop: [ALL]{{ if $own.lookInside }}, add: [SYS_PTRACE]{{ end }}}
            {{- end }}
          volumeMounts:
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
            {{- if $own.driverRoot }}
            - {name: driver, mountPath: /driver}
            {{- end }}
      volumes:
        - name: pod-resources
          hostPath: {path: {{ printf "%s/pod-resources" .Values.kubeletRoot | quote }}, type: Directory}
        {{- if $own.driverRoot }}
        - name: driver
          hostPath: {path: {{ $own.driverRoot | quote }}, type: Directory}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "sublet.metadata" $it | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "sublet.labels" $it | nindent 4 }}
  ports:
    - {name: metrics, port: 9470, targetPort: metrics}
{{- end }}
