import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, unwrap, useIdentity, usePagedList, type Schemas } from '../../api';
import { rereadSession } from '../../api/query-client';
import {
  Badge,
  Button,
  Card,
  ConfirmDialog,
  LoadMore,
  QueryState,
  Row,
  sentenceCase,
  Table,
  Time,
  type Column,
} from '../../ui';
import { MemberDialog } from './MemberDialog';
import { SettingsPage } from './SettingsPage';

type Member = Schemas['MemberDto'];

export function MembersPage(): ReactNode {
  const { user } = useIdentity();
  const members = usePagedList(['members'], (cursor) =>
    unwrap(api.GET('/api/members', { params: { query: { cursor } } })),
  );
  const [editing, setEditing] = useState<{ member?: Member }>();
  const [removing, setRemoving] = useState<Member>();

  const columns: Column<Member>[] = [
    {
      header: 'Email',
      cell: ({ id, email, instanceAdmin }) => (
        <Row>
          <strong>{email}</strong>
          {id === user?.id && <Badge tone="accent">You</Badge>}
          {instanceAdmin && <Badge>Instance administrator</Badge>}
        </Row>
      ),
    },
    { header: 'Role', cell: ({ role }) => sentenceCase(role) },
    { header: 'Added', cell: ({ createdAt }) => <Time value={createdAt} format="date" /> },
    {
      header: 'Actions',
      hideHeader: true,
      align: 'end',
      cell: (member) => (
        <Row>
          <Button size="sm" aria-label={`Edit ${member.email}`} onClick={() => setEditing({ member })}>
            Edit
          </Button>
          <Button size="sm" aria-label={`Remove ${member.email}`} onClick={() => setRemoving(member)}>
            Remove
          </Button>
        </Row>
      ),
    },
  ];

  return (
    <SettingsPage>
      <Card
        flush
        title="Members"
        description="The people who can sign in."
        actions={
          <Button variant="primary" icon={Plus} onClick={() => setEditing({})}>
            Add member
          </Button>
        }
      >
        <QueryState query={members}>
          {(rows) => <Table label="Members" columns={columns} rows={rows} rowKey={({ id }) => id} />}
        </QueryState>
        <LoadMore list={members} />
      </Card>
      {editing && <MemberDialog member={editing.member} onClose={() => setEditing(undefined)} />}
      {removing && (
        <ConfirmDialog
          title={`Remove ${removing.email}?`}
          description={`${removing.id === user?.id ? 'You' : 'They'} will be signed out at once. API keys keep working until they are revoked.`}
          submitLabel="Remove member"
          success="Member removed"
          onSubmit={() => unwrap(api.DELETE('/api/members/{id}', { params: { path: { id: removing.id } } }))}
          onDone={() => void rereadSession()}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </SettingsPage>
  );
}
