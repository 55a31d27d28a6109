export type FailureKind =
  | 'invalid'
  | 'unauthorized'
  | 'forbidden'
  | 'not-found'
  | 'conflict'
  | 'too-large'
  | 'too-slow'
  | 'rate-limited'
  | 'bad-upstream'
  | 'unavailable';

/** An expected failure. Its message is one sentence that names the cause and is safe to show to the caller. */
export class Failure extends Error {
  override readonly name: string = 'Failure';

  constructor(
    readonly kind: FailureKind,
    message: string,
    /** A machine-readable code, where the kind alone says too little. */
    readonly code?: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
