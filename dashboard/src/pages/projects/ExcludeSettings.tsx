import { useState, type ReactNode } from 'react';
import { useAction } from '../../api';
import { Button, Card, Field, Grid, Input, Notice, Row, Stack } from '../../ui';
import { choicesOf } from '../../ui/form-data';
import { changeProject, type Project } from './project-api';

export function ExcludeSettings({ project }: { project: Project }): ReactNode {
  const [rows, setRows] = useState(() => project.exclude.map((each, key) => ({ ...each, key })));
  const save = useAction(
    (form: FormData) => {
      const reasons = choicesOf(form, 'reason');
      const exclude = choicesOf(form, 'path').map((path, at) => ({
        path: path.trim(),
        reason: reasons[at]?.trim() ?? '',
      }));
      return changeProject(project.id, { exclude });
    },
    { success: 'Excludes saved', inlineError: true },
  );
  const add = (): void => setRows([...rows, { path: '', reason: '', key: (rows.at(-1)?.key ?? 0) + 1 }]);
  return (
    <Card
      title="Excludes"
      description="From the next scan, these files and folders are not checked. Each report names them."
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(new FormData(event.currentTarget));
        }}
      >
        <Stack>
          {rows.map(({ path, reason, key }, at) => (
            <Stack key={key} gap={2}>
              <Grid min={220}>
                <Field label={`Path or glob ${at + 1}`}>
                  <Input name="path" required placeholder="test/fixtures" defaultValue={path} />
                </Field>
                <Field label={`Reason ${at + 1}`}>
                  <Input name="reason" required placeholder="Never installed" defaultValue={reason} />
                </Field>
              </Grid>
              <Row>
                <Button size="sm" onClick={() => setRows(rows.filter((each) => each.key !== key))}>
                  Remove exclude {at + 1}
                </Button>
              </Row>
            </Stack>
          ))}
          {save.error && <Notice tone="danger">{save.error.message}</Notice>}
          <Row>
            <Button onClick={add}>Add an exclude</Button>
            <Button type="submit" busy={save.isPending}>
              Save excludes
            </Button>
          </Row>
        </Stack>
      </form>
    </Card>
  );
}
