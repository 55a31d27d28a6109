import type { ReactNode } from 'react';
import { ButtonLink, Notice, QueryState, Stack, Time } from '../../ui';
import { Report } from '../audit/report/Report';
import { GradeHistory } from './GradeHistory';
import { useScanDetails, type Project } from './project-api';
import { ScanRef } from './ScanHistory';

export function ScanReport({ project, scanId }: { project: Project; scanId: string }): ReactNode {
  const current = scanId === project.lastScan?.id;
  return (
    <Stack>
      <QueryState query={useScanDetails(project.id, scanId)}>
        {({ scan, result, policy, changes, suppressed }) => (
          <>
            {!current && (
              <Notice
                title="This is not the project’s current result"
                action={
                  <ButtonLink size="sm" to={`/projects/${project.id}`}>
                    Show current
                  </ButtonLink>
                }
              >
                It is the scan of <ScanRef scan={scan} /> from <Time value={scan.createdAt} format="datetime" />.
              </Notice>
            )}
            {scan.status === 'failed' && (
              <Notice tone="danger" title="This scan failed">
                {scan.error}
              </Notice>
            )}
            {result && (
              <Report
                result={result}
                policy={policy}
                changes={changes}
                suppressed={suppressed}
                projectId={project.id}
                current={(current && project.current) || undefined}
                aside={<GradeHistory key={project.lastScan?.id} project={project} />}
              />
            )}
          </>
        )}
      </QueryState>
    </Stack>
  );
}
