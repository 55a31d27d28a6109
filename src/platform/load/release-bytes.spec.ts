import { releaseBytes } from './release-bytes.js';

it('releases only memory that nothing else shares', () => {
  const [own, shared] = [Buffer.alloc(1 << 20), Buffer.alloc(1 << 20)];
  releaseBytes(own);
  releaseBytes(shared.subarray(1));
  expect([own.length, shared.length]).toEqual([0, 1 << 20]);
});
