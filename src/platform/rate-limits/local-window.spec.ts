import { LocalWindow } from './local-window.js';

test('a request stops counting after a minute, and a refused one never counts', () => {
  const window = new LocalWindow();
  expect(window.admit(2, 5, 0)).toBe(2);
  expect(window.admit(9, 5, 30_000)).toBe(3);
  expect(window.admit(1, 5, 59_999)).toBe(0);
  expect(window.admit(9, 5, 60_000)).toBe(2);
  expect(window.remaining(5, 90_000)).toBe(3);
  expect(window.remaining(5, 120_000)).toBe(5);
});
