// Lock and assets files in the layout that `dotnet restore` writes.

const mapValues = (table, change) =>
  Object.fromEntries(Object.entries(table).map(([key, value]) => [key, change(value, key)]));

/** Each package is `{ version, needs, asked, central }`, where `asked` is the project's own range. A project has no version. */
export const lockOf = (packages, framework = 'net8.0') => ({
  version: 2,
  dependencies: {
    [framework]: mapValues(packages, ({ version, needs, asked, central }) => ({
      type: !version ? 'Project' : asked ? 'Direct' : central ? 'CentralTransitive' : 'Transitive',
      requested: asked ?? central,
      resolved: version,
      dependencies: needs,
    })),
  },
});

export function assetsOf(packages, framework = 'net8.0', { restore, downloads, logs } = {}) {
  const all = Object.entries(packages);
  const keyed = (make) => Object.fromEntries(all.map(([id, each]) => [`${id}/${each.version ?? '1.0.0'}`, make(each)]));
  const having = (field) => Object.fromEntries(all.filter(([, each]) => each[field]));
  const type = ({ version }) => (version ? 'package' : 'project');
  const dependencies = mapValues(having('asked'), ({ asked, auto }) => ({ version: asked, autoReferenced: auto }));
  return {
    version: 3,
    targets: {
      [framework]: keyed((each) => ({ type: type(each), dependencies: each.needs, compile: { 'a.dll': {} } })),
    },
    libraries: keyed((each) => ({ type: type(each), sha512: `${'A'.repeat(86)}==`, files: ['lib/a.dll'] })),
    projectFileDependencyGroups: {
      [framework]: all.filter(([, { asked, version }]) => asked || !version).map(([id]) => `${id} >= 1.0.0`),
    },
    centralTransitiveDependencyGroups: {
      [framework]: mapValues(having('central'), ({ central }) => ({ version: central })),
    },
    project: { restore, frameworks: { [framework]: { dependencies, downloadDependencies: downloads } } },
    logs,
  };
}
