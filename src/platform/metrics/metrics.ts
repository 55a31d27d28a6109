import { Injectable } from '@nestjs/common';
import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';
import type { AuditPhase } from '../../core/audit/run-audit.js';

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30];
/** Gauges that are named like counters, which Prometheus's linter refuses. */
const MISNAMED = ['handles', 'requests', 'resources'].map((kind) => `nodejs_active_${kind}_total`);

/** What this process counts as it works. Labels come from fixed sets, never from a caller's text. */
@Injectable()
export class Metrics {
  readonly registry = new Registry();

  readonly requests = new Histogram({
    name: 'lockwarden_http_request_duration_seconds',
    help: 'Requests, by route pattern and status.',
    labelNames: ['method', 'route', 'status'],
    buckets: SECONDS,
    registers: [this.registry],
  });

  private readonly auditPhases = new Histogram({
    name: 'lockwarden_audit_phase_duration_seconds',
    help: 'The phases of audits.',
    labelNames: ['phase'],
    buckets: SECONDS,
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
    for (const name of MISNAMED) this.registry.removeSingleMetric(name);
  }

  /** Each value of the label starts at zero, or `increase()` would miss its first event. */
  counter<Value extends string>(
    name: string,
    help: string,
    label: string,
    values: readonly Value[],
  ): (value: Value, amount?: number) => void {
    const counter = new Counter({ name, help, labelNames: [label], registers: [this.registry] });
    for (const value of values) counter.inc({ [label]: value }, 0);
    return (value, amount) => counter.inc({ [label]: value }, amount);
  }

  observeAuditPhases(seconds: Partial<Record<AuditPhase, number>>): void {
    for (const [phase, duration] of Object.entries(seconds)) this.auditPhases.observe({ phase }, duration);
  }
}
