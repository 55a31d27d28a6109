#!/usr/bin/env -S node --max-semi-space-size=16
// Later versions of Node let the young generation grow larger, which only costs a busy service memory.
import { Failure } from '../core/model/errors.js';
import { EXIT } from './command.js';
import { dispatch } from './dispatch.js';
import { exitAfterNotes, exitAfterOutput, say } from './terminal.js';

function fail(error: unknown): number {
  const cause = error instanceof Failure ? error.message : error instanceof Error ? error.stack : String(error);
  say(`lockwarden: ${cause}`);
  return EXIT.unable;
}

// Node's own status for a crash is 1, which would read as a finding.
process.on('uncaughtException', (error) => exitAfterNotes(fail(error)));
await exitAfterOutput(await dispatch(process.argv.slice(2)).catch(fail));
