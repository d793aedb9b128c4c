# Each rule has a case that fires, and near misses that stay quiet.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: health
    interval: 1m
    input_series:
      - { series: 'warpglass_health_finding{instance="a", device="0", status="offline", cause="xid-79", action="Reboot."}', values: 1x20 }
      - { series: 'warpglass_health_finding{instance="a", device="1", status="warning", cause="heat", action="Cool it."}', values: 1x20 }
      - { series: 'warpglass_health_finding{instance="a", device="2", status="healthy", cause="xid-31", action="Debug."}', values: 1x20 }
      - { series: 'warpglass_alert_firing{instance="a", device="0", rule="fan_pct < 1"}', values: 0 0 1 }
    alert_rule_test:
      - eval_time: 1m
        alertname: GpuUnfit
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, device: "0", status: offline, cause: xid-79, action: Reboot. }
            exp_annotations: { summary: "Device 0 of a is offline: xid-79", action: Reboot. }
      - { eval_time: 9m, alertname: GpuDegraded }
      - eval_time: 10m
        alertname: GpuDegraded
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, device: "1", status: warning, cause: heat, action: Cool it. }
            exp_annotations: { summary: "Device 1 of a has a warning: heat", action: Cool it. }
      - { eval_time: 1m, alertname: GpuRuleFiring }
      - eval_time: 2m
        alertname: GpuRuleFiring
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, device: "0", rule: fan_pct < 1 }
            exp_annotations: { summary: "On device 0 of a: fan_pct < 1", action: Open the recording of the incident. }

  - name: the first fault, a repeat, and one from before the first scrape
    interval: 1m
    input_series:
      - { series: 'warpglass_device_info{instance="a", uuid="A"}', values: 1x60 }
      - { series: 'warpglass_faults_total{instance="a", uuid="A", device="0", fault="xid", code="13"}', values: 1x60 }
      - { series: 'warpglass_faults_total{instance="a", uuid="A", device="0", fault="xid", code="31"}', values: _x15 1x24 2x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: GpuFault }
      - eval_time: 16m
        alertname: GpuFault
        exp_alerts: &fault
          - exp_labels: { severity: info, instance: a, uuid: A, device: "0", fault: xid, code: "31" }
            exp_annotations:
              summary: Device 0 of a reported xid 31
              action: Run warpglass health on the host, and open the recording of the incident.
      - { eval_time: 30m, alertname: GpuFault }
      - { eval_time: 42m, alertname: GpuFault, exp_alerts: *fault }

  - name: a card that goes, and a host that does
    interval: 1m
    input_series:
      - { series: 'up{job="gpu", instance="a"}', values: 1x30 }
      - { series: 'warpglass_device_info{job="gpu", instance="a", uuid="A", kind="gpu", driver_version="1"}', values: 1x4 stale }
      - { series: 'warpglass_device_info{job="gpu", instance="a", uuid="A", kind="gpu", driver_version="2"}', values: _x5 1x25 }
      - { series: 'warpglass_device_info{job="gpu", instance="a", uuid="B", kind="gpu"}', values: 1x4 stale }
      - { series: 'up{job="gpu", instance="b"}', values: 1x4 0x25 }
      - { series: 'warpglass_device_info{job="gpu", instance="b", uuid="C", kind="gpu"}', values: 1x4 stale }
      - { series: 'warpglass_incidents_total{job="gpu", instance="b"}', values: 0x4 stale }
      - { series: 'up{job="other", instance="c"}', values: 0x30 }
    alert_rule_test:
      - eval_time: 20m
        alertname: GpuMissing
        exp_alerts:
          - exp_labels: { severity: critical, job: gpu, instance: a, uuid: B }
            exp_annotations: { summary: a no longer has B, action: Look for the card in lspci and dmesg. }
      - eval_time: 20m
        alertname: WarpglassDown
        exp_alerts:
          - exp_labels: { severity: warning, job: gpu, instance: b }
            exp_annotations: { summary: b does not answer, action: "See whether the host is up, and systemctl status warpglass." }

  - name: held and idle, free and idle, busy and empty, busy and full
    interval: 1m
    input_series:
      - { series: 'warpglass_busy_ratio{instance="a", device="0"}', values: 0x60 }
      - { series: 'warpglass_processes{instance="a", device="0"}', values: 1x60 }
      - { series: 'warpglass_busy_ratio{instance="a", device="1"}', values: 0x60 }
      - { series: 'warpglass_processes{instance="a", device="1"}', values: 0x60 }
      - { series: 'warpglass_busy_ratio{instance="a", device="2"}', values: 1x60 }
      - { series: 'warpglass_processes{instance="a", device="2"}', values: 1x60 }
      - { series: 'warpglass_sm_active_ratio{instance="a", device="2"}', values: 0.03125x60 }
      - { series: 'warpglass_busy_ratio{instance="a", device="3"}', values: 1x60 }
      - { series: 'warpglass_sm_active_ratio{instance="a", device="3"}', values: 0.25x60 }
    alert_rule_test:
      - eval_time: 60m
        alertname: GpuIdleButAllocated
        exp_alerts:
          - exp_labels: { severity: info, instance: a, device: "0" }
            exp_annotations:
              summary: Device 0 of a is held, and has been idle for an hour
              action: Ask whoever holds it. warpglass fleet names them.
      - eval_time: 60m
        alertname: GpuBusyButEmpty
        exp_alerts:
          - exp_labels: { severity: info, instance: a, device: "2" }
            exp_annotations:
              summary: Device 2 of a is busy, with 3.125% of its SMs active
              action: Run warpglass record --duration 20s on the host.

  - name: a webhook that fails
    interval: 1m
    input_series:
      - { series: 'warpglass_failed_saves_total{instance="a"}', values: 0x10 }
      - { series: 'warpglass_failed_webhooks_total{instance="a"}', values: 3x5 4x5 }
    alert_rule_test:
      - { eval_time: 4m, alertname: WarpglassLosingIncidents }
      - eval_time: 8m
        alertname: WarpglassLosingIncidents
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: a could not save or deliver an incident, action: See journalctl -u warpglass. }
