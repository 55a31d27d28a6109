import { Access } from './0001-access.js';
import { Advisories } from './0002-advisories.js';
import { RegistryCache } from './0003-registry-cache.js';
import { Exploitation } from './0004-exploitation.js';
import { OutboxAndActivity } from './0005-outbox-and-activity.js';
import { People } from './0006-people.js';
import { Vulnerabilities } from './0007-vulnerabilities.js';
import { Projects } from './0008-projects.js';
import { Webhooks } from './0009-webhooks.js';
import { PentestTargets } from './0010-pentest-targets.js';
import { PentestRuns } from './0011-pentest-runs.js';
import { PentestSchedules } from './0012-pentest-schedules.js';
import { AdvisoryReservations } from './0013-advisory-reservation.js';
import { RateLimits } from './0014-rate-limits.js';
import { AdoptedSecrets } from './0015-adopted-secret.js';
import { PasswordSetAt } from './0016-password-set-at.js';
import { PentestFindingIdentity } from './0017-pentest-finding-identity.js';
import { CurrentState } from './0018-current-state.js';
import { EnrichmentColumns } from './0019-enrichment-columns.js';
import { ProjectExcludes } from './0020-project-excludes.js';
import { UnlockedPackages } from './0021-unlocked-packages.js';
import { OutboxAsQueue } from './0022-outbox-as-queue.js';

/** In order. Databases record these names, so a released migration is never renamed or edited. */
export const MIGRATIONS = [
  { name: '0001-access', class: Access },
  { name: '0002-advisories', class: Advisories },
  { name: '0003-registry-cache', class: RegistryCache },
  { name: '0004-exploitation', class: Exploitation },
  { name: '0005-outbox-and-activity', class: OutboxAndActivity },
  { name: '0006-people', class: People },
  { name: '0007-vulnerabilities', class: Vulnerabilities },
  { name: '0008-projects', class: Projects },
  { name: '0009-webhooks', class: Webhooks },
  { name: '0010-pentest-targets', class: PentestTargets },
  { name: '0011-pentest-runs', class: PentestRuns },
  { name: '0012-pentest-schedules', class: PentestSchedules },
  { name: '0013-advisory-reservation', class: AdvisoryReservations },
  { name: '0014-rate-limits', class: RateLimits },
  { name: '0015-adopted-secret', class: AdoptedSecrets },
  { name: '0016-password-set-at', class: PasswordSetAt },
  { name: '0017-pentest-finding-identity', class: PentestFindingIdentity },
  { name: '0018-current-state', class: CurrentState },
  { name: '0019-enrichment-columns', class: EnrichmentColumns },
  { name: '0020-project-excludes', class: ProjectExcludes },
  { name: '0021-unlocked-packages', class: UnlockedPackages },
  { name: '0022-outbox-as-queue', class: OutboxAsQueue },
];
