# This file has not been run on a cluster. Build the image from packaging/Dockerfile, and put its name below.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: warpglass
  labels: { app.kubernetes.io/name: warpglass }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: warpglass }
  template:
    metadata:
      labels: { app.kubernetes.io/name: warpglass }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9400" }
    spec:
      # It asks for no nvidia.com/gpu, so it takes none from jobs. The runtime shows it all of them.
      runtimeClassName: nvidia
      nodeSelector: { nvidia.com/gpu.present: "true" }
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      hostPID: true # to name the processes on each GPU
      automountServiceAccountToken: false
      containers:
        - name: warpglass
          image: warpglass:latest
          imagePullPolicy: IfNotPresent
          args: [serve, --listen, 0.0.0.0, --port, "9400", --incident-folder, /var/lib/warpglass]
          ports:
            - { name: http, containerPort: 9400 }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            initialDelaySeconds: 15
            periodSeconds: 30
          resources:
            requests: { cpu: 50m, memory: 128Mi }
            limits: { memory: 1Gi }
          securityContext:
            readOnlyRootFilesystem: true
            # For the counters, and for other users' processes.
            capabilities: { drop: [ALL], add: [SYS_ADMIN, SYS_PTRACE, DAC_READ_SEARCH] }
          volumeMounts:
            - { name: incidents, mountPath: /var/lib/warpglass }
            # Only the names of its files are read, to label metrics with their pod.
            - { name: containers, mountPath: /var/log/containers, readOnly: true }
      volumes:
        - name: incidents
          hostPath: { path: /var/lib/warpglass, type: DirectoryOrCreate }
        - name: containers
          hostPath: { path: /var/log/containers }
