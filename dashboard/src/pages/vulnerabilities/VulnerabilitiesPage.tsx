import { Download, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, download, unwrap, useAction, usePagedList } from '../../api';
import { Button, ButtonLink, Card, Empty, LoadMore, Page, QueryState, Table } from '../../ui';
import { AGE, findingKey, PACKAGE, PROJECT, SEVERITY, vulnerabilityColumn } from './columns';
import { Coverage } from './Coverage';
import { searchOf, useFilter } from './filter';
import { Filters } from './Filters';
import { LeftOut } from './LeftOut';
import { NothingOpen } from './NothingOpen';
import { useTriageColumn } from './triage-column';

export function VulnerabilitiesPage(): ReactNode {
  const filter = useFilter();
  const search = searchOf(filter).toString();
  const list = usePagedList(['findings', search], (cursor) =>
    unwrap(api.GET('/api/vulnerabilities', { params: { query: { ...filter, cursor, total: true } } })),
  );
  const triage = useTriageColumn();
  const mayLeaveOut = search !== '' && (filter.state ?? 'open') === 'open' && !filter.overdue && !list.error;
  const exporting = useAction(() => download(`/api/vulnerabilities?format=csv&${search}`, 'vulnerabilities.csv'), {
    refresh: false,
  });
  const noMatch = (
    <Empty
      icon={SearchX}
      title="Nothing matches these filters"
      action={<ButtonLink to="/vulnerabilities">Clear filters</ButtonLink>}
    />
  );
  return (
    <Page
      title="Vulnerabilities"
      description="One row for each vulnerability of an installed package, the most urgent first."
      actions={
        <Button icon={Download} busy={exporting.isPending} onClick={() => exporting.mutate()}>
          Export CSV
        </Button>
      }
    >
      <Coverage projectId={filter.projectId} />
      <Filters filter={filter} />
      {mayLeaveOut && <LeftOut filter={filter} />}
      <Card flush>
        <QueryState query={list} empty={search ? noMatch : <NothingOpen />}>
          {(findings) => (
            <Table
              label="Vulnerabilities"
              columns={[vulnerabilityColumn(filter.q), SEVERITY, PACKAGE, PROJECT, AGE, triage.column]}
              rows={findings}
              rowKey={findingKey}
            />
          )}
        </QueryState>
        <LoadMore list={list} />
      </Card>
      {triage.dialog}
    </Page>
  );
}
