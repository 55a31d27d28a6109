import { baseName } from '../../../../../src/core/model/paths';
import type { SourceFile } from './pick-files';

const PACKAGE_FILES = ['package.json', 'package-lock.json', 'npm-shrinkwrap.json'];
const PROJECT_FILE = /^(.+)\.(?:\w*proj|deps\.json)$/i;

function nameIn({ path, content }: SourceFile): string | undefined {
  const file = baseName(path);
  if (!PACKAGE_FILES.includes(file.toLowerCase())) return PROJECT_FILE.exec(file)?.[1];
  try {
    const { name } = JSON.parse(content) as { name?: unknown };
    return typeof name === 'string' ? name : undefined;
  } catch {
    // The report names a file that cannot be read.
    return undefined;
  }
}

/** The name that the topmost package or .NET project gives itself, or else the first file's path. */
export function softwareName(files: readonly SourceFile[]): string {
  const depthOf = ({ path }: SourceFile): number => path.split('/').length;
  for (const file of [...files].sort((a, b) => depthOf(a) - depthOf(b))) {
    const name = nameIn(file);
    if (name) return name;
  }
  return files[0]?.path ?? '';
}
