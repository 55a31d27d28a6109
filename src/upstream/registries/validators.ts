// https://www.rfc-editor.org/rfc/rfc9110#section-8.8

const HEADER_VALUE = /^[ -~]{1,256}$/;

/** Identifies one state of a document, so that a registry can answer that it has not changed. */
export interface Validators {
  readonly etag?: string;
  readonly lastModified?: string;
}

export function validatorsOf(headers: Readonly<Record<string, string | undefined>>): Validators | undefined {
  const [etag, modified] = [headers.etag, headers['last-modified']].map((value) => value?.match(HEADER_VALUE)?.[0]);
  // A date counts whole seconds, so it would miss a change later in the second of the response.
  const lastModified = Date.parse(modified ?? '') < Date.parse(headers.date ?? '') ? modified : undefined;
  // nuget.org's ETags lack their quotes. A server may fail to match such a tag, and then it ignores the date too.
  if (lastModified && !etag?.endsWith('"')) return { lastModified };
  return etag ? { etag, lastModified } : undefined;
}

export function conditionalHeaders({ etag, lastModified }: Validators = {}): Record<string, string> {
  return { ...(etag && { 'if-none-match': etag }), ...(lastModified && { 'if-modified-since': lastModified }) };
}
