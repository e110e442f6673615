# Prometheus rules for both hosts. For the Prometheus operator, this file is the spec of a PrometheusRule.
groups:
  - name: presync
    rules:
      - alert: PresyncDown
        expr: absent(presync_queue_depth)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No presync server is being scraped, so guarded apps may not be syncing.
      - alert: PresyncPolicyInvalid
        expr: >-
          sum(increase(presync_renders_total{result="invalid"}[10m])) > 0 unless sum(increase(presync_renders_total{result=~"passed|refused"}[10m])) > 0
          or count(presync_render_ready{reason="InvalidPolicy"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No app can be judged. Run `plugin policy check` on the platform policy.
      - alert: PresyncNoVerdict
        expr: sum(increase(presync_renders_total{result="failed"}[10m])) > 0 or sum(increase(presync_reconcile_errors_total[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Renders keep ending without a verdict. The log of presync has the cause.
      - alert: PresyncBacklog
        expr: presync_queue_depth > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Renders have been waiting for a worker for 15 minutes. Give presync more processors and a higher --concurrent.
      - alert: PresyncWatchFailing
        expr: sum by (kind) (increase(presync_watch_errors_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The Flux controller cannot watch {{ $labels.kind }}. Its CRD, or a right in flux/rbac.yaml, is missing.
      - alert: PresyncAppRefused
        # Of several repo-servers, the one that rendered the app last is right.
        expr: >-
          max by (app, project) (presync_app_passed == 0
            and on (app, project, instance) topk by (app, project) (1, presync_app_rendered_timestamp_seconds))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Argo CD cannot sync {{ $labels.app }}. The report is in its ComparisonError.
      - alert: PresyncRenderNotReady
        expr: max by (exported_namespace, name) (presync_render_ready{suspended="false"}) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Render {{ $labels.exported_namespace }}/{{ $labels.name }} publishes nothing new. The report is in its Ready condition.
      - alert: PresyncWaiverExpiring
        expr: max by (app, project) (presync_findings{rule="policy.waiver-expiring"}) > 0
        labels: {severity: info}
        annotations:
          summary: A waiver that {{ $labels.app }} needs ends within 14 days.
      - alert: PresyncPolicyNotChecked
        expr: max by (app, project, rule) (presync_rules_not_checked{rule=~"(quota|persona|cluster|custom)\\..*"}) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.app }} syncs without {{ $labels.rule }} having been checked."
