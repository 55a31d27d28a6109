// Makes variations on a package-lock.json of version 2 or 3.

const MODULES = 'node_modules/';
const VARIED = 'benchmark-varied';
const VARIED_VERSIONS = Array.from({ length: 500 }, (_, patch) => `1.0.${patch}`);

/** Lists every name and its versions, for a fake registry. */
export function versionsByName({ packages }) {
  const versions = new Map([[VARIED, VARIED_VERSIONS]]);
  for (const [path, { name, version }] of Object.entries(packages)) {
    if (!path.includes(MODULES) || !version) continue;
    const key = name ?? path.slice(path.lastIndexOf(MODULES) + MODULES.length);
    versions.set(key, [...(versions.get(key) ?? []), version]);
  }
  return versions;
}

export const requestBody = (content) => Buffer.from(JSON.stringify({ filename: 'package-lock.json', content }));

/** Returns a function that makes request bodies. They differ in one package's version, so no response can be reused. */
export function withOneMorePackage(lockfile) {
  const packages = { ...lockfile.packages, [MODULES + VARIED]: { version: 'VARIED' } };
  const body = requestBody(JSON.stringify({ ...lockfile, packages }, null, 2)).toString();
  let call = 0;
  return () => Buffer.from(body.replace('VARIED', VARIED_VERSIONS[call++ % VARIED_VERSIONS.length]));
}

/** Cuts the top-level packages into request bodies of 20 packages each. */
export function smallLockfiles({ packages }) {
  const top = Object.entries(packages).filter(([path]) => path.lastIndexOf(MODULES) === 0);
  return Array.from({ length: Math.ceil(top.length / 20) }, (_, at) => {
    const chosen = top.slice(20 * at, 20 * at + 20);
    const entries = chosen.map(([path, { version, resolved, integrity }]) => [path, { version, resolved, integrity }]);
    const dependencies = Object.fromEntries(chosen.map(([path, { version }]) => [path.slice(MODULES.length), version]));
    const small = { lockfileVersion: 3, packages: { '': { dependencies }, ...Object.fromEntries(entries) } };
    return requestBody(JSON.stringify(small, null, 2));
  });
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

/** Repeats the dependency graph, with each copy under other names. */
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
