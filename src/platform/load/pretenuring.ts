import { setFlagsFromString } from 'node:v8';

/**
 * V8 takes an audit's objects for long-lived ones and makes them in the old generation, which then soon fills. Call
 * this after the start, since a flag makes Node recompile each built-in module that it then loads.
 */
export function keepNewObjectsYoung(): void {
  setFlagsFromString('--no-allocation-site-pretenuring');
}
