import { useState, type ReactNode } from 'react';
import type { Schemas } from '../../api';
import { Field, Grid, Input, Select } from '../../ui';
import { textOf } from '../../ui/form-data';

interface Options {
  targetFramework?: string | null;
  licensePolicy?: Schemas['LicensePolicyDto'] | null;
}

/** Reads the fields of `AuditOptions`. An option that is left empty is undefined. */
export function optionsOf(form: FormData): Pick<Schemas['AuditRequestDto'], keyof Options> {
  const mode = textOf(form, 'licenseMode');
  const licenses = textOf(form, 'licenses')
    .split(',')
    .map((each) => each.trim())
    .filter(Boolean);
  return {
    targetFramework: textOf(form, 'targetFramework').trim() || undefined,
    licensePolicy: mode === 'allowlist' || mode === 'blocklist' ? { mode, licenses } : undefined,
  };
}

export function AuditOptions({ targetFramework, licensePolicy }: Options): ReactNode {
  const [mode, setMode] = useState<string>(licensePolicy?.mode ?? '');
  return (
    <Grid min={220}>
      <Field label="Target framework" hint="For .NET. Empty reads every framework.">
        <Input name="targetFramework" placeholder="net8.0" defaultValue={targetFramework ?? ''} />
      </Field>
      <Field label="Licence policy">
        <Select name="licenseMode" value={mode} onChange={(event) => setMode(event.target.value)}>
          <option value="">None</option>
          <option value="allowlist">Allow only these</option>
          <option value="blocklist">Block these</option>
        </Select>
      </Field>
      {mode && (
        <Field label="Licences" hint="SPDX identifiers, separated by commas.">
          <Input name="licenses" required defaultValue={licensePolicy?.licenses.join(', ')} />
        </Field>
      )}
    </Grid>
  );
}
