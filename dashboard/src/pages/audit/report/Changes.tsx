import type { ReactNode } from 'react';
import type { Schemas } from '../../../api';
import { Card, Empty, formatNumber, SeverityBadge, Stack, Table, type Column } from '../../../ui';
import { AdvisoryLink } from './AdvisoryLink';

type Finding = Schemas['FindingRefDto'];

const COLUMNS: Column<Finding>[] = [
  {
    header: 'Package',
    width: '24%',
    cell: (each) => (
      <code>
        {each.package}@{each.version}
      </code>
    ),
  },
  { header: 'Severity', width: '120px', cell: ({ severity }) => <SeverityBadge severity={severity} /> },
  { header: 'Advisory', width: '190px', cell: ({ id }) => <AdvisoryLink id={id} /> },
  { header: 'Summary', cell: ({ summary }) => summary },
];

function Findings({
  title,
  description,
  rows,
}: {
  title: string;
  description: string;
  rows: readonly Finding[];
}): ReactNode {
  if (rows.length === 0) return null;
  return (
    <Card flush title={`${formatNumber(rows.length)} ${title}`} description={description}>
      <Table
        label={title}
        columns={COLUMNS}
        rows={rows}
        rowKey={(each) => `${each.id} ${each.ecosystem} ${each.package} ${each.version}`}
      />
    </Card>
  );
}

export const countChanges = (changes: Schemas['ScanChangesDto']): number =>
  changes.new.length + changes.fixed.length + changes.removed.length;

export function Changes({ changes, complete }: { changes: Schemas['ScanChangesDto']; complete: boolean }): ReactNode {
  if (countChanges(changes) === 0) {
    return (
      <Card>
        <Empty title={complete ? 'Nothing changed' : 'No change seen, but the check is incomplete'}>
          This scan opened no finding and fixed none.
        </Empty>
      </Card>
    );
  }
  return (
    <Stack>
      <Findings title="new" description="Not open in the project at its previous scan." rows={changes.new} />
      <Findings title="fixed" description="Open before this scan, and gone in it." rows={changes.fixed} />
      <Findings
        title="no longer scanned"
        description="A file that held them was left out, which is no fix."
        rows={changes.removed}
      />
    </Stack>
  );
}
