# Alert rules for hosts that run `warpglass serve`. Test a change with: promtool test rules alerts_test.yml
groups:
  - name: warpglass
    rules:
      - alert: GpuUnfit
        expr: warpglass_health_finding{status=~"critical|error|offline"} == 1
        labels: { severity: critical }
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} is {{ $labels.status }}: {{ $labels.cause }}"
          action: "{{ $labels.action }}"

      - alert: GpuDegraded
        expr: warpglass_health_finding{status="warning", kind!="cpu"} == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} has a warning: {{ $labels.cause }}"
          action: "{{ $labels.action }}"

      # A counter of faults first appears at 1, which increase() would not see.
      - alert: GpuFault
        expr: >
          warpglass_faults_total > warpglass_faults_total offset 10m
          or (warpglass_faults_total unless warpglass_faults_total offset 10m)
          and on (instance, uuid) warpglass_device_info offset 10m
        labels: { severity: info }
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} reported {{ $labels.fault }} {{ $labels.code }}"
          action: Run warpglass health on the host, and open the recording of the incident.

      - alert: GpuMissing
        expr: >
          max by (job, instance, uuid) (last_over_time(warpglass_device_info{kind="gpu"}[1d]))
          unless on (job, instance, uuid) warpglass_device_info
          and on (job, instance) up == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} no longer has {{ $labels.uuid }}"
          action: Look for the card in lspci and dmesg.

      - alert: GpuRuleFiring
        expr: warpglass_alert_firing == 1
        labels: { severity: warning }
        annotations:
          summary: "On device {{ $labels.device }} of {{ $labels.instance }}: {{ $labels.rule }}"
          action: Open the recording of the incident.

      - alert: GpuIdleButAllocated
        expr: >
          (avg_over_time(warpglass_busy_ratio{kind!="cpu"}[15m]) or avg_over_time(warpglass_sm_active_ratio[15m])) < 0.05
          and (min_over_time(warpglass_processes[15m]) > 0 or min_over_time(warpglass_memory_used_bytes[15m]) > 2^32)
        for: 45m
        labels: { severity: info }
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} is held, and has been idle for an hour"
          action: Ask whoever holds it. warpglass fleet names them.

      - alert: GpuBusyButEmpty
        expr: avg_over_time(warpglass_sm_active_ratio[15m]) < 0.2 and avg_over_time(warpglass_busy_ratio[15m]) > 0.8
        for: 45m
        labels: { severity: info }
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} is busy, with {{ $value | humanizePercentage }} of its SMs active"
          action: Run warpglass record --duration 20s on the host.

      - alert: WarpglassDown
        expr: up == 0 and on (job, instance) last_over_time(warpglass_incidents_total[1d])
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          action: See whether the host is up, and systemctl status warpglass.

      - alert: WarpglassLosingIncidents
        expr: increase(warpglass_failed_saves_total[1h]) + increase(warpglass_failed_webhooks_total[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} could not save or deliver an incident"
          action: See journalctl -u warpglass.
