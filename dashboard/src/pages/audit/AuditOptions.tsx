import type { ReactNode } from 'react';
import type { Schemas } from '../../api';
import { Field, FieldError, Grid, Input, Select, type Edits } from '../../ui';
import { textOf } from '../../ui/form-data';

interface Options {
  targetFramework?: string | null;
  licensePolicy?: Schemas['LicensePolicyDto'] | null;
}

/** Reads the fields of `AuditOptions`. An option that is left empty is undefined. */
export function optionsOf(form: FormData, edits: Edits): Pick<Schemas['AuditRequestDto'], keyof Options> {
  const mode = textOf(form, 'mode');
  const licenses = textOf(form, 'licenses')
    .split(',')
    .map((each) => each.trim())
    .filter(Boolean);
  if (mode && licenses.length === 0 && edits.has('mode', 'licenses')) {
    throw new FieldError('licenses', 'Name at least one licence, such as GPL-3.0-only.');
  }
  if (!mode && licenses.length > 0 && edits.has('licenses') && !edits.has('mode')) {
    throw new FieldError('mode', 'Choose whether these licences are allowed or blocked.');
  }
  return {
    targetFramework: textOf(form, 'targetFramework').trim() || undefined,
    licensePolicy: mode === 'allowlist' || mode === 'blocklist' ? { mode, licenses } : undefined,
  };
}

export function AuditOptions({ targetFramework, licensePolicy }: Options): ReactNode {
  return (
    <Grid min={220}>
      <Field label="Target framework" hint="For .NET. Empty reads every framework.">
        <Input name="targetFramework" placeholder="net8.0" defaultValue={targetFramework ?? ''} />
      </Field>
      <Field label="Licence policy">
        <Select name="mode" defaultValue={licensePolicy?.mode ?? ''}>
          <option value="">None</option>
          <option value="allowlist">Allow only these</option>
          <option value="blocklist">Block these</option>
        </Select>
      </Field>
      <Field label="Licences" hint="SPDX identifiers, separated by commas.">
        <Input name="licenses" defaultValue={licensePolicy?.licenses.join(', ')} />
      </Field>
    </Grid>
  );
}
