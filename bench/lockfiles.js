// Variations on a package-lock.json of version 2 or 3.

const MODULES = 'node_modules/';
const VARIED = 'benchmark-varied';
const VARIED_VERSIONS = Array.from({ length: 500 }, (_, patch) => `1.0.${patch}`);

/** Every name and its versions, for a fake registry. */
export function versionsByName({ packages }) {
  const versions = new Map([[VARIED, VARIED_VERSIONS]]);
  for (const [path, { name, version }] of Object.entries(packages)) {
    if (!path.includes(MODULES) || !version) continue;
    const key = name ?? path.slice(path.lastIndexOf(MODULES) + MODULES.length);
    versions.set(key, [...(versions.get(key) ?? []), version]);
  }
  return versions;
}

/** A maker of request bodies that differ in one package's version, so that no whole answer can be reused. */
export function withOneMorePackage(lockfile) {
  const packages = { ...lockfile.packages, [MODULES + VARIED]: { version: 'VARIED' } };
  const content = JSON.stringify({ ...lockfile, packages }, null, 2);
  // As bytes, or the client would collect its own garbage during the timed call.
  const [before, after] = JSON.stringify({ filename: 'package-lock.json', content })
    .split('VARIED')
    .map((part) => Buffer.from(part));
  let call = 0;
  return () => Buffer.concat([before, Buffer.from(VARIED_VERSIONS[call++ % VARIED_VERSIONS.length]), after]);
}

const EDGE_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies', 'requires'];

function renamed(entry, rename) {
  const copy = { ...entry, name: entry.name && rename(entry.name) };
  if (entry.resolved)
    copy.resolved = entry.resolved.replace(/([^/]+)\/-\/\1/, (_, name) => `${rename(name)}/-/${rename(name)}`);
  for (const field of [...EDGE_FIELDS, 'peerDependenciesMeta'].filter((each) => entry[each])) {
    copy[field] = Object.fromEntries(
      Object.entries(entry[field]).map(([name, value]) => [
        rename(name),
        value.version ? renamed(value, rename) : value,
      ]),
    );
  }
  return copy;
}

/** The same graph several times over, each copy under other names. */
export function multiplied(lockfile, copies) {
  const result = structuredClone(lockfile);
  for (let copy = 1; copy < copies; copy += 1) {
    const rename = (name) => `${name}-set${copy}`;
    for (const [path, entry] of Object.entries(lockfile.packages)) {
      const other = renamed(entry, rename);
      if (path !== '') result.packages[path.replace(/(?=\/node_modules\/|$)/g, rename(''))] = other;
      else for (const field of EDGE_FIELDS) Object.assign(result.packages[''][field] ?? {}, other[field]);
    }
    Object.assign(result.dependencies ?? {}, renamed({ dependencies: lockfile.dependencies }, rename).dependencies);
  }
  return result;
}
