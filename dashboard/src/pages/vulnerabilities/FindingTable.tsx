import { useState, type ReactNode } from 'react';
import { Button, Table, useCan, type Column } from '../../ui';
import { findingKey } from './columns';
import { FindingTriage } from './FindingTriage';
import type { Finding } from './queries';

interface Props {
  label: string;
  columns: readonly Column<Finding>[];
  findings: readonly Finding[];
}

/** A table of findings. Members who may triage get a button on each open finding. */
export function FindingTable({ label, columns, findings }: Props): ReactNode {
  const mayTriage = useCan('projects.write');
  const [chosen, setChosen] = useState<Finding | null>(null);
  const actions: Column<Finding> = {
    header: 'Actions',
    hideHeader: true,
    align: 'end',
    cell: (finding) =>
      finding.status === 'open' && (
        <Button
          size="sm"
          aria-label={`Triage ${finding.id} in ${finding.projectName}`}
          onClick={() => setChosen(finding)}
        >
          Triage
        </Button>
      ),
  };
  return (
    <>
      <Table label={label} columns={[...columns, mayTriage && actions]} rows={findings} rowKey={findingKey} />
      {chosen && <FindingTriage finding={chosen} onClose={() => setChosen(null)} />}
    </>
  );
}
