import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRouteError } from 'react-router';
import { ButtonLink, Card, Empty, ErrorState, Page } from '../ui';

export function NotFoundPage(): ReactNode {
  return (
    <Page title="Page not found">
      <Card>
        <Empty
          icon={Compass}
          title="Nothing lives at this address"
          action={<ButtonLink to="/">Go to the overview</ButtonLink>}
        >
          The link may be mistyped or cut short.
        </Empty>
      </Card>
    </Page>
  );
}

/** A reload also fixes a tab that still requests the files of the version before an upgrade. */
export function CrashPage(): ReactNode {
  const error = useRouteError();
  return (
    <Page title="Something went wrong">
      <Card>
        <ErrorState
          error={error instanceof Error ? error : new Error('The page failed.')}
          onRetry={() => location.reload()}
        />
      </Card>
    </Page>
  );
}
