import { basename } from 'node:path';
import { fromComment, PROPERTY, valuesOf, type Property } from '../../core/sbom/properties.js';
import { ApiClient } from '../api-client.js';
import { defineCommand, EXIT } from '../command.js';
import { readTarget } from '../scan/read-target.js';
import { TREE_OPTIONS, WHERE_IT_RUNS } from '../scan/tree-options.js';
import { plain, print, say, toJson } from '../terminal.js';

/** The parts of either format that this command reads. */
interface Bill {
  readonly bomFormat?: string;
  readonly metadata?: { readonly properties?: readonly Property[] };
  readonly spdxVersion?: string;
  readonly comment?: string;
}

export const command = defineCommand({
  operands: ['[path]'],
  details: `The path is a folder (this one unless given) or one manifest.\n${WHERE_IT_RUNS}`,
  options: {
    format: { short: 'f', choices: ['cyclonedx', 'spdx'], help: 'CycloneDX 1.6 unless given, or SPDX 2.3' },
    name: { value: 'name', help: "The project's name in the document; the folder's unless given" },
    'require-complete': { help: 'Exit with 2 when the list of packages is not whole' },
    ...TREE_OPTIONS,
  },
  examples: ['lockwarden sbom > sbom.cdx.json', 'lockwarden sbom web --format spdx --output web.spdx.json'],
  async run(values, [path = '.']) {
    const client = ApiClient.fromEnvironment();
    const { request, folder, warnings } = await readTarget(path, values.exclude);
    const { format = 'cyclonedx', name = basename(folder) || 'project' } = values;
    const bill: Bill = client
      ? await client.post<Bill>('/api/sbom', { body: { ...request, format, name } })
      : await (await import('../scan/standalone.js')).sbomStandalone(request, format, name);
    if (client && !(bill.bomFormat ?? bill.spdxVersion)) throw client.strangeAnswer();
    print(toJson(bill), values.output);

    const properties = bill.metadata?.properties ?? fromComment(bill.comment ?? '');
    const gaps = [PROPERTY.incomplete, PROPERTY.notChecked].flatMap((each) => valuesOf(properties, each));
    const notes = [
      ...warnings.filter(({ code }) => code === 'excluded').map(({ message }) => message),
      ...gaps.map((gap) => `The list is incomplete: ${gap}`),
      ...valuesOf(properties, PROPERTY.advisoryGap).map((gap) => `Vulnerabilities may be missing: ${gap}`),
    ];
    for (const note of notes) say(plain(note));
    return values['require-complete'] && gaps.length > 0 ? EXIT.unable : EXIT.passed;
  },
});
