import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, Checkbox, Row, SearchInput, Select, useUrlState } from '../../ui';
import { ECOSYSTEMS } from '../../definitions';
import { SEVERITIES, STATES, type Filter } from './filter';
import { useAllProjects } from './queries';

interface ChoiceProps {
  name: keyof Filter;
  label: string;
  value: string;
  choices: Record<string, string>;
}

function Choice({ name, label, value, choices }: ChoiceProps): ReactNode {
  const [, set] = useUrlState(name, Object.keys(choices)[0]);
  return (
    <Select aria-label={label} value={value} style={{ maxWidth: 200 }} onChange={(event) => set(event.target.value)}>
      {Object.entries(choices).map(([key, text]) => (
        <option key={key} value={key}>
          {text}
        </option>
      ))}
    </Select>
  );
}

export function Filters({ filter }: { filter: Filter }): ReactNode {
  const [search, setSearch] = useUrlState('q');
  const [, setOverdue] = useUrlState('overdue');
  const [, setPackage] = useUrlState('package');
  const { projectId = '', severity = '', ecosystem = '', state = 'open' } = filter;
  const known = (useAllProjects().data ?? []).toSorted((a, b) => a.name.localeCompare(b.name));
  const projects = { '': 'All projects', ...Object.fromEntries(known.map(({ id, name }) => [id, name])) };
  return (
    <Row>
      <SearchInput
        label="Search vulnerabilities"
        placeholder="Id, package or summary"
        value={search}
        onChange={setSearch}
      />
      <Choice name="state" label="State" value={state} choices={STATES} />
      <Choice name="severity" label="Severity" value={severity} choices={{ '': 'All severities', ...SEVERITIES }} />
      <Choice
        name="projectId"
        label="Project"
        value={projectId}
        choices={Object.hasOwn(projects, projectId) ? projects : { ...projects, [projectId]: 'One project' }}
      />
      <Choice name="ecosystem" label="Ecosystem" value={ecosystem} choices={{ '': 'All ecosystems', ...ECOSYSTEMS }} />
      <Checkbox
        label="Overdue"
        checked={filter.overdue ?? false}
        onChange={(event) => setOverdue(event.target.checked ? 'true' : '')}
      />
      {filter.package && (
        <Button icon={X} aria-label={`Remove the filter ${filter.package}`} onClick={() => setPackage('')}>
          <code>{filter.package}</code>
        </Button>
      )}
    </Row>
  );
}
