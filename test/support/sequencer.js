import TestSequencer from '@jest/test-sequencer';

const isSpec = ({ path }) => path.endsWith('.spec.ts');

/**
 * Without timings from an earlier run, Jest goes by file size, and a short but slow end-to-end file would run last
 * with the other worker idle. This runs the unit specs last, since they are quick.
 */
export default class SpecsLastSequencer extends TestSequencer {
  sort(tests) {
    return super.sort(tests).toSorted((a, b) => isSpec(a) - isSpec(b));
  }
}
