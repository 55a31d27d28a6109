import { Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button, Checkbox, CheckboxGroup, Field, FormDialog, Input } from '../../ui';
import { textOf } from '../../ui/form-data';

interface Props {
  name: string;
  canRename?: boolean;
  description: string;
  save: (format: 'cyclonedx' | 'spdx', fileName: string, name: string) => Promise<void>;
}

export function SbomButton({ name, canRename, description, save }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  function submit(form: FormData): Promise<void> {
    const chosen = canRename ? textOf(form, 'name').trim() : name;
    if (textOf(form, 'format') === 'spdx') return save('spdx', `${chosen}.spdx.json`, chosen);
    return save('cyclonedx', `${chosen}.cdx.json`, chosen);
  }
  return (
    <>
      <Button icon={Download} onClick={() => setOpen(true)}>
        SBOM
      </Button>
      {open && (
        <FormDialog
          title="Download the SBOM"
          description={description}
          submitLabel="Download"
          refresh={false}
          onSubmit={submit}
          onClose={() => setOpen(false)}
        >
          {canRename && (
            <Field label="Name" hint="What the SBOM calls the software that it describes.">
              <Input name="name" required defaultValue={name} />
            </Field>
          )}
          <CheckboxGroup legend="Format">
            <Checkbox type="radio" name="format" value="cyclonedx" label="CycloneDX 1.6" defaultChecked />
            <Checkbox type="radio" name="format" value="spdx" label="SPDX 2.3" />
          </CheckboxGroup>
        </FormDialog>
      )}
    </>
  );
}
