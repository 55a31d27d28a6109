import type { ReactNode } from 'react';
import { Button, Notice } from '../../ui';
import { Gaps } from './Gaps';
import { useSummary } from './queries';

/** Shows the coverage gaps on a page that does not load the summary itself. */
export function Coverage({ projectId }: { projectId?: string }): ReactNode {
  const { data, error, refetch } = useSummary(projectId);
  if (!error) return data && <Gaps summary={data} />;
  return (
    <Notice
      tone="warning"
      title="It is unknown whether everything was checked"
      action={
        <Button
          size="sm"
          onClick={() => {
            refetch();
          }}
        >
          Try again
        </Button>
      }
    >
      {error.message}
    </Notice>
  );
}
