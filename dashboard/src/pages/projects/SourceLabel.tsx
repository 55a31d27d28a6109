import type { ReactNode } from 'react';
import { plural } from '../../ui';
import type { Project } from './project-api';

export function SourceLabel({ project: { repository, manifest } }: { project: Project }): ReactNode {
  if (repository)
    return <span style={{ overflowWrap: 'anywhere' }}>{repository.url.replace(/^https?:\/\/|\.git$/g, '')}</span>;
  return manifest ? plural(manifest.fileCount, 'uploaded file') : 'No source';
}
