import type { EntityManager } from '@mikro-orm/postgresql';
import { DAY_MS } from '../../core/model/units.js';
import { SEVERITIES, type Severity } from '../../core/model/vulnerability.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { levelOf, type Deadlines } from '../../core/exposure/aging.js';
import type { DecisionScope } from '../../core/triage/decisions.js';
import type { TriageState } from '../../core/triage/triage.js';
import { FINDING_COLUMNS, milliseconds, type StoredFinding } from './finding.queries.js';
import { within, type Condition, type ProjectScope } from './project-scope.js';

/** Each finding with the `decision` that holds for it. */
export const TRIAGED_FINDINGS = `project_finding as finding
  left join lateral (
    select id, state from triage_decision
    where finding.decision_ids <> '{}' and id = any (finding.decision_ids) and (expires_at is null or expires_at > now())
    order by array_position(finding.decision_ids, id) limit 1
  ) as decision on true`;

const TRIAGE_STATE = `coalesce(decision.state, 'open')`;
export const SUPPRESSED = `${TRIAGE_STATE} in ('false_positive', 'accepted_risk')`;
export const OPEN = `finding.status = 'open'`;

export const STATES = {
  open: `${OPEN} and not ${SUPPRESSED}`,
  suppressed: `${OPEN} and ${SUPPRESSED}`,
  confirmed: `${OPEN} and ${TRIAGE_STATE} = 'confirmed'`,
  false_positive: `${OPEN} and ${TRIAGE_STATE} = 'false_positive'`,
  accepted_risk: `${OPEN} and ${TRIAGE_STATE} = 'accepted_risk'`,
  unfixed: OPEN,
  fixed: `finding.status = 'fixed'`,
  removed: `finding.status = 'removed'`,
  withdrawn: `finding.status = 'withdrawn'`,
  all: 'true',
} as const;

export type Position = [urgency: number, advisoryId: string, id: string];

export interface FindingFilter {
  readonly state: keyof typeof STATES;
  readonly severity?: Severity;
  readonly ecosystem?: Ecosystem;
  readonly package?: string;
  readonly text?: string;
  /** Keeps the findings that have any of these as id or alias. */
  readonly ids?: readonly string[];
  readonly overdueBy?: Deadlines;
  readonly after?: Position;
}

export interface ListedFinding extends StoredFinding {
  readonly projectName: string;
  readonly position: Position;
  readonly triage:
    | (DecisionScope & {
        readonly state: TriageState;
        readonly reason: string;
        readonly decidedBy: string;
        readonly decidedAt: number;
        readonly expiresAt: number | null;
      })
    | null;
}

const ORDERS = {
  urgency: 'finding.urgency, finding.advisory_id, finding.id',
  age: 'finding.opened_at, finding.urgency, finding.id',
};

export function isOverdue(deadlines: Deadlines): Condition {
  const cases = SEVERITIES.map((severity) => `when '${severity}' then ?::timestamptz`).join(' ');
  const limits = SEVERITIES.map((severity) => new Date(Date.now() - deadlines[levelOf(severity)] * DAY_MS));
  return [`finding.opened_at < case finding.severity ${cases} end`, ...limits];
}

export function listFindings(
  em: EntityManager,
  projectScope: ProjectScope,
  filter: FindingFilter,
  order: keyof typeof ORDERS,
  limit: number | null,
): Promise<ListedFinding[]> {
  const { sql, values } = within(projectScope, 'finding', conditionsOf(filter));
  return em.execute(
    `select ${FINDING_COLUMNS}, json_build_array(${ORDERS.urgency}) as position,
       (select name from watched_project where id = finding.project_id) as "projectName",
       (select json_build_object(
          'state', state, 'reason', reason, 'projectId', project_id, 'ecosystem', ecosystem, 'package', package,
          'decidedBy', decided_by,
          'decidedAt', ${milliseconds('created_at')}, 'expiresAt', ${milliseconds('expires_at')})
        from triage_decision where id = finding.decision_id) as triage
     from (
       select finding.*, decision.id as decision_id from ${TRIAGED_FINDINGS}
       where ${sql} order by ${ORDERS[order]} limit ?
     ) as finding
     order by ${ORDERS[order]}`,
    [...values, limit],
  );
}

function conditionsOf(filter: FindingFilter): Condition[] {
  const { state, severity, ecosystem, package: name, text, ids, overdueBy, after } = filter;
  const conditions: Condition[] = [[STATES[state]]];
  if (severity) conditions.push(['finding.severity = ?', severity]);
  if (ecosystem) conditions.push(['finding.ecosystem = ?', ecosystem]);
  if (name) conditions.push(['finding.key in (?, ?)', name, name.toLowerCase()]);
  if (ids) conditions.push(['finding.ids && array[?]', ids]);
  if (overdueBy) conditions.push(isOverdue(overdueBy));
  if (after) conditions.push([`(${ORDERS.urgency}) > (?, ?, ?)`, ...after]);
  if (text) {
    const searched = `concat_ws(' ', finding.name, array_to_string(finding.ids, ' '), finding.summary)`;
    conditions.push([`strpos(lower(${searched}), lower(?)) > 0`, text]);
  }
  return conditions;
}
