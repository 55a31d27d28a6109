import { jest } from '@jest/globals';
import { RegistryChannel } from './registry-channel.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('a job gives up its worker only when it has waited as long as it has worked', () => {
  const channel = new RegistryChannel({ lookUp: () => new Promise(() => undefined) }, () => true);
  const responses = [];
  channel.onMessage((response) => responses.push(response));
  jest.advanceTimersByTime(2000);
  channel.postMessage({ requestId: 1, method: 'lookUp', keys: [] });
  jest.advanceTimersByTime(1900);
  expect(responses).toEqual([]);
  jest.advanceTimersByTime(100);
  expect(responses).toEqual([{ requestId: 1, answers: null }]);
});
