export class ApiError extends Error {
  /** The status is 0 when the service did not answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** The service sends `{ error: "…" }` or `{ error: { message } }`; a proxy in front of it may send anything. */
export function errorOf(status: number, body: unknown): ApiError {
  const error = (body as { error?: { message?: unknown } | string } | null | undefined)?.error;
  const message = typeof error === 'string' ? error : error?.message;
  // Members have roles, and know nothing of the scopes that stand for them.
  if (status === 403 && typeof message === 'string' && message.startsWith('This needs the scope')) {
    return new ApiError(status, 'Your role does not allow this. An owner of your organization can change it.');
  }
  return new ApiError(status, typeof message === 'string' ? message : `The service answered with status ${status}.`);
}
