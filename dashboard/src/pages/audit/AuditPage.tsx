import { Pencil, ScanSearch } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api, download, unwrap, useAction, type Schemas } from '../../api';
import { Button, Card, Notice, Page, plural, Progress, Row, Stack } from '../../ui';
import { AuditOptions, optionsOf } from './AuditOptions';
import { FilePicker } from './files/FilePicker';
import type { SourceFile } from './files/pick-files';
import { Report } from './report/Report';
import { SbomButton } from './SbomButton';

export function AuditPage(): ReactNode {
  const navigate = useNavigate();
  const [files, setFiles] = useState<SourceFile[]>([]);
  const audit = useAction((body: Schemas['AuditRequestDto']) => unwrap(api.POST('/api/audit', { body })), {
    inlineError: true,
    refresh: false,
    // An earlier report's filters would hide this one's findings.
    onSuccess: () => void navigate({ search: '' }, { replace: true }),
  });
  const result = audit.data;
  const subject = files.length > 3 ? plural(files.length, 'file') : files.map(({ path }) => path).join(', ');

  const actions = result && (
    <>
      <Button icon={Pencil} onClick={audit.reset}>
        Change files
      </Button>
      <SbomButton
        name="sbom"
        description={`Of ${subject}.`}
        save={(format, fileName) => download('/api/sbom', fileName, { ...audit.variables, format })}
      />
    </>
  );

  return (
    <Page
      title="Quick audit"
      description={
        result
          ? `Of ${subject}. This report is not stored.`
          : 'Check a manifest once, without storing it. To follow one over time, create a project.'
      }
      actions={actions}
    >
      <form
        hidden={Boolean(result)}
        onSubmit={(event) => {
          event.preventDefault();
          audit.mutate({ manifests: files, ...optionsOf(new FormData(event.currentTarget)) });
        }}
      >
        <Card>
          <Stack>
            <div inert={audit.isPending}>
              <FilePicker files={files} onChange={setFiles} />
            </div>
            <AuditOptions />
            {audit.error && (
              <Notice tone="danger" title="The files could not be audited">
                {audit.error.message}
              </Notice>
            )}
            {audit.isPending && <Progress label="Auditing" />}
            <Row>
              <Button
                type="submit"
                variant="primary"
                icon={ScanSearch}
                disabled={files.length === 0}
                busy={audit.isPending}
              >
                Run audit
              </Button>
            </Row>
          </Stack>
        </Card>
      </form>
      {result && <Report result={result} policy={result.policy} suppressed={result.suppressed} />}
    </Page>
  );
}
