import { conditionalHeaders, validatorsOf } from './validators.js';

const EARLIER = 'Mon, 02 Mar 2026 10:00:00 GMT';
const NOW = 'Mon, 02 Mar 2026 10:00:01 GMT';

it.each([
  [{ etag: 'W/"a"' }, { 'if-none-match': 'W/"a"' }],
  [
    { etag: '"a"', 'last-modified': EARLIER },
    { 'if-none-match': '"a"', 'if-modified-since': EARLIER },
  ],
  [{ 'last-modified': EARLIER }, { 'if-modified-since': EARLIER }],
  [{ etag: '0x8D7', 'last-modified': EARLIER }, { 'if-modified-since': EARLIER }],
  [{ etag: '0x8D7' }, { 'if-none-match': '0x8D7' }],
  [{ 'last-modified': NOW }, {}],
  [{ etag: `"${'a'.repeat(300)}"`, 'last-modified': 'soon' }, {}],
])('follows a response that has %j with %j', (headers, expected) => {
  expect(conditionalHeaders(validatorsOf({ date: NOW, ...headers }))).toEqual(expected);
});
