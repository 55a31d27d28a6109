import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { specifierText } from './declarations.js';
import { MAX_SPECIFIER_LENGTH } from './specifier.js';

/** Gives what `catalog:` or `catalog:name` stands for. Any other specifier, and one that no catalog has, stays. */
export type Catalogs = (name: string, specifier: string) => string;

/** pnpm, Yarn and Bun all have a `catalog` and named `catalogs`. The first holder with an entry wins. */
export function catalogsIn(...holders: unknown[]): Catalogs {
  const objects = holders.filter(isJsonObject);
  return (name, specifier) => {
    if (!specifier.startsWith('catalog:')) return specifier;
    const catalog = specifier.slice('catalog:'.length).trim() || 'default';
    const tablesOf = (holder: JsonObject): unknown[] => [
      catalog === 'default' && holder.catalog,
      isJsonObject(holder.catalogs) && holder.catalogs[catalog],
    ];
    const table = objects
      .flatMap(tablesOf)
      .filter(isJsonObject)
      .find((each) => Object.hasOwn(each, name));
    const entry = table?.[name];
    // A pnpm lockfile records the version beside the specifier.
    const found = specifierText(isJsonObject(entry) ? entry.specifier : entry);
    return table ? found.slice(0, MAX_SPECIFIER_LENGTH) : specifier;
  };
}
