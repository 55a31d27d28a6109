const MAX_LENGTH = 256;
const MAX_LISTED = 5;
/** Text that is too long for a host name is taken for a token whose `@` was cut off. */
const CREDENTIALS = /:\/\/(?!git@)(?:[^/\s]*@|[^/\s]{256,})/g;

/** Shortens a manifest's text for a message, and removes the credentials and query that a URL may hold. */
export function excerpt(text: string): string {
  let safe = text.slice(0, 4 * MAX_LENGTH).replace(CREDENTIALS, '://');
  const query = safe.includes('://') ? safe.indexOf('?') : -1;
  if (query !== -1) safe = safe.slice(0, query);
  return safe.length > MAX_LENGTH ? `${safe.slice(0, MAX_LENGTH)}…` : safe;
}

/** Lists the first few names, as in "a, b, c, d, e and 7 more". */
export function listSome(names: readonly string[]): string {
  const distinct = [...new Set(names)];
  const listed = distinct.slice(0, MAX_LISTED).map(excerpt).join(', ');
  return distinct.length > MAX_LISTED ? `${listed} and ${distinct.length - MAX_LISTED} more` : listed;
}
