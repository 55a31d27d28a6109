import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, unwrap } from '../../api';
import { ButtonLink, Notice, plural } from '../../ui';
import { listLink, type Filter } from './filter';

/** Says that suppressed findings match a filter of open ones, so that a short list does not pass for "not affected". */
export function LeftOut({ filter }: { filter: Filter }): ReactNode {
  const query = { ...filter, state: 'suppressed', limit: 1, total: true } as const;
  const { data, error } = useQuery({
    queryKey: ['suppressed-findings', query],
    queryFn: () => unwrap(api.GET('/api/vulnerabilities', { params: { query } })),
  });
  if (!data?.total && !error) return null;
  return (
    <Notice
      action={
        <ButtonLink size="sm" to={listLink({ ...filter, state: 'unfixed' })}>
          Include suppressed
        </ButtonLink>
      }
    >
      This list leaves out {data?.total ? plural(data.total, 'suppressed finding') : 'suppressed findings'}.
    </Notice>
  );
}
