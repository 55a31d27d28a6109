export class ApiError extends Error {
  /** The status is 0 when the service did not answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Whether the record has been deleted, or the member may no longer see it. */
export function isGone(error: unknown): error is ApiError {
  return error instanceof ApiError && [403, 404].includes(error.status);
}

/** These refusals are written for programs. Members have roles and sessions, and know nothing of scopes or headers. */
const REFUSALS: [RegExp, string][] = [
  [
    /needs the scope|which you lack yourself/,
    'Your role does not allow this. An owner of your organization can change it.',
  ],
  [/csrfToken/, 'Nothing was saved, because another window has signed in to a different account.'],
  [/^Send an API key/, 'The session has ended; sign in again.'],
];

/** The service sends `{ error: "…" }` or `{ error: { message } }`; a proxy in front of it may send anything. */
export function errorOf(status: number, body: unknown): ApiError {
  const error = (body as { error?: { message?: unknown } | string } | null | undefined)?.error;
  const message = typeof error === 'string' ? error : error?.message;
  if (typeof message !== 'string') return new ApiError(status, `The service answered with status ${status}.`);
  const reworded = [401, 403].includes(status) && REFUSALS.find(([pattern]) => pattern.test(message));
  return new ApiError(status, reworded ? reworded[1] : message);
}
