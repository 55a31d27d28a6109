import { gunzipSync } from 'node:zlib';
import { Migration } from '@mikro-orm/migrations';

const unpack = <Value>(packed: unknown): Value => JSON.parse(gunzipSync(packed as Buffer).toString()) as Value;

export class CurrentState extends Migration {
  override async up(): Promise<void> {
    await this.execute(`
      alter table triage_decision add ecosystem text, add package text, add ended_at timestamptz;
      -- Such a list may join flaws that have different fixes. The decision keeps the advisory that it named.
      update triage_decision set ids = ids[1:1]
      where (select count(*) from unnest(ids) as id where id like 'GHSA-%') > 1
        and (select count(*) from unnest(ids) as id where id like 'CVE-%') > 1;

      alter table project_finding add decision_ids uuid[] not null default '{}';
      alter table project_finding alter decision_ids drop default;
      update project_finding as finding set decision_ids = array(
        select id from triage_decision
        where id in (finding.project_decision_id, finding.organization_decision_id) and ids && finding.ids
        order by project_id is null)
      where project_decision_id is not null or organization_decision_id is not null;
      alter table project_finding drop project_decision_id, drop organization_decision_id;

      alter table project add repository_policy text, add files_sent_at timestamptz;
      alter table watched_project
        add recorded_at timestamptz, add verdict_basis text, add file_history text not null default '{}',
        add unchecked_packages text not null default '[]';
      -- The open findings are matched again, which parts the flaws that aliases had joined.
      update watched_project set overlay = '';
    `);
    for (const { id } of await this.execute('select id from project where last_scan_id is not null')) {
      await this.keepOfLastScan(id as string);
    }
  }

  /** A scan did not store its policy, so a project that has one gets its verdict from its next scan. */
  private async keepOfLastScan(projectId: string): Promise<void> {
    const [scan] = await this.execute(
      `select finished_at, summary ->> 'policyPassed' as passed, result, inventory, target_framework
       from project join scan on scan.id = last_scan_id join scan_content on scan_id = scan.id where project.id = ?`,
      [projectId],
    );
    if (!scan) return;
    const result = unpack<{ typosquatWarnings: unknown[]; licenseIssues: unknown[] }>(scan.result);
    const { manifests } = unpack<{ manifests: { path: string; declaredIn?: string[] }[] }>(scan.inventory);
    const deductions = { typosquats: result.typosquatWarnings.length, licenseIssues: result.licenseIssues.length };
    const rules = scan.passed === null ? { policy: {}, deductions, breaksOthers: deductions.licenseIssues > 0 } : null;
    const history = {
      manifests: manifests.map(({ path }) => path),
      imports: Object.fromEntries(
        manifests.flatMap(({ path, declaredIn }) => (declaredIn ? [[path, declaredIn]] : [])),
      ),
      targetFramework: (scan.target_framework as string | null) ?? undefined,
    };
    await this.execute('update watched_project set recorded_at = ?, verdict_basis = ?, file_history = ? where id = ?', [
      scan.finished_at,
      JSON.stringify({ ...deductions, rules }),
      JSON.stringify(history),
      projectId,
    ]);
  }
}
