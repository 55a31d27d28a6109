import { Lock } from 'lucide-react';
import type { ComponentType, ReactNode } from 'react';
import type { RouteObject } from 'react-router';
import { useIdentity, type Scope } from '../api';
import { Card, Empty, Page } from '../ui';

function NeedsScope({ scope, children }: { scope?: Scope; children: ReactNode }): ReactNode {
  const { scopes } = useIdentity();
  if (!scope || scopes.includes(scope)) return children;
  return (
    <Page title="No access">
      <Card>
        <Empty icon={Lock} title="Your role cannot open this page">
          An owner of your organization can change your role.
        </Empty>
      </Card>
    </Page>
  );
}

/** A route whose code loads when it is first opened: `lazyPage('audit', async () => (await import('./X')).X, 'audit.run')`. */
export function lazyPage(path: string, load: () => Promise<ComponentType>, scope?: Scope): RouteObject {
  return {
    path,
    async lazy() {
      const Content = await load();
      return {
        element: (
          <NeedsScope scope={scope}>
            <Content />
          </NeedsScope>
        ),
      };
    },
  };
}
