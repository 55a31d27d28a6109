import type { ReactNode } from 'react';
import { useAction } from '../../api';
import { Button, Card, Field, Form, Grid, Input, Row, Stack } from '../../ui';
import { textOf } from '../../ui/form-data';
import { changeProject, readProject, type Project } from './project-api';
import { besideField } from './ProjectFields';

/** The service takes the whole list, so it is read again first. The list on screen may hold what someone has removed. */
async function setExclude(id: string, path: string, reason?: string): Promise<Project> {
  const others = (await readProject(id)).exclude.filter((each) => each.path !== path);
  return changeProject(id, { exclude: reason === undefined ? others : [...others, { path, reason }] });
}

function Exclude({ id, path, reason }: { id: string; path: string; reason: string }): ReactNode {
  const remove = useAction(() => setExclude(id, path), { success: 'Exclude removed' });
  return (
    <Row spread>
      <span style={{ overflowWrap: 'anywhere' }}>
        <code>{path}</code> <span className="muted">{reason}</span>
      </span>
      <Button size="sm" aria-label={`Remove ${path}`} busy={remove.isPending} onClick={() => remove.mutate()}>
        Remove
      </Button>
    </Row>
  );
}

export function ExcludeSettings({ project: { id, exclude } }: { project: Project }): ReactNode {
  const add = (form: FormData): Promise<Project> =>
    setExclude(id, textOf(form, 'path').trim(), textOf(form, 'reason').trim()).catch(besideField);
  return (
    <Card
      title="Excludes"
      description="From the next scan, these files and folders are not checked. Each report names them."
    >
      <Stack>
        {exclude.map((each) => (
          <Exclude key={`${each.path} ${each.reason}`} id={id} {...each} />
        ))}
        <Form
          onSubmit={add}
          success="Exclude added"
          buttons={(busy) => (
            <Row>
              <Button type="submit" busy={busy}>
                Add exclude
              </Button>
            </Row>
          )}
        >
          <Grid min={220}>
            <Field label="Path or glob">
              <Input name="path" required placeholder="test/fixtures" />
            </Field>
            <Field label="Reason">
              <Input name="reason" required placeholder="Never installed" />
            </Field>
          </Grid>
        </Form>
      </Stack>
    </Card>
  );
}
