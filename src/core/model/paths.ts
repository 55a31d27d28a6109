/** Forward slashes, with `.` and `..` worked out. Only a leading `..` remains. */
export function normalizePath(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]/)) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

export function baseName(normalizedPath: string): string {
  return normalizedPath.slice(normalizedPath.lastIndexOf('/') + 1);
}

/** Empty at the root. */
export function folderOf(normalizedPath: string): string {
  return normalizedPath.slice(0, Math.max(0, normalizedPath.lastIndexOf('/')));
}

/** Whether the folder, which is empty for the root, holds the path. */
export function isWithin(folder: string, normalizedPath: string): boolean {
  return folder === '' || normalizedPath.startsWith(`${folder}/`);
}
