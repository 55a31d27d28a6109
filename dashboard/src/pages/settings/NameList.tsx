import type { ReactNode } from 'react';
import { Badge, Row } from '../../ui';

/** Shows a list of scope or event names. */
export function NameList({ names }: { names: readonly string[] }): ReactNode {
  return (
    <Row gap={1}>
      {names.map((name) => (
        <Badge key={name}>
          <code>{name}</code>
        </Badge>
      ))}
    </Row>
  );
}
