import { hasExpired, readExpiry } from './expiry.js';

it.each([
  '2027-06-30',
  '2027/06/30',
  '2027.6.30',
  '20270630',
  '30 June 2027',
  '30th of June, 2027',
  'JUNE 30, 2027',
  'Jun. 30th 2027',
  '30-Jun-2027',
  '2027 Jun 30',
  '30.06.2027',
  '6/30/2027',
])('reads %s', (text) => {
  expect(readExpiry(text)).toBe('2027-06-30');
});

it.each([
  '05/06/2027',
  '30/06/27',
  '27-06-30',
  '2027-30-06',
  '2027-02-30',
  '31 June 2027',
  'June 2027',
  '30 Ju 2027',
  '30 Junk 2027',
  'June July 2027',
  '2027-06-30T12:00',
  '2027-02-30T12:00Z',
  '2027-06-30T25:00Z',
  'never',
])('refuses %s', (text) => {
  expect(readExpiry(text)).toBeUndefined();
});

it('reads a day that is the same either way round', () => {
  expect(readExpiry('06/06/2027')).toBe('2027-06-06');
});

it('ends at a time that names its zone, and not with that day', () => {
  const expires = readExpiry('2027-06-30T12:00+02:00');
  const end = Date.parse('2027-06-30T10:00Z');
  expect([hasExpired(expires, end - 1), hasExpired(expires, end)]).toEqual([false, true]);
});
