// The dashboard's file picker uses this module too, so it must not depend on Node or on a parser.

export const isYarnrc = (path: string): boolean => /(?:^|[\\/])\.yarnrc\.yml$/i.test(path);

/** Keeps only the catalogs of a .yarnrc.yml, because its other settings may hold a registry's token. */
export function trimYarnrc(content: string): string {
  let isCatalog = false;
  const lines = content.split(/\r\n?|\n/).map((line) => {
    const isComment = /^\s*#/.test(line);
    if (!isComment && /^[^\s}]/.test(line)) isCatalog = /^["']?catalogs?["']?\s*:/.test(line);
    // Other lines become empty comments, so that an error names the right line.
    return isCatalog && !isComment ? line : '#';
  });
  return lines.join('\n');
}
