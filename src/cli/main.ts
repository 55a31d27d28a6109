#!/usr/bin/env node
import { Failure } from '../core/model/errors.js';
import { EXIT } from './exit-status.js';
import { runProgram } from './program.js';
import { exitAfterNotes, exitAfterOutput, say } from './terminal.js';

function fail(error: unknown): number {
  const cause = error instanceof Failure ? error.message : error instanceof Error ? error.stack : String(error);
  say(`lockwarden: ${cause}`);
  return EXIT.unable;
}

// Node's own status is 1 after a crash, and 0 when a promise never settles. Both would read as a verdict.
process.on('beforeExit', () => exitAfterNotes(EXIT.unable));
process.on('uncaughtException', (error) => exitAfterNotes(fail(error)));
void runProgram(process.argv.slice(2)).catch(fail).then(exitAfterOutput);
